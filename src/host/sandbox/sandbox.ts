import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Confinement } from '../../core/confinement.ts';
import type { ChildProcess, SandboxFault, SpawnOptions } from '../../core/host.ts';
import { makeOwnFolder, makePrivateFolder } from '../files.ts';
import { findProgram, pathFolders } from '../find-program.ts';
import { holdPlaces } from '../placeholders.ts';
import type { Environment, Supervisor } from '../supervisor.ts';
import { findIsolation, flagsFor, type Isolation } from './bubblewrap.ts';
import { localDisk } from './disk.ts';
import { Guard } from './guard.ts';
import type { ConfinedProcess } from './network/network.ts';
import type { Networks } from './network/networks.ts';
import { confinedEnvironment } from './rules.ts';
import { runtimeFile, runtimePrefix } from './runtime.ts';
import { goFlagsOf } from './toolchains/go.ts';
import { toolchainsFor } from './toolchains/index.ts';
import { User } from './toolchains/user.ts';

const POLL_MS = 500;

/** Starts processes confined: by bubblewrap on Linux, and by sandbox-runtime on macOS. */
export class Sandbox {
  readonly #env: Environment;
  readonly #supervisor: Supervisor;
  /** The guards of processes that may still be running, each with a function that frees its placeholders and network. */
  readonly #guards = new Map<Guard, () => void>();
  #bubblewrap: Promise<Isolation> | undefined;
  #networks: Promise<Networks> | undefined;
  #folder: string | undefined;

  constructor(env: Environment, supervisor: Supervisor) {
    this.#env = env;
    this.#supervisor = supervisor;
  }

