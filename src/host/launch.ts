import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { attempt } from '../util/index.ts';
import { Pipes } from './pipes.ts';

/** Takes its script from descriptor 3, and ends if that is closed first. */
const AWAIT_SCRIPT = `IFS= read -rd '' <&3 || exit; exec 3<&-; SECONDS=0; eval "unset REPLY; $REPLY"`;
/** bash reads it byte by byte. */
const MAX_HANDED_CHARS = 4096;

export interface Start {
  argv: readonly string[];
  cwd: string;
  /** Added to the launcher's own. A variable that is `undefined` is taken out. */
  env?: NodeJS.ProcessEnv;
  hasInput: boolean;
}

export interface Started {
  child: ChildProcess;
  /** Standard output and error. */
  streams: Socket[];
}

/** Starts processes, each in a session of its own. It can have the next shell start up before its script is known. */
export class Launcher {
  readonly #env: NodeJS.ProcessEnv;
  readonly #pipes: Pipes;
  #spare: (Started & { kind: string }) | undefined;
  #isClosed = false;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
    this.#pipes = new Pipes(env);
  }

  /** `onPid` is called as early as can be: for a waiting shell, before it has its script. */
  start(start: Start, onPid: (pid: number) => void): Started {
    const [spare, script = ''] = [this.#spare, start.argv[2]];
    const isFit =
      spare && script.length <= MAX_HANDED_CHARS && spare.kind === this.#kindOf(start) && isWaiting(spare.child);
    const started = isFit ? spare : this.#spawn(start);
    if (started.child.pid !== undefined) onPid(started.child.pid);
    if (!isFit) return started;
    this.#spare = undefined;
    for (const handle of [spare.child, ...spare.streams]) handle.ref();
    (spare.child.stdio[3] as Socket).write(`${script}\0`);
    return spare;
  }

  /** Gets a shell ready for another script like that one. It keeps nothing alive, and ends with this process. */
  expectAnother(start: Start): void {
    const kind = this.#kindOf(start);
    if (!kind || this.#isClosed || (kind === this.#spare?.kind && isWaiting(this.#spare.child))) return;
    this.#dismiss();
    const spare = attempt(() => this.#spawn({ ...start, argv: [...start.argv.slice(0, 2), AWAIT_SCRIPT] }, ['pipe']));
    spare?.child.on('error', () => {});
    if (spare?.child.pid === undefined) return;
    const scripts = (spare.child.stdio[3] as Socket).on('error', () => {});
    for (const handle of [spare.child, scripts, ...spare.streams]) handle.unref();
    this.#spare = { ...spare, kind };
  }

  close(): void {
    this.#isClosed = true;
    this.#dismiss();
    this.#pipes.close();
  }

  #dismiss(): void {
    this.#spare?.child.kill('SIGKILL');
    for (const stream of this.#spare?.streams ?? []) stream.destroy();
    this.#spare = undefined;
  }

  /** All that a waiting shell must have in common with one started now. Absent where none can stand in. */
  #kindOf({ argv, cwd, env, hasInput }: Start): string | undefined {
    const isScript = argv.length === 3 && argv[0]?.endsWith('/bash') && argv[1] === '-c' && !hasInput;
    // A start-up file would be read too early.
    if (!isScript || (env?.BASH_ENV ?? this.#env.BASH_ENV)) return undefined;
    const folder = attempt(() => statSync(cwd));
    return folder && JSON.stringify([argv[0], cwd, folder.dev, folder.ino, folder.mode, env]);
  }

  #spawn({ argv: [program = '', ...args], cwd, env, hasInput }: Start, more: 'pipe'[] = []): Started {
    // Shell scripts open their streams by name. Other programs are spared the cost.
    const [out, err] = args.at(-2) === '-c' ? [this.#pipes.take(), this.#pipes.take()] : [];
    try {
      const child = spawn(program, args, {
        cwd,
        env: { ...this.#env, ...env },
        // A new session: its own process group, and no terminal to prompt on.
        detached: process.platform !== 'win32',
        windowsHide: true,
        stdio: [hasInput ? 'pipe' : 'ignore', out?.writer ?? 'pipe', err?.writer ?? 'pipe', ...more],
      });
      return { child, streams: [out?.reader ?? child.stdout, err?.reader ?? child.stderr] as Socket[] };
    } finally {
      // With no writer left, a reader closes itself.
      for (const pipe of [out, err]) if (pipe) closeSync(pipe.writer);
    }
  }
}

const isWaiting = ({ exitCode, signalCode }: ChildProcess): boolean => exitCode === null && signalCode === null;
