import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { ChildProcess, Confinement, SpawnOptions } from '../../core/host.ts';
import { isSecretName } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import { makePrivateFolder } from '../files.ts';
import type { Environment, Supervisor } from '../supervisor.ts';
import { BASE_MOUNTS, isolations, mountsFor } from './bubblewrap.ts';
import { runtimeArguments, runtimeCommand } from './runtime.ts';
import { Sweeper } from './sweeper.ts';

const PROBE_TIMEOUT_MS = 10_000;
/** These lead to the desktop or to an agent that holds keys. */
const DOORS = /^(?:DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|DBUS_\w+|TMUX|GPG_\w+|DOCKER_HOST)$/;

/** Starts processes confined: by bubblewrap on Linux, and by sandbox-runtime on macOS or with a list of domains. */
export class Sandbox {
  readonly #env: Environment;
  readonly #supervisor: Supervisor;
  /** Those of processes that may still be running. */
  readonly #sweepers = new Set<Sweeper>();
  #bubblewrap: Promise<string[] | { fault: string }> | undefined;
  #settingsFolder: string | undefined;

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
      return void runtimeCommand();
    } catch {
      return 'the package @anthropic-ai/sandbox-runtime is missing';
    }
  }

  async spawn(options: SpawnOptions, confinement: Confinement, ripgrep: () => Promise<string>): Promise<ChildProcess> {
    const { cache, temp, allowedDomains } = confinement;
    const fault = await this.fault(allowedDomains.length > 0);
    if (fault) throw new Error(`There is no sandbox: ${fault}.`);
    const usesRuntime = process.platform === 'darwin' || allowedDomains.length > 0;
    if (cache) makePrivateFolder(cache);
    if (cache || usesRuntime) makePrivateFolder(temp);

    const prefix = usesRuntime
      ? this.#runtimePrefix(confinement)
      : await this.#bubblewrapPrefix(confinement, options.cwd);
    const env = {
      ...this.#withheld(),
      // The runtime looks for ripgrep on the PATH, and gives its commands the folder that the second names.
      ...(usesRuntime
        ? { PATH: `${this.#env.PATH}${delimiter}${join(await ripgrep(), '..')}`, CLAUDE_CODE_TMPDIR: temp }
        : { TMPDIR: '/tmp' }),
      ...(cache && { XDG_CACHE_HOME: cache, npm_config_cache: join(cache, 'npm'), GOCACHE: join(cache, 'go-build') }),
      ...options.env,
    };
    const sweeper = new Sweeper(confinement);
    return this.#swept(await this.#supervisor.spawn({ ...options, argv: [...prefix, ...options.argv], env }), sweeper);
  }

  /** To be called around whatever the user has allowed, so that what it creates is not blamed on a background job. */
  async allowing<T>(work: () => Promise<T>): Promise<T> {
    for (const sweeper of this.#sweepers) sweeper.sweep();
    try {
      return await work();
    } finally {
      for (const sweeper of this.#sweepers) sweeper.accept();
    }
  }

  /** Once every process has been stopped. */
  close(): void {
    for (const sweeper of this.#sweepers) sweeper.sweep();
    if (this.#settingsFolder) rmSync(this.#settingsFolder, { recursive: true, force: true });
  }

  #swept(child: ChildProcess, sweeper: Sweeper): ChildProcess {
    this.#sweepers.add(sweeper);
    const isAlive = async (): Promise<boolean> => {
      const isRunning = await child.isAlive();
      if (this.#sweepers.has(sweeper)) sweeper.sweep();
      if (!isRunning) this.#sweepers.delete(sweeper);
      return isRunning;
    };
    return {
      isAlive,
      exited: child.exited.then(async (exit) => {
        await isAlive().catch(() => {});
        return exit;
      }),
      stop: () => child.stop().then(async () => void (await isAlive())),
      takeRemoved: () => sweeper.takeRemoved(),
    };
  }

  #withheld(): Environment {
    const isWithheld = ([name, value = '']: [string, string | undefined]): boolean =>
      isSecretName(name) || DOORS.test(name) || /:\/\/[^/@\s]*:[^/@\s]+@/.test(value);
    return Object.fromEntries(
      Object.entries(this.#env)
        .filter(isWithheld)
        .map(([name]) => [name, undefined]),
    );
  }

  #runtimePrefix(confinement: Confinement): string[] {
    this.#settingsFolder ??= mkdtempSync(join(tmpdir(), 'harness-sandbox-'));
    return [...runtimeCommand(), ...runtimeArguments(confinement, this.#settingsFolder)];
  }

  async #bubblewrapPrefix(confinement: Confinement, cwd: string): Promise<string[]> {
    const bubblewrap = await this.#findBubblewrap();
    if ('fault' in bubblewrap) throw new Error(bubblewrap.fault);
    return [...bubblewrap, ...mountsFor(confinement, this.#env), '--chdir', cwd, '--'];
  }

  /** Only folders on the PATH that are absolute, and not a project's own tools, may supply it. */
  #find(program: string): string | undefined {
    const folders = (this.#env.PATH ?? '')
      .split(delimiter)
      .filter((folder) => folder.startsWith('/') && !/node_modules|venv/.test(folder));
    return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
  }

  #findBubblewrap(): Promise<string[] | { fault: string }> {
    const probe = async (): Promise<string[] | { fault: string }> => {
      const program = this.#find('bwrap');
      if (!program) return { fault: 'bubblewrap is not installed' };
      let complaint = '';
      for (const isolation of isolations()) {
        complaint = '';
        const argv = [program, ...isolation, ...BASE_MOUNTS, '--', program, '--version'];
        const onOutput = (chunk: Uint8Array): void => {
          complaint += Buffer.from(chunk).toString();
        };
        const child = await this.#supervisor.spawn({ argv, cwd: '/', timeoutMs: PROBE_TIMEOUT_MS, onOutput });
        if ((await child.exited).code === 0) return [program, ...isolation];
      }
      return { fault: `bubblewrap does not work here (${oneLine(complaint)})` };
    };
    this.#bubblewrap ??= probe().catch((error: unknown) => ({ fault: messageOf(error) }));
    return this.#bubblewrap;
  }
}
