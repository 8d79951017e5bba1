import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ReadableStreamMessageReader,
  ResponseError,
  WriteableStreamMessageWriter,
} from 'vscode-jsonrpc/node';
import type { ChildProcess, Host, SpawnOptions } from '../../../plugin/index.ts';
import { messageOf, onAbort, oneLine, sleep, tailOf, unlessAborted, within } from '../../../util/index.ts';

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const MAX_LOG_CHARS = 400;
const SHUTDOWN_MS = 500;
const RETRY_MS = 100;
/** ContentModified and ServerCancelled, by which a server asks to be asked again. */
const TRY_AGAIN = [-32801, -32802];
const METHOD_NOT_FOUND = -32601;

/** JSON-RPC with a process on a Host. */
export class Connection {
  /** Why it is over, completing "the server …". */
  ending: string | undefined;
  hasFailed = false;
  readonly peer: MessageConnection;
  #child: ChildProcess | undefined;
  #receive: (chunk: Uint8Array) => void = () => {};
  #unparsedBytes = 0;
  #log = '';

  constructor() {
    const never = () => ({ dispose() {} });
    const events = { onClose: never, onError: never, onEnd: never };
    const reader = new ReadableStreamMessageReader({
      ...events,
      onData: (listener) => {
        this.#receive = listener;
        return never();
      },
    });
    // Its timer would keep this process alive after a server died in mid-message.
    reader.partialMessageTimeout = 0;
    const writer = new WriteableStreamMessageWriter({
      ...events,
      write: async (data: Uint8Array | string) => this.#child?.write(data),
      end() {},
    });
    this.peer = createMessageConnection(reader, writer, undefined, {
      messageStrategy: {
        handleMessage: (message, next) => {
          this.#unparsedBytes = 0;
          return next(message);
        },
      },
    });
    this.peer.onError(([error]) => this.fail(`wrote what is not the protocol (${oneLine(error.message)})`));
  }

  async open(host: Host, options: SpawnOptions): Promise<void> {
    this.peer.listen();
    this.#child = await host.spawn({
      ...options,
      keepsInput: true,
      onOutput: (chunk, stream) => {
        if (stream === 'stderr') this.#log = tailOf(this.#log + Buffer.from(chunk).toString(), MAX_LOG_CHARS);
        else if (this.#unparsedBytes > MAX_MESSAGE_BYTES) this.fail('sent too large a message');
        else if (!this.ending) {
          this.#unparsedBytes += chunk.length;
          this.#receive(chunk);
        }
      },
    });
    this.#child.exited.then(({ code, signal, stoppedBy }) => {
      if (stoppedBy === 'lost') return this.fail('was cut off when the connection was lost', false);
      const said = oneLine(this.#log, MAX_LOG_CHARS);
      this.fail(`exited with ${signal ?? `status ${code}`}${said && ` (${said})`}`);
    });
  }

  /** Rejects when the server refuses or ends. An abort cancels the request. */
  async request<T>(method: string, params: object, signal: AbortSignal): Promise<T | null> {
    const cancellation = new CancellationTokenSource();
    const stopWatching = onAbort(signal, () => cancellation.cancel());
    try {
      for (;;) {
        try {
          return await unlessAborted(this.peer.sendRequest<T | null>(method, params, cancellation.token), signal);
        } catch (error) {
          signal.throwIfAborted();
          if (this.ending) throw new Error(this.ending);
          const code = error instanceof ResponseError ? error.code : 0;
          if (code === METHOD_NOT_FOUND) throw new Error(`does not support ${method}`);
          if (!TRY_AGAIN.includes(code)) throw new Error(`answered with an error (${oneLine(messageOf(error), 400)})`);
          await sleep(RETRY_MS, signal);
        }
      }
    } finally {
      stopWatching();
    }
  }

  notify(method: string, params: object): void {
    if (!this.ending) this.peer.sendNotification(method, params).catch(() => {});
  }

  fail(reason: string, isItsFault = true): void {
    if (this.ending) return;
    this.ending = reason;
    this.hasFailed = isItsFault;
    this.peer.dispose();
    this.#child?.stop().catch(() => {});
  }

  async close(): Promise<void> {
    if (!this.ending) {
      this.ending = 'was stopped';
      const farewell = this.peer.sendRequest('shutdown').then(() => this.peer.sendNotification('exit'));
      await within(
        SHUTDOWN_MS,
        farewell.catch(() => {}),
      );
      this.peer.dispose();
    }
    await this.#child?.stop();
  }
}
