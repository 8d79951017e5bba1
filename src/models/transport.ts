import type { Agent, ClientRequest } from 'node:http';
import { deferred, onAbort } from '../core/async.ts';
import { codeOf, messageOf } from '../core/errors.ts';
import { ModelError } from '../core/model.ts';
import type { Environment } from '../host/supervisor.ts';
import { readEvents } from './event-stream.ts';
import { proxyAgent, proxyFor } from './proxy.ts';

const CONNECT_TIMEOUT_MS = 20_000;
/** After its last event, a response gets this long to end, so that the connection can be used again. */
const LINGER_MS = 200;

/** `idle` is a keep-alive, which does not count as a sign of life; `last` closes the reply. */
export type EventKind = 'idle' | 'progress' | 'last';

export interface Post {
  headers: Record<string, string>;
  body: readonly Buffer[];
  signal: AbortSignal;
  /** Given each event's data. What it throws ends the request. */
  onEvent(data: string): EventKind;
}

export interface Exchange {
  request: string;
  /** The data of each event. */
  reply: string[];
  error?: string;
}

/** A kept-alive connection that the server had already closed. Nothing was processed, so it costs no retry. */
class StaleConnection extends Error {}

/** Posts to one URL and streams server-sent events back. It never follows a redirect, which would carry the key along. */
export class Transport {
  /** The headers about limits in the latest response. */
  quota: Record<string, string> = {};
  /** Is given each exchange once it is over, with the key taken out. */
  onExchange: ((exchange: Exchange) => void) | undefined;
  readonly #url: URL;
  readonly #proxy: URL | undefined;
  readonly #silenceMs: number;
  #agent: Agent | undefined;
  #hasAnswered = false;

  constructor(url: URL, env: Environment, silenceMs: number) {
    this.#url = url;
    this.#proxy = proxyFor(url, env);
    this.#silenceMs = silenceMs;
  }

  /** Resolves when the stream ends, whether or not it was complete. */
  async post(post: Post): Promise<void> {
    const client = this.#client();
    this.#agent ??= this.#proxy ? await proxyAgent(this.#proxy, this.#url) : new client.Agent({ keepAlive: true });
    for (;;) {
      post.signal.throwIfAborted();
      try {
        return await this.#exchange(
          client.request(this.#url, { method: 'POST', agent: this.#agent, headers: post.headers }),
          post,
        );
      } catch (error) {
        // Each stale connection leaves the pool, so this ends.
        if (!(error instanceof StaleConnection)) throw error;
      }
    }
  }

  /** A first request often waits for something else, and that is the time to load what sends it. */
  loadWhenIdle(): void {
    if (!this.#agent) setImmediate(() => this.#client());
  }

  close(): void {
    this.#agent?.destroy();
  }

  /** Loaded on use, so that plain HTTP never pays for TLS. */
  #client(): typeof import('node:http') {
    return process.getBuiltinModule(
      this.#url.protocol === 'https:' ? 'node:https' : 'node:http',
    ) as typeof import('node:http');
  }

  #exchange(request: ClientRequest, { body, signal, onEvent }: Post): Promise<void> {
    const { host } = this.#url;
    const { promise, resolve, reject } = deferred<void>();
    const timers: NodeJS.Timeout[] = [];
    const after = (ms: number, action: () => void): NodeJS.Timeout => {
      const timer = setTimeout(action, ms);
      timers.push(timer);
      return timer;
    };
    let hasResponse = false;
    let isComplete = false;
    const abandon = (error?: unknown): void => {
      if (isComplete) resolve();
      else reject(error);
      request.destroy();
    };

    const silence = `${host} sent nothing for ${this.#silenceMs / 1000}s. If the model is that slow, raise API_TIMEOUT_MS.`;
    const watchdog = after(this.#silenceMs, () => abandon(new ModelError('transient', silence)));
    after(CONNECT_TIMEOUT_MS, () => {
      if (!request.socket || request.socket.connecting) abandon(this.#connectionFailure('timed out'));
    });
    const stopWatching = onAbort(signal, () => abandon(signal.reason));

    request.on('error', (error) => {
      const isStale = request.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '') && !hasResponse;
      abandon(isStale ? new StaleConnection() : this.#connectionFailure(codeOf(error) ?? messageOf(error)));
    });
    // The proxy's own answer to a tunnel would otherwise pass for the provider's.
    request.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
      if (statusCode !== 200) abandon(this.#proxyFailure(statusCode));
    });
    request.on('response', (response) => {
      if (this.#proxy && response.statusCode === 407) return abandon(this.#proxyFailure(407));
      hasResponse = true;
      this.#hasAnswered = true;
      const limits = Object.entries(response.headers).filter(([name]) => /rate-?limit|^x-codex-/.test(name));
      this.quota = Object.fromEntries(limits.map(([name, value]) => [name, String(value)]));
      readEvents(response, host, {
        onData(data) {
          if (isComplete) return false;
          const kind = onEvent(data);
          isComplete = kind === 'last';
          if (isComplete) after(LINGER_MS, abandon);
          return kind !== 'idle';
        },
        onProgress: () => watchdog.refresh(),
        onEnd: resolve,
        onFailure: abandon,
      });
    });
    request.setHeader(
      'content-length',
      body.reduce((sum, piece) => sum + piece.length, 0),
    );
    for (const piece of body.slice(0, -1)) request.write(piece);
    request.end(body.at(-1));

    return promise.finally(() => {
      stopWatching();
      for (const timer of timers) clearTimeout(timer);
    });
  }

  #proxyFailure(status: number): ModelError {
    if (status >= 500) return this.#connectionFailure(`status ${status}`);
    const next = status === 407 ? 'Put your name and password in its address.' : 'Check its rules, or set NO_PROXY.';
    return new ModelError(
      'rejected',
      `The proxy ${this.#proxy?.host} refused to reach ${this.#url.host} (${status}). ${next}`,
    );
  }

  #connectionFailure(cause: string): ModelError {
    const place = this.#proxy ? `${this.#url.host} through the proxy ${this.#proxy.host}` : this.#url.host;
    if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(cause)) {
      return new ModelError(
        'rejected',
        `The certificate of ${place} was not accepted (${cause}). For a private authority, set NODE_EXTRA_CA_CERTS.`,
      );
    }
    if (cause === 'EPROTO' && !this.#hasAnswered)
      return new ModelError('rejected', `Could not start TLS with ${place}. If it serves plain HTTP, use http://.`);
    if (this.#hasAnswered || cause === 'ECONNRESET')
      return new ModelError('transient', `Lost the connection to ${place} (${cause}).`);
    return new ModelError(
      'unreachable',
      `Could not reach ${place} (${cause}). Check the address, and that the server is running.`,
    );
  }
}