  async fault(needsDomains: boolean): Promise<SandboxFault | undefined> {
    if (process.platform !== 'linux' && process.platform !== 'darwin')
      return { reason: 'this system has none', remedy: 'Run harness on Linux, macOS or WSL 2.' };
    const bubblewrap = process.platform === 'linux' ? await this.#findBubblewrap() : [];
    if ('fault' in bubblewrap) return bubblewrap.fault;
    if (process.platform === 'linux') return needsDomains ? (await this.#openNetworks(bubblewrap)).fault : undefined;
    try {
      return void runtimeFile('cli.js');
    } catch {
      return {
        reason: 'the package @anthropic-ai/sandbox-runtime is missing',
        remedy: 'Install harness again, with its optional dependencies.',
      };
    }
  }

  async spawn(options: SpawnOptions, confinement: Confinement): Promise<ChildProcess> {
    const { cache, temp, allowedDomains } = confinement;
    const fault = await this.fault(allowedDomains.length > 0);
    if (fault) throw new Error(`There is no sandbox: ${fault.reason}.`);
    if (cache) makePrivateFolder(cache);
    makeOwnFolder(temp);

    const guard = new Guard(confinement, localDisk, options.onLinkPutBack);
    // macOS can forbid creating a path, and needs no placeholder.
    const { held, anchor, release } = holdPlaces(process.platform === 'darwin' ? [] : guard.vacancies);
    const ending = new AbortController();
    const member: ConfinedProcess | undefined = confinement.network && {
      access: confinement.network,
      ended: ending.signal,
    };
    this.#guards.set(guard, () => {
      release();
      ending.abort();
    });
    guard.lostMount();
    // `git stash -u` would fail halfway on a placeholder that it can't remove.
    if (confinement.watchedPointers?.length) anchor();
    try {
      const { prefix, ...start } =
        process.platform === 'darwin'
          ? // The runtime gives its commands the temporary folder that this names.
            {
              prefix: runtimePrefix(confinement, this.#ownFolder()),
              cwd: options.cwd,
              env: { CLAUDE_CODE_TMPDIR: temp },
            }
          : await this.#inBubblewrap(confinement, options, member);
      const goFlags = (): string | undefined => goFlagsOf(new User(this.#env));
      const env = { ...confinedEnvironment(this.#env, cache, held, goFlags), ...start.env, ...options.env };
      const argv = [...prefix, ...options.argv];
      const child = await this.#supervisor.spawn({ ...options, argv, cwd: start.cwd, env });
      if (member) member.pid = child.pid;
      return this.#guarded({ ...child, placeholders: held }, guard, anchor, options);
    } catch (error) {
      this.#release(guard);
      throw error;
    }
  }

  reaches(path: string): boolean {
    return [...this.#guards.keys()].some((guard) => guard.reaches(path));
  }

  /** Removing such a folder would take the mount away, and leave its place open to the process. */
  hasMountAt(path: string): boolean {
    return [...this.#guards.keys()].some((guard) => guard.hasMountAt(path));
  }

  /** Call this once every process has been stopped. */
  async close(): Promise<void> {
    for (const guard of this.#guards.keys()) this.#release(guard);
    await (await this.#networks)?.close();
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  #release(guard: Guard): void {
    const release = this.#guards.get(guard);
    if (!release) return;
    this.#guards.delete(guard);
    guard.putLinksBack();
    release();
  }

  #guarded(child: ChildProcess, guard: Guard, anchor: () => void, { onUnprotected }: SpawnOptions): ChildProcess {
    const isAlive = async (): Promise<boolean> => {
      const isRunning = await child.isAlive();
      if (isRunning) guard.putLinksBack();
      else {
        this.#release(guard);
        clearInterval(timer);
      }
      return isRunning;
    };
    const stop = (): Promise<void> => child.stop().then(async () => void (await isAlive()));
    const poll = async (): Promise<void> => {
      if (hasExited && !(await isAlive())) return;
      anchor();
      guard.putLinksBack();
      const lost = process.platform === 'linux' && guard.lostMount();
      if (!lost) return;
      clearInterval(timer);
      onUnprotected?.(lost);
      await stop();
    };
    // Nobody may ask after a job for hours: not while it runs, and not once it has ended.
    const timer = setInterval(poll, POLL_MS).unref();
    let hasExited = false;
    return {
      ...child,
      isAlive,
      exited: child.exited.then(async (exit) => {
        hasExited = true;
        await isAlive();
        return exit;
      }),
      stop,
    };
  }

  /** A private folder that no confined command can reach. */
  #ownFolder(): string {
    this.#folder ??= mkdtempSync(join(tmpdir(), 'harness-sandbox-'));
    return this.#folder;
  }

  async #inBubblewrap(
    confinement: Confinement,
    { argv, cwd }: SpawnOptions,
    member: ConfinedProcess | undefined,
  ): Promise<{ prefix: string[]; cwd: string; env: Environment }> {
    const bubblewrap = await this.#findBubblewrap();
    if ('fault' in bubblewrap) throw new Error(bubblewrap.fault.reason);
    const network = member && (await (await this.#openNetworks(bubblewrap)).join(member));
    const ownFolder = (): string => this.#ownFolder();
    const tools = await toolchainsFor({ confinement, argv, cwd, env: this.#env, hasProxy: !!network, ownFolder });
    const flags = [...flagsFor(confinement, cwd, this.#env, localDisk), ...(network?.mounts ?? []), ...tools.mounts];
    // `cwd` may be in the private /tmp, so it is entered from inside.
    return {
      prefix: [...(network?.prefix ?? bubblewrap), ...flags, '--', ...tools.prefix],
      cwd: '/',
      env: { TMPDIR: '/tmp', ...network?.env, ...tools.env },
    };
  }

  #openNetworks(bubblewrap: string[]): Promise<Networks> {
    this.#networks ??= import('./network/networks.ts').then(
      ({ Networks }) => new Networks(bubblewrap, this.#find('nsenter'), this.#env, () => this.#ownFolder()),
    );
    return this.#networks;
  }

  /** Finds a program of the sandbox's on the PATH, but never among a project's own tools. */
  #find(program: string): string | undefined {
    const folders = pathFolders(this.#env.PATH).filter((folder) => !/node_modules|venv/.test(folder));
    return findProgram(program, folders);
  }

  #findBubblewrap(): Promise<Isolation> {
    this.#bubblewrap ??= findIsolation(this.#find('bwrap'), process.getuid?.() === 0, (options) =>
      this.#supervisor.spawn(options),
    );
    return this.#bubblewrap;
  }
}
