import { connect, isIP, type Socket } from 'node:net';
import { onAbort } from '../../util/index.ts';
import { Connection } from './connection.ts';
import { ConnectionFailure, ProxyRefusal } from './failures.ts';
import { basicAuthorization, requestHead } from './request.ts';
import { type Head, type ResponseListener, ResponseReader } from './response.ts';

const CONNECT_TIMEOUT_MS = 20_000;
/** Keeps routers from forgetting a connection while a model thinks. */
const PROBE_AFTER_MS = 1000;

export interface Request {
  headers: Record<string, string>;
  body: readonly Buffer[];
  signal: AbortSignal;
}

/**
 * Posts to one URL over kept-alive connections, and follows no redirect. It stands in for `node:http`, which makes a
 * buffer and a callback of every chunk, where a model sends a chunk for every few characters.
 */
export class Client {
  readonly #url: URL;
  readonly #proxy: URL | undefined;
  readonly #connections = new Set<Connection>();
  #idle: Connection[] = [];

  constructor(url: URL, proxy: URL | undefined) {
    this.#url = url;
    this.#proxy = proxy;
  }

  /** Resolves once the response is whole. A failure of the way there is a `ConnectionFailure` or a `ProxyRefusal`. */
  async post(request: Request, listener: ResponseListener): Promise<void> {
    const { signal } = request;
    const pieces = [this.#headOf(request), ...request.body];
    for (;;) {
      signal.throwIfAborted();
      this.#idle = this.#idle.filter(({ isOpen }) => isOpen);
      const reused = this.#idle.pop();
      const connection = reused ?? (await this.#open(request));
      const reader = new ResponseReader(listener);
      try {
        await unlessClosed(connection.exchange(pieces, reader), connection, signal);
      } catch (error) {
        // The server had already closed it, so nothing was processed. It has left the pool, so this ends.
        if (reused && !reader.hasBegun && isReset(error)) continue;
        throw error;
      }
      // A server may answer before it has read the whole request.
      if (reader.leavesConnectionUsable && connection.socket.writableLength === 0) this.#idle.push(connection);
      else connection.close();
      return;
    }
  }

  /** Loads what the first request would otherwise have to. */
  warmUp(): void {
    if (isSecure(this.#url)) loadTls();
  }

  close(): void {
    for (const connection of this.#connections) connection.close();
  }

  #headOf({ headers, body }: Request): Buffer {
    const url = this.#url;
    // A proxy forwards plain HTTP itself, and only tunnels the rest.
    const forwarder = isSecure(url) ? undefined : this.#proxy;
    return requestHead('POST', `${forwarder ? url.origin : ''}${url.pathname}${url.search}`, {
      Host: url.host,
      Connection: 'keep-alive',
      Authorization: basicAuthorization(url),
      'Proxy-Authorization': forwarder && basicAuthorization(forwarder),
      ...headers,
      'Content-Length': String(body.reduce((sum, piece) => sum + piece.length, 0)),
    });
  }

  async #open({ headers, signal }: Request): Promise<Connection> {
    const [url, proxy] = [this.#url, this.#proxy];
    const name = nameIn(headers) ?? hostOf(url);
    let connection = proxy ? this.#connect(proxy, hostOf(proxy)) : this.#connect(url, name);
    const deadline = setTimeout(() => connection.close(new ConnectionFailure('timed out')), CONNECT_TIMEOUT_MS);
    try {
      await unlessClosed(connection.opened, connection, signal);
      if (proxy && isSecure(url)) {
        await unlessClosed(tunnel(connection, url, proxy), connection, signal);
        connection = this.#connect(url, name, connection.socket);
        await unlessClosed(connection.opened, connection, signal);
      }
      return connection;
    } finally {
      clearTimeout(deadline);
    }
  }

  /** TLS asks for `name`, and checks the certificate against it. */
  #connect(url: URL, name: string, tunnel?: Socket): Connection {
    const place = { host: hostOf(url), port: portOf(url) };
    const socket = isSecure(url)
      ? loadTls().connect({ ...place, socket: tunnel, servername: isIP(name) ? undefined : name })
      : connect(place);
    const connection = new Connection(socket.setNoDelay().setKeepAlive(true, PROBE_AFTER_MS));
    this.#connections.add(connection);
    socket.once('close', () => this.#connections.delete(connection));
    return connection;
  }
}

const isSecure = ({ protocol }: URL): boolean => protocol === 'https:';

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** A gateway may be reached at one address, and named in a `Host` header. */
function nameIn(headers: Request['headers']): string | undefined {
  const [, host] = Object.entries(headers).findLast(([name]) => name.toLowerCase() === 'host') ?? [];
  return host && URL.canParse(`https://${host}`) ? hostOf(new URL(`https://${host}`)) : undefined;
}

const portOf = (url: URL): number => Number(url.port) || (isSecure(url) ? 443 : 80);

const isReset = (error: unknown): boolean =>
  error instanceof ConnectionFailure && ['ECONNRESET', 'EPIPE'].includes(error.message);

/** Loaded on use, so that plain HTTP never pays for it. */
const loadTls = (): typeof import('node:tls') => process.getBuiltinModule('node:tls');

/** Waits for a connection's work, and closes it on an abort. */
function unlessClosed(work: Promise<void>, connection: Connection, signal: AbortSignal): Promise<void> {
  return work.finally(onAbort(signal, () => connection.close(signal.reason)));
}

function tunnel(connection: Connection, url: URL, proxy: URL): Promise<void> {
  const target = `${url.hostname}:${portOf(url)}`;
  const request = requestHead('CONNECT', target, { Host: target, 'Proxy-Authorization': basicAuthorization(proxy) });
  const onHead = ({ status }: Head): void => {
    if (status >= 300) throw new ProxyRefusal(status);
  };
  return connection.exchange([request], new ResponseReader({ onHead }));
}
