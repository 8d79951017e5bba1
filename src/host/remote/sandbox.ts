import { posix } from 'node:path';
import { oneAtATime } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import type { ChildProcess, Confinement, SpawnOptions } from '../../core/host.ts';
import { findIsolation, flagsFor, type Isolation } from '../sandbox/bubblewrap.ts';
import { confinedEnvironment } from '../sandbox/rules.ts';
import { Sweeper } from '../sandbox/sweeper.ts';
import type { Environment } from '../supervisor.ts';
import { RemoteDisk } from './disk.ts';
import type { Facts } from './facts.ts';
import type { Link } from './link.ts';
import type { Launch } from './process.ts';

const SWEEP_MS = 1000;

interface Parts {
  link: Link;
  facts: Facts;
  /** What is added to the far side's environment. */
  env: Environment;
  start(launch: Launch): Promise<ChildProcess>;
}

/** Starts processes on the far side confined, by the bubblewrap there. */
export class RemoteSandbox {
  readonly #parts: Parts;
  /** Those of processes that may still be running, or that could not be swept up after. */
  readonly #sweepers = new Map<Sweeper, RemoteDisk>();
  #isolation: Promise<Isolation> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async fault(needsDomains: boolean): Promise<string | undefined> {
    const isolation = await this.#findIsolation();
    if ('fault' in isolation) return `${isolation.fault} on ${this.#parts.link.address.name}`;
    return needsDomains ? 'sandbox.allowedDomains works only on this machine' : undefined;
  }

  async spawn(options: SpawnOptions, confinement: Confinement): Promise<ChildProcess> {
    const { link, facts, start } = this.#parts;
    const { cache, temp, allowedDomains, hidden } = confinement;
    const [isolation, fault] = [await this.#findIsolation(), await this.fault(allowedDomains.length > 0)];
    if (fault || 'fault' in isolation) throw new Error(`There is no sandbox: ${fault}.`);
    // What a job has just made would otherwise pass for the user's.
    await this.#withEach((sweeper) => sweeper.sweep());

    const own = [temp, ...(cache ? [cache] : [])];
    // They are made on the way, which spares a round trip. If that fails, bubblewrap says that they are missing.
    link.ask(['make_own_folders', ...own]).catch(() => {});
    const disk = new RemoteDisk(link, facts, [...own, posix.dirname(temp)]);
    const env = { ...link.greeting.env, ...this.#parts.env };
    // The sandbox has a /dev of its own.
    const ours = [link.greeting.folder].filter((folder) => !folder.startsWith('/dev/'));
    const { flags, sweeper } = await disk.settle(() => ({
      sweeper: new Sweeper(confinement, disk, options.onRemoved),
      flags: flagsFor({ ...confinement, hidden: [...hidden, ...ours] }, options.cwd, env, disk),
    }));
    const child = await start({
      ...options,
      argv: [...isolation, ...flags, '--', ...options.argv],
      cwd: '/',
      env: { ...confinedEnvironment(env, cache), TMPDIR: '/tmp', ...options.env },
    });
    this.#sweepers.set(sweeper, disk);
    link.writeWatchers.add(this.#yield);
    return this.#swept(child, sweeper, disk, options);
  }

  reaches(path: string): boolean {
    return [...this.#sweepers.keys()].some((sweeper) => sweeper.reaches(path));
  }

  hasMountAt(path: string): boolean {
    return [...this.#sweepers.keys()].some((sweeper) => sweeper.hasMountAt(path));
  }

  /** The harness is about to write there. */
  readonly #yield = async (path: string): Promise<void> => {
    if (this.#sweepers.size === 0) return;
    const real = await this.#parts.facts.realPath(path);
    await this.#withEach((sweeper) => sweeper.yield(real));
  };

  /** Starts a command that runs as the user, so that what it creates is not blamed on a confined job. */
  async allowing(start: () => Promise<ChildProcess>): Promise<ChildProcess> {
    const resumes = new Map<Sweeper, () => void>();
    await this.#withEach((sweeper) => resumes.set(sweeper, sweeper.pause()));
    const starting = start();
    const resume = (): Promise<void> => this.#withEach((sweeper) => resumes.get(sweeper)?.()).catch(() => {});
    starting.then(({ exited }) => exited.then(resume), resume);
    return starting;
  }

  /** Once every process has been stopped. */
  close(): Promise<void> {
    this.#parts.link.writeWatchers.delete(this.#yield);
    return this.#withEach((sweeper) => sweeper.sweep()).catch(() => {});
  }

  async #withEach(work: (sweeper: Sweeper) => unknown): Promise<void> {
    if (this.#sweepers.size > 0) this.#parts.facts.forget();
    await Promise.all(
      Array.from(this.#sweepers, ([sweeper, disk]) => disk.with(sweeper.places(), () => work(sweeper))),
    );
  }

  #swept(child: ChildProcess, sweeper: Sweeper, disk: RemoteDisk, { onOutput }: SpawnOptions): ChildProcess {
    const inTurn = oneAtATime();
    const check = async (): Promise<boolean> => {
      const isRunning = await child.isAlive();
      if (!this.#sweepers.has(sweeper)) return isRunning;
      // A job can change files without a sound, up to its very end.
      this.#parts.facts.forget();
      try {
        await disk.with(sweeper.places(), () => sweeper.sweep());
        if (!isRunning) this.#sweepers.delete(sweeper);
      } catch (error) {
        onOutput?.(Buffer.from(`\nProtected paths could not be checked. ${messageOf(error)}\n`), 'stdout');
      }
      if (!isRunning) clearInterval(timer);
      return isRunning;
    };
    const isAlive = (): Promise<boolean> => inTurn(check);
    const timer = setInterval(isAlive, SWEEP_MS).unref();
    return {
      write: child.write,
      endInput: child.endInput,
      isAlive,
      exited: child.exited.then((exit) => isAlive().then(() => exit)),
      stop: () => child.stop().then(async () => void (await isAlive())),
      takeRemoved: () => sweeper.takeRemoved(),
    };
  }

  #findIsolation(): Promise<Isolation> {
    const { link, start } = this.#parts;
    const find = async (): Promise<Isolation> => {
      const { programs, isRoot } = link.greeting;
      const isolation = await findIsolation(programs.bwrap, isRoot, (launch) => start({ ...launch, isReadOnly: true }));
      // That says nothing of bubblewrap, so it is tried again next time.
      if ('fault' in isolation && !link.isOpen) this.#isolation = undefined;
      return isolation;
    };
    this.#isolation ??= find();
    return this.#isolation;
  }
}
