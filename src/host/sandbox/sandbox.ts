import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { ChildProcess, Confinement, SpawnOptions } from '../../core/host.ts';
import { makeOwnFolder, makePrivateFolder, writeWatchers } from '../files.ts';
import type { Environment, Supervisor } from '../supervisor.ts';
import { findIsolation, flagsFor, type Isolation } from './bubblewrap.ts';
import { localDisk } from './disk.ts';
import { type Passage, startProxy } from './proxy.ts';
import { confinedEnvironment } from './rules.ts';
import { runtimeFile, runtimePrefix } from './runtime.ts';
import { Sweeper } from './sweeper.ts';

const SWEEP_MS = 500;

/** Starts processes confined: by bubblewrap on Linux, and by sandbox-runtime on macOS. */
export class Sandbox {
  readonly #env: Environment;
  readonly #supervisor: Supervisor;
  /** Those of processes that may still be running. */
  readonly #sweepers = new Set<Sweeper>();
  #bubblewrap: Promise<Isolation> | undefined;
  readonly #passages = new Map<string, Promise<Passage>>();
  #folder: string | undefined;

  constructor(env: Environment, supervisor: Supervisor) {
    this.#env = env;
    this.#supervisor = supervisor;
  }

  async fault(needsDomains: boolean): Promise<string | undefined> {
    if (process.platform !== 'linux' && process.platform !== 'darwin') return 'this system has none';
    const bubblewrap = process.platform === 'linux' ? await this.#findBubblewrap() : [];
    if ('fault' in bubblewrap) return bubblewrap.fault;
    if (process.platform === 'linux' && !needsDomains) return undefined;
    if (process.platform === 'linux' && !this.#find('socat'))
      return 'sandbox.allowedDomains needs socat, which is not installed';
    try {
      return void runtimeFile('cli.js');
    } catch {
      return 'the package @anthropic-ai/sandbox-runtime is missing';
    }
  }

  async spawn(options: SpawnOptions, confinement: Confinement, ripgrep: () => Promise<string>): Promise<ChildProcess> {
    const { cache, temp, allowedDomains } = confinement;
    const fault = await this.fault(allowedDomains.length > 0);
    if (fault) throw new Error(`There is no sandbox: ${fault}.`);
    if (cache) makePrivateFolder(cache);
    makeOwnFolder(temp);
    // What a job has just made would otherwise pass for the user's.
    for (const sweeper of this.#sweepers) sweeper.sweep();

    const { prefix, ...start } =
      process.platform === 'darwin'
        ? // The runtime gives its commands the temporary folder that this names.
          { prefix: runtimePrefix(confinement, this.#ownFolder()), cwd: options.cwd, env: { CLAUDE_CODE_TMPDIR: temp } }
        : await this.#inBubblewrap(confinement, options.cwd, ripgrep);
    const env = { ...confinedEnvironment(this.#env, cache), ...start.env, ...options.env };
    const sweeper = new Sweeper(confinement, localDisk, options.onRemoved);
    const argv = [...prefix, ...options.argv];
    this.#sweepers.add(sweeper);
    try {
      return this.#swept(await this.#supervisor.spawn({ ...options, argv, cwd: start.cwd, env }), sweeper);
    } catch (error) {
      this.#sweepers.delete(sweeper);
      throw error;
    }
  }

  reaches(path: string): boolean {
    return [...this.#sweepers].some((sweeper) => sweeper.reaches(path));
  }

  /** Removing such a folder would take the mount away, and leave its place open to the process. */
  hasMountAt(path: string): boolean {
    return [...this.#sweepers].some((sweeper) => sweeper.hasMountAt(path));
  }

  /** Starts a command that runs as the user, so that what it creates is not blamed on a confined job. */
  async allowing(start: () => Promise<ChildProcess>): Promise<ChildProcess> {
    const resumes = Array.from(this.#sweepers, (sweeper) => sweeper.pause());
    const starting = start();
    const resume = (): void => {
      for (const each of resumes) each();
    };
    starting.then(({ exited }) => exited.then(resume), resume);
    return starting;
  }

  /** Once every process has been stopped. */
  close(): void {
    for (const sweeper of this.#sweepers) sweeper.sweep();
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  #swept(child: ChildProcess, sweeper: Sweeper): ChildProcess {
    const onWrite = (path: string): void => sweeper.yield(path);
    const isAlive = async (): Promise<boolean> => {
      const isRunning = await child.isAlive();
      if (this.#sweepers.has(sweeper)) sweeper.sweep();
      if (!isRunning) {
        this.#sweepers.delete(sweeper);
        writeWatchers.delete(onWrite);
        clearInterval(timer);
      }
      return isRunning;
    };
    // Nobody may ask after a job for hours: not while it runs, and not once it has ended.
    const timer = setInterval(() => (hasExited ? isAlive() : sweeper.sweep()), SWEEP_MS).unref();
    let hasExited = false;
    writeWatchers.add(onWrite);
    return {
      write: child.write,
      endInput: child.endInput,
      isAlive,
      exited: child.exited.then(async (exit) => {
        hasExited = true;
        await isAlive();
        return exit;
      }),
      stop: () => child.stop().then(async () => void (await isAlive())),
      takeRemoved: () => sweeper.takeRemoved(),
    };
  }

  /** Out of every confined command's reach. */
  #ownFolder(): string {
    this.#folder ??= mkdtempSync(join(tmpdir(), 'harness-sandbox-'));
    return this.#folder;
  }

  async #inBubblewrap(
    confinement: Confinement,
    cwd: string,
    ripgrep: () => Promise<string>,
  ): Promise<{ prefix: string[]; cwd: string; env: Environment }> {
    const bubblewrap = await this.#findBubblewrap();
    if ('fault' in bubblewrap) throw new Error(bubblewrap.fault);
    const { allowedDomains } = confinement;
    const passage =
      allowedDomains.length > 0
        ? await this.#passageTo(allowedDomains, bubblewrap[0] ?? '', await ripgrep())
        : undefined;
    const flags = [...flagsFor(confinement, cwd, this.#env, localDisk), ...(passage?.mounts ?? [])];
    // `cwd` may be in the private /tmp, so it is entered from inside.
    return {
      prefix: [...bubblewrap, ...flags, '--', ...(passage?.prefix ?? [])],
      cwd: '/',
      env: { TMPDIR: '/tmp', ...passage?.env },
    };
  }

  /** One proxy serves every command with the same list, and is started again if it has died. */
  #passageTo(allowedDomains: readonly string[], bwrap: string, ripgrep: string): Promise<Passage> {
    const programs = { bwrap, ripgrep, socat: this.#find('socat') ?? '' };
    const start = (): Promise<Passage> =>
      startProxy({ allowedDomains, folder: this.#ownFolder(), programs }, this.#supervisor);
    const key = allowedDomains.join();
    const passage = this.#passages.get(key)?.then((known) => (known.isOpen() ? known : start()), start) ?? start();
    this.#passages.set(key, passage);
    return passage;
  }

  /** Only folders on the PATH that are absolute, and not a project's own tools, may supply it. */
  #find(program: string): string | undefined {
    const folders = (this.#env.PATH ?? '')
      .split(delimiter)
      .filter((folder) => folder.startsWith('/') && !/node_modules|venv/.test(folder));
    return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
  }

  #findBubblewrap(): Promise<Isolation> {
    this.#bubblewrap ??= findIsolation(this.#find('bwrap'), process.getuid?.() === 0, (options) =>
      this.#supervisor.spawn(options),
    );
    return this.#bubblewrap;
  }
}
