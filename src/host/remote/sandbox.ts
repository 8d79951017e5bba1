import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Confinement } from '../../core/confinement.ts';
import type { ChildProcess, SandboxFault, SpawnOptions } from '../../core/host.ts';
import { foldersUp, messageOf, oneAtATime } from '../../util/index.ts';
import { findIsolation, flagsFor, type Isolation } from '../sandbox/bubblewrap.ts';
import { Guard } from '../sandbox/guard.ts';
import { confinedEnvironment } from '../sandbox/rules.ts';
import type { Environment } from '../supervisor.ts';
import { RemoteDisk } from './disk.ts';
import type { FileCache } from './file-cache.ts';
import type { Link } from './link.ts';
import type { Launch } from './process.ts';

const POLL_MS = 1000;

interface Parts {
  link: Link;
  files: FileCache;
  /** What is added to the far side's environment. */
  env: Environment;
  start(launch: Launch): Promise<ChildProcess>;
}

/** Starts processes on the far side confined, by the bubblewrap there. */
export class RemoteSandbox {
  readonly #parts: Parts;
  /** The guards of processes that may still be running, or whose links could not be checked. */
  readonly #guards = new Map<Guard, { disk: RemoteDisk; hold: string }>();
  #isolation: Promise<Isolation> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async fault(needsDomains: boolean): Promise<SandboxFault | undefined> {
    const isolation = await this.#findIsolation();
    if ('fault' in isolation)
      return { ...isolation.fault, reason: `${isolation.fault.reason} on ${this.#parts.link.address.name}` };
    return needsDomains
      ? { reason: 'sandbox.allowedDomains works only on this machine', remedy: 'Leave that setting out with --host.' }
      : undefined;
  }

  async spawn(options: SpawnOptions, confinement: Confinement): Promise<ChildProcess> {
    const { link, files, start } = this.#parts;
    const { cache, temp, allowedDomains, hidden } = confinement;
    const [isolation, fault] = [await this.#findIsolation(), await this.fault(allowedDomains.length > 0)];
    if (fault || 'fault' in isolation) throw new Error(`There is no sandbox: ${fault?.reason}.`);

    const own = [temp, ...(cache ? [cache] : [])];
    // They are made on the way, which spares a round trip. If that fails, bubblewrap says that they are missing.
    link.ask(['make_own_folders', ...own]).catch(() => {});
    const disk = new RemoteDisk(link, files, [...own, posix.dirname(temp)]);
    const env = { ...link.greeting.env, ...this.#parts.env };
    // The sandbox has a /dev of its own.
    const ours = [link.greeting.folder].filter((folder) => !folder.startsWith('/dev/'));
    const plan = (): { guard: Guard; flags: string[] } => ({
      guard: new Guard(confinement, disk, options.onLinkPutBack),
      flags: flagsFor({ ...confinement, hidden: [...hidden, ...ours] }, options.cwd, env, disk),
    });
    const { guard } = await disk.settle(plan);
    const { vacancies } = guard;
    disk.expectFolders(vacancies.flatMap(foldersUp));
    const { flags } = await disk.settle(plan);
    const hold = randomUUID().slice(0, 8);
    this.#guards.set(guard, { disk, hold });
    // The far side takes requests in order, so the process does not wait a round trip for its placeholders.
    const holding = vacancies.length > 0 ? link.ask(['hold', hold, ...vacancies]) : undefined;
    const starting = start({
      ...options,
      argv: [...isolation, ...flags, '--', ...options.argv],
      cwd: '/',
      env: { ...confinedEnvironment(env, cache, vacancies), TMPDIR: '/tmp', ...options.env },
    });
    try {
      const [child] = await Promise.all([starting, holding]);
      return this.#guarded(Object.assign(child, { placeholders: vacancies }), guard, options);
    } catch (error) {
      await starting.then((child) => child.stop()).catch(() => {});
      await this.#release(guard).catch(() => {});
      throw error;
    }
  }

  reaches(path: string): boolean {
    return [...this.#guards.keys()].some((guard) => guard.reaches(path));
  }

  hasMountAt(path: string): boolean {
    return [...this.#guards.keys()].some((guard) => guard.hasMountAt(path));
  }

  /** Call this once every process has been stopped. */
  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.#guards.keys(), (guard) => this.#release(guard)));
  }

  async #putLinksBack(guard: Guard): Promise<void> {
    await this.#guards.get(guard)?.disk.with([...guard.links.keys()], () => guard.putLinksBack());
  }

  async #release(guard: Guard): Promise<void> {
    const { link, files } = this.#parts;
    const hold = this.#guards.get(guard)?.hold;
    // If the connection is lost, the far side lets go by itself.
    if (hold && guard.vacancies.length > 0 && link.isOpen) link.ask(['let_go', hold]).catch(() => {});
    files.forget();
    await this.#putLinksBack(guard);
    this.#guards.delete(guard);
  }

  #guarded(child: ChildProcess, guard: Guard, { onOutput, onUnprotected }: SpawnOptions): ChildProcess {
    const inTurn = oneAtATime();
    const check = async (): Promise<boolean> => {
      const isRunning = await child.isAlive();
      if (!this.#guards.has(guard)) return isRunning;
      // A job can change files without printing anything, up to its very end.
      this.#parts.files.forget();
      try {
        await (isRunning ? this.#putLinksBack(guard) : this.#release(guard));
      } catch (error) {
        onOutput?.(Buffer.from(`\nProtected paths could not be checked. ${messageOf(error)}\n`), 'stdout');
      }
      if (!isRunning) clearInterval(timer);
      return isRunning;
    };
    const isAlive = (): Promise<boolean> => inTurn(check);
    const stop = (): Promise<void> => child.stop().then(async () => void (await isAlive()));
    const poll = async (): Promise<void> => {
      if (!(await isAlive())) return;
      await this.#guards.get(guard)?.disk.with(guard.exposedMounts, () => {});
      const lost = this.#guards.has(guard) && guard.lostMount();
      if (!lost) return;
      clearInterval(timer);
      onUnprotected?.(lost);
      await stop();
    };
    const timer = setInterval(() => poll().catch(() => {}), POLL_MS).unref();
    return {
      ...child,
      isAlive,
      exited: child.exited.then((exit) => isAlive().then(() => exit)),
      stop,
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
