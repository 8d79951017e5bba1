// What the gate must know of text that is typed into a job: the whole line that it completes, and who may read it.

import type { InputEffect } from '../../core/action.ts';
import type { ProcessInfo } from '../../core/host.ts';
import { analyse } from '../../permissions/shell/analyse.ts';

const SHELL = /^-?(?:(?:ba|da|z|k|mk|a|fi|c|tc)?sh|nu|pwsh|xonsh|elvish)$/;
/** These pass keys on to a shell that is out of sight. */
const GO_BETWEEN = /^(?:ssh|mosh|telnet|su|sudo|doas|tmux|screen|zellij|script|docker|podman|kubectl)\b/;
const MOVE = /(?<![\w./-])(?:cd|pushd|popd)\b[^\n;&|]*/g;

function readsCommands([path = '', ...args]: readonly string[]): boolean {
  const program = path.slice(path.lastIndexOf('/') + 1);
  if (!SHELL.test(program)) return GO_BETWEEN.test(program);
  const isScript = (arg: string, at: number): boolean =>
    !/^[-+]|^\/(?:dev|proc)\//.test(arg) && !/^(?:[-+]\w*[oO]|--rcfile|--init-file)$/.test(args[at - 1] ?? '');
  const script = args.findIndex(isScript);
  return script === -1 || args.slice(0, script).some((arg) => /^-[a-z]*[is]/.test(arg));
}

export class TypedLine {
  /** What has been typed and not yet entered. */
  #pending = '';
  /** Where a shell's folder can't be seen, the commands that may have changed it. */
  readonly #moves = new Set<string>();
  readonly #cwd: string;
  /** Keys can be typed ahead, for a shell that the job has yet to start. */
  readonly #startsShell: boolean;

  constructor(command: string, cwd: string) {
    const { steps, unknownPrograms } = analyse(command, cwd, '/');
    this.#cwd = cwd;
    this.#startsShell =
      unknownPrograms !== undefined ||
      steps.some(({ args }) => readsCommands(args.map(({ value, text }) => value ?? text)));
  }

  /** Without `processes`, anything may be running. */
  describe(text: string, processes: ProcessInfo[] | undefined): Pick<InputEffect, 'text' | 'cwd' | 'mayReachShell'> {
    const shell = processes?.findLast(({ argv }) => readsCommands(argv));
    return {
      text: [...(processes ? [] : this.#moves), this.#with(text)].join('\n'),
      cwd: (shell ?? processes?.at(-1))?.cwd ?? this.#cwd,
      mayReachShell: !processes || shell !== undefined || this.#startsShell,
    };
  }

  add(text: string): void {
    const typed = this.#with(text);
    // A line is over at Enter, unless a backslash carries it on, and at Ctrl+C.
    this.#pending = typed.split(/(?<!\\)\n|\x03/).at(-1) ?? '';
    for (const [move] of typed.slice(0, typed.length - this.#pending.length).matchAll(MOVE)) this.#moves.add(move);
  }

  #with(text: string): string {
    return this.#pending + text.replace(/\r\n?/g, '\n');
  }
}
