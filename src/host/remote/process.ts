import type { ChildProcess, Exit, SpawnOptions } from '../../core/host.ts';
import { codeOf, deferred, messageOf, onAbort } from '../../util/index.ts';
import type { Environment } from '../supervisor.ts';
import type { Channel } from './channel.ts';
import { ConnectionLost } from './faults.ts';
import { MarkedStream, newMark } from './marks.ts';
import { asExports, asPrintfFormat } from './quote.ts';

const STREAMS = ['stdout', 'stderr'] as const;

/** A variable that is `undefined` is taken out of the environment. */
export type Launch = Omit<SpawnOptions, 'env' | 'confinement'> & { env?: Environment };

export interface Observer {
  /** The process has printed something or ended, so files may have changed. */
  onActivity(): void;
  /** The process and all that it started have ended. */
  onGone(): void;
}

/** A process on the far side. It belongs to one connection, and ends with it. */
export class RemoteProcess implements ChildProcess {
  readonly #exit = deferred<Exit>();
  readonly exited = this.#exit.promise;
  readonly #channel: Channel;
  readonly #observer: Observer;
  readonly #id: number;
  readonly #ending = newMark();
  readonly #streams = new Map<string, MarkedStream>();
  /** What ended each stream: for standard output, the exit status and whether anything runs on. */
  readonly #endings = new Map<string, string>();
  readonly #stopped = deferred<void>();
  #stoppedBy: Exit['stoppedBy'];
  #isStopping = false;
  #hasClosed = false;
  #isGone = false;

  constructor(channel: Channel, onOutput: Launch['onOutput'], observer: Observer) {
    this.#channel = channel;
    this.#observer = observer;
    for (const name of STREAMS) {
      const onData = (bytes: Buffer): void => onOutput?.(bytes, name);
      this.#streams.set(name, new MarkedStream(this.#ending, onData, (line) => this.#onEnding(name, line)));
    }
    this.#id = channel.listen((kind, bytes) => this.#onFrame(kind, bytes));
  }

  /** If the connection is lost meanwhile, it may have started, so that is told as its exit. */
  async start({ argv, cwd, env = {}, input, keepsInput, timeoutMs, signal }: Launch): Promise<void> {
    const takesInput = input !== undefined || keepsInput ? 'yes' : '';
    try {
      const started = this.#channel.ask([
        'start',
        `${this.#id}`,
        cwd,
        asExports(env),
        this.#ending,
        takesInput,
        ...argv,
      ]);
      if (input !== undefined && !keepsInput) {
        this.write(input);
        this.endInput();
      }
      await started;
    } catch (error) {
      this.#lose();
      if (error instanceof ConnectionLost) return;
      throw new Error(`Could not start ${argv[0]} in ${cwd}: ${codeOf(error) ?? messageOf(error)}.`);
    }
    const deadline = timeoutMs === undefined ? undefined : setTimeout(() => this.#stop('timeout'), timeoutMs);
    const stopWatching = onAbort(signal, () => this.#stop('abort'));
    this.exited.then(() => {
      clearTimeout(deadline);
      stopWatching();
    });
  }

  readonly write = (bytes: Uint8Array | string): void => this.#give(asPrintfFormat(bytes));
  readonly endInput = (): void => this.#give();

  async isAlive(): Promise<boolean> {
    if (this.#isGone || this.#isStopping || this.#endings.size < STREAMS.length) return !this.#isGone;
    const [answer] = await this.#channel.ask(['is_alive', `${this.#id}`]).catch(() => []);
    if (!answer?.length) this.#markGone();
    return !this.#isGone;
  }

  async stop(): Promise<void> {
    await this.#stop('stop');
    await this.exited;
  }

  #give(...format: string[]): void {
    if (!this.#isGone) this.#channel.ask(['give_input', `${this.#id}`, ...format]).catch(() => {});
  }

  async #stop(cause: Exit['stoppedBy']): Promise<void> {
    if (this.#isGone) return;
    this.#stoppedBy ??= cause;
    if (!this.#isStopping) this.#channel.ask(['stop', `${this.#id}`]).catch(() => {});
    this.#isStopping = true;
    await this.#stopped.promise;
  }

  #onFrame(kind: string, bytes: Buffer): void {
    this.#observer.onActivity();
    this.#streams.get(kind)?.push(bytes);
    if (kind === 'stopped') {
      this.#isStopping = false;
      this.#stopped.resolve();
      this.#markGone();
    }
    this.#hasClosed ||= kind === 'closed';
    // Streams that close with no exit status mean that whatever watched over it was killed.
    if (kind === 'lost' || (this.#hasClosed && !this.#isStopping)) this.#lose();
  }

  #onEnding(stream: string, line: string): void {
    if (this.#endings.set(stream, line).size < STREAMS.length) return;
    const [code, runsOn] = this.#endings.get('stdout')?.split(' ') ?? [];
    const exit = { code: Number(code), signal: null, stoppedBy: this.#stoppedBy };
    if (this.#isStopping) this.#stopped.promise.then(() => this.#exit.resolve(exit));
    else {
      if (!runsOn) this.#markGone();
      this.#exit.resolve(exit);
    }
  }

  /** Changes nothing for one whose exit is known. */
  #lose(): void {
    this.#stopped.resolve();
    this.#markGone();
    this.#channel.forget(this.#id);
    if (this.#endings.size < STREAMS.length) this.#exit.resolve({ code: null, signal: null, stoppedBy: 'lost' });
  }

  #markGone(): void {
    this.#isGone = true;
    this.#observer.onGone();
    // A daemon that has left its family may hold the streams open, and must not keep this process alive.
    this.exited.then(() => this.#channel.forget(this.#id));
  }
}
