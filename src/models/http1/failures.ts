/** The network or the peer let a request down. The message is the cause in a word or two, such as `ECONNRESET`. */
export class ConnectionFailure extends Error {}

export class ProxyRefusal extends Error {
  readonly status: number;

  constructor(status: number) {
    super(`status ${status}`);
    this.status = status;
  }
}
