import type { PassThrough } from 'node:stream';
import { ModelError } from '../core/model.ts';
import { proxyFor } from '../host/proxy.ts';
import type { Environment } from '../host/supervisor.ts';
import { onAbort } from '../util/index.ts';
import { CompressionError, codingsIn, expanded } from './compression.ts';
import { type EventReader, eventReader } from './event-stream.ts';
import { Client, type Request } from './http1/client.ts';
import { ConnectionFailure, ProxyRefusal } from './http1/failures.ts';
import type { Head } from './http1/response.ts';

/** After its last event, a response gets this long to end, so that the connection can be used again. */
const LINGER_MS = 200;

/** `idle` is a keep-alive, which does not count as a sign of life; `last` closes the reply. */
export type EventKind = 'idle' | 'progress' | 'last';

export interface Post extends Request {
  /** Given each event's data. What it throws ends the request. */
  onEvent(data: string): EventKind;
}

export interface Exchange {
  request: string;
  /** The data of each event. */
  reply: string[];
  error?: string;
}

/** Posts to one URL and streams server-sent events back. It never follows a redirect, which would carry the key along. */
export class Transport {
  /** The headers about limits in the latest response. */
  quota: Record<string, string> = {};
  /** Is given each exchange once it is over, with the key taken out. */
  onExchange: ((exchange: Exchange) => void) | undefined;
  readonly #url: URL;
  readonly #proxy: URL | undefined;
  readonly #silenceMs: number;
  readonly #client: Client;
  #hasAnswered = false;

  constructor(url: URL, env: Environment, silenceMs: number) {
    this.#url = url;
    this.#proxy = proxyFor(url, env);
    this.#silenceMs = silenceMs;
    this.#client = new Client(url, this.#proxy);
  }

  /** Resolves when the stream ends, whether or not it was complete. */
  async post({ headers, body, signal, onEvent }: Post): Promise<void> {
    const { host } = this.#url;
    const giveUp = new AbortController();
    const silence = `${host} sent nothing for ${this.#silenceMs / 1000}s. If the model is that slow, raise API_TIMEOUT_MS.`;
    const watchdog = setTimeout(() => giveUp.abort(new ModelError('transient', silence)), this.#silenceMs);
    const stopWatching = onAbort(signal, () => giveUp.abort(signal.reason));
    /** Set once the last event has come. */
    let lingering: NodeJS.Timeout | undefined;
    let events: EventReader | undefined;
    /** For a compressed response: where its bytes go, and the reading of what they expand to. */
    let packed: PassThrough | undefined;
    let expanding: Promise<void> | undefined;

    const onData = (data: string): boolean => {
      if (lingering) return false;
      const kind = onEvent(data);
      if (kind === 'last') lingering = setTimeout(() => giveUp.abort(), LINGER_MS);
      return kind !== 'idle';
    };
    const onHead = (head: Head): void => {
      this.#note(head);
      events = eventReader(head, host, { onData, onProgress: () => watchdog.refresh() });
      const codings = codingsIn(head.headers['content-encoding']);
      if (codings.length === 0) return;
      packed = new (process.getBuiltinModule('node:stream').PassThrough)();
      expanding = feed(events, expanded(packed, codings), giveUp);
    };
    const onBody = (bytes: Buffer): void => void (packed ? packed.write(bytes) : events?.feed(bytes));
    try {
      await this.#client.post({ headers, body, signal: giveUp.signal }, { onHead, onBody }).finally(() => {
        packed?.end();
        return expanding;
      });
      if (packed) giveUp.signal.throwIfAborted();
      events?.end();
    } catch (error) {
      if (lingering) return;
      if (error instanceof CompressionError && events) throw events.whenUnreadable(error);
      if (error instanceof ProxyRefusal) throw this.#proxyFailure(error.status);
      throw error instanceof ConnectionFailure ? (events?.whenCut() ?? this.#connectionFailure(error.message)) : error;
    } finally {
      stopWatching();
      clearTimeout(watchdog);
      clearTimeout(lingering);
    }
  }

  /** A first request often waits for something else, and that is the time to load what sends it. */
  loadWhenIdle(): void {
    if (!this.#hasAnswered) setImmediate(() => this.#client.warmUp());
  }

  close(): void {
    this.#client.close();
  }

  #note({ status, headers }: Head): void {
    // The proxy's own answer would otherwise pass for the provider's.
    if (this.#proxy && status === 407) throw new ProxyRefusal(status);
    this.#hasAnswered = true;
    this.quota = Object.fromEntries(Object.entries(headers).filter(([name]) => /rate-?limit|^x-codex-/.test(name)));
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
    // TLS reports bytes that were damaged on the way as a bad record, and another try may well get through.
    if (this.#hasAnswered || /^ECONNRESET$|BAD_RECORD_MAC/.test(cause))
      return new ModelError('transient', `Lost the connection to ${place} (${cause}).`);
    if (/^(?:EPROTO|ERR_SSL_)/.test(cause))
      return new ModelError('rejected', `Could not start TLS with ${place}. If it serves plain HTTP, use http://.`);
    return new ModelError(
      'unreachable',
      `Could not reach ${place} (${cause}). Check the address, and that the server is running.`,
    );
  }
}

/** Never rejects: a failure ends the request, as the reason of `giveUp`. */
async function feed(events: EventReader, body: AsyncIterable<Buffer>, giveUp: AbortController): Promise<void> {
  try {
    for await (const bytes of body) {
      if (giveUp.signal.aborted) return;
      events.feed(bytes);
    }
  } catch (error) {
    giveUp.abort(error);
  }
}
