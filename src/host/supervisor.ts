import type { ChildProcess, Exit, SpawnOptions } from '../core/host.ts';
import { codeOf, messageOf, onAbort, within } from '../util/index.ts';
import { killIfOrphaned } from './janitor.ts';
import { Launcher } from './launch.ts';
import { isTreeAlive, killTree, stopTree } from './process-tree.ts';

/** How long output may still arrive after an exit. A background child can hold the pipes open for ever. */
const DRAIN_MS = 100;

export type Environment = Readonly<Record<string, string | undefined>>;

/** Starts every child process, and sees to it that none outlives the session. */
export class Supervisor {
  readonly #env: Environment;
  readonly #launcher: Launcher;
  readonly #children = new Map<number, ChildProcess>();
  /** By process id, the function that takes it off the janitor's list. */
  readonly #janitorEntries = new Map<number, () => void>();
  /** The last resort, for a process that exits without closing its session. */
  readonly #killAll = (): void => {
    for (const pid of this.#children.keys()) killTree(pid);
  };

  constructor(env: Environment) {
    this.#env = env;
    this.#launcher = new Launcher(env);
  }

  /** A variable that is `undefined` is taken out of the environment. */
  async spawn(options: Omit<SpawnOptions, 'env' | 'confinement'> & { env?: Environment }): Promise<ChildProcess> {
    const { argv, cwd, env, input, keepsInput, timeoutMs, signal, onOutput } = options;
    const start = { argv, cwd, env, hasInput: input !== undefined || keepsInput === true };
    const enlist = (pid: number): void => {
      if (!options.isReadOnly) this.#janitorEntries.set(pid, killIfOrphaned(pid));
    };
    const pty =
      options.terminal &&
      (await (
        await import('./terminal.ts')
      ).startInTerminal({ argv, cwd, env: { ...this.#env, ...env }, size: options.terminal }));
    if (pty) enlist(pty.pid);
    const { child, streams } = pty ?? this.#launcher.start(start, enlist);
    const { pid } = pty ?? child;
    if (pid === undefined) {
      const error = await new Promise((resolve) => child.once('error', resolve));
      throw new Error(`Could not start ${argv[0]} in ${cwd}: ${codeOf(error) ?? messageOf(error)}.`);
    }
    child.stdin?.on('error', () => {});
    if (!keepsInput && !pty) child.stdin?.end(input);
    streams[0]?.on('data', (chunk: Buffer) => onOutput?.(chunk, 'stdout'));
    streams[1]?.on('data', (chunk: Buffer) => onOutput?.(chunk, 'stderr'));

    let stoppedBy: Exit['stoppedBy'];
    let stopping: Promise<void> | undefined;
    const stop = (cause: Exit['stoppedBy']): Promise<void> => {
      stoppedBy ??= cause;
      // Once a group is gone its number may be someone else's.
      stopping ??= this.#children.has(pid) ? stopTree(pid).finally(() => this.#forget(pid)) : Promise.resolve();
      return stopping;
    };
    let isRelaying = pty !== undefined;
    const isAlive = async (): Promise<boolean> => {
      // A terminal's last output has yet to come through its relay.
      if (this.#children.has(pid) && !stopping && !isRelaying && !isTreeAlive(pid)) {
        this.#forget(pid);
        // Whoever learns that it has ended takes its output next.
        await within(DRAIN_MS, closed);
      }
      return this.#children.has(pid);
    };
    const deadline = timeoutMs === undefined ? undefined : setTimeout(() => stop('timeout'), timeoutMs);
    const stopWatching = onAbort(signal, () => queueMicrotask(() => stop('abort')));

    const closed = Promise.all(streams.map((stream) => new Promise((resolve) => stream.once('close', resolve))));
    const exited = new Promise<Exit>((resolve) => {
      child.once('exit', async (code, signalName) => {
        clearTimeout(deadline);
        stopWatching();
        const exit = { code, signal: signalName, stoppedBy };
        await stopping;
        await (pty ? closed : within(DRAIN_MS, closed));
        isRelaying = false;
        await isAlive();
        resolve(exit);
      });
    });

    const handle: ChildProcess = {
      pid,
      exited,
      terminal: pty?.terminal,
      write: pty?.write ?? ((bytes) => void child.stdin?.write(bytes)),
      endInput: () => void child.stdin?.end(),
      isAlive,
      async stop() {
        await stop('stop');
        await within(DRAIN_MS, closed);
        for (const stream of streams) stream.destroy();
      },
    };
    if (this.#children.size === 0) process.on('exit', this.#killAll);
    this.#children.set(pid, handle);
    exited.then(() => {
      // Pipes that a daemon has inherited must not keep this process alive.
      for (const pipe of streams) if (!pipe.destroyed) pipe.unref();
      // By then the result is on its way to the model, and there is nothing to do but wait.
      if (options.isOneOfMany) setImmediate(() => this.#launcher.expectAnother(start));
    });
    return handle;
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#children.values(), (child) => child.stop()));
    this.#launcher.close();
  }

  #forget(pid: number): void {
    this.#children.delete(pid);
    this.#janitorEntries.get(pid)?.();
    this.#janitorEntries.delete(pid);
    if (this.#children.size === 0) process.off('exit', this.#killAll);
  }
}
