import type { Socket } from 'node:net';
import { codeOf, type Deferred, deferred, messageOf } from '../../util/index.ts';
import { ConnectionFailure } from './failures.ts';
import type { ResponseReader } from './response.ts';

/** A socket that carries one exchange at a time. Between them it keeps nothing alive. */
export class Connection {
  readonly socket: Socket;
  /** Rejects if the socket fails first. */
  readonly opened: Promise<void>;
  #waiting: Deferred<void> = deferred();
  #reader: ResponseReader | undefined;

  constructor(socket: Socket) {
    this.socket = socket;
    this.opened = this.#waiting.promise;
    socket.once('encrypted' in socket ? 'secureConnect' : 'connect', this.#waiting.resolve);
    socket.on('data', (bytes: Buffer) => this.#read(bytes));
    socket.on('error', (error) => this.close(new ConnectionFailure(codeOf(error) ?? messageOf(error))));
    // `close` waits for the request to be sent, which a server that has hung up may never read.
    socket.on('end', () => {
      if (this.#reader?.endsWithConnection) this.#waiting.resolve();
      this.close();
    });
    socket.on('close', () => this.close());
  }

  get isOpen(): boolean {
    return this.socket.writable && this.socket.readable;
  }

  /** Resolves once the response is whole. Rejects with a `ConnectionFailure`, or with what the reader throws. */
  exchange(request: readonly Buffer[], reader: ResponseReader): Promise<void> {
    const { socket } = this;
    [this.#waiting, this.#reader] = [deferred(), reader];
    socket.ref().cork();
    for (const piece of request) socket.write(piece);
    socket.uncork();
    return this.#waiting.promise;
  }

  /** Whatever is under way rejects with `reason`. */
  close(reason: unknown = new ConnectionFailure('ECONNRESET')): void {
    this.#waiting.reject(reason);
    this.socket.destroy();
  }

  #read(bytes: Buffer): void {
    const reader = this.#reader;
    try {
      // It would otherwise be taken for the next answer.
      if (!reader) throw new ConnectionFailure('it spoke unasked');
      reader.feed(bytes);
    } catch (error) {
      this.close(error);
      return;
    }
    if (!reader.isComplete) return;
    this.#reader = undefined;
    this.#waiting.resolve();
    this.socket.unref();
  }
}
