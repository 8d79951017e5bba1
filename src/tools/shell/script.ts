// The shell around a command: what it starts with, and what it hands on to the next.
import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Context } from '../../core/extension.ts';
import type { Restrictions } from '../../core/gate.ts';
import type { Exit, SpawnOptions } from '../../core/host.ts';
import { displayPath, hostPath } from '../../core/paths.ts';
import { withheldFromSandbox } from '../../core/secrets.ts';
import { oneLine, shellQuoted } from '../../core/text.ts';
import type { ToolOutput } from '../../core/tool.ts';
import { SHELL_VARIABLES } from '../../core/user-hooks.ts';

/** Linux takes 128 KB in one argument. */
const MAX_INLINE_BYTES = 100 * 1024;

/** Nobody is there to close an editor or a pager, or to type a password. */
const NON_INTERACTIVE = {
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  DEBIAN_FRONTEND: 'noninteractive',
  PYTHONUNBUFFERED: '1',
};

export interface Command {
  command: string;
  cwd: string;
  timeoutMs: number | undefined;
  restrictions: Restrictions | undefined;
}

/** The folder that the last command ended in. It is in the log, so it survives a resume. */
export function shellFolder(context: Context): string {
  const folder = context.records('shell.cwd').at(-1);
  return typeof folder === 'string' ? folder : context.cwd;
}

/** What is added to the environment of a process that runs the model's code. */
export function commandEnvironment(restrictions: Restrictions | undefined, context: Context): Record<string, string> {
  const fromHooks = { ...context.service(SHELL_VARIABLES) };
  if (restrictions?.confinement) for (const name of withheldFromSandbox(fromHooks)) delete fromHooks[name];
  return { ...NON_INTERACTIVE, ...fromHooks, ...restrictions?.env };
}

/** The command's two streams are joined, which keeps their order and frees standard error to report the final folder. */
async function spawnOptions(
  { command, cwd, timeoutMs, restrictions }: Command,
  kind: ShellKind,
  context: Context,
): Promise<SpawnOptions> {
  const { workspace, scratch } = context;
  let body = `eval ${shellQuoted(command)}`;
  if (Buffer.byteLength(body) > MAX_INLINE_BYTES) {
    // Confined commands write here too, and must not be able to leave a link under the name.
    const path = posix.join(scratch, `command-${randomUUID()}.sh`);
    await workspace.writeFile(path, Buffer.from(command));
    body = `. ${shellQuoted(path)}`;
  }
  const script =
    kind !== 'command'
      ? `exec 2>&1; ${body}`
      : `exec 9>&2 2>&1; ${body} 9>&-; { set -- $?; command printf '\\0%s' "$PWD" >&9; exit $1; } 2>/dev/null`;
  return {
    argv: [(await workspace.machine()).shell, '-c', script],
    cwd,
    // The gate takes `cd x` to mean the x that is here.
    env: { ...commandEnvironment(restrictions, context), PWD: cwd, CDPATH: '' },
    confinement: restrictions?.confinement,
    isOneOfMany: true,
    timeoutMs,
  };
}

/** Only a `command` hands anything on. With `terminal`, someone can answer an editor or a prompt. */
export type ShellKind = 'command' | 'job' | 'terminal';

export interface Shell {
  options: SpawnOptions;
  /** Takes what a `command` writes to standard error, which is its report. */
  hear(chunk: Uint8Array): void;
  /** Hands on what the command has left for the next, and gives what its result should say. */
  conclude(exit: Exit): Promise<{ remarks: string[]; pipelines?: ToolOutput['pipelines'] }>;
}

export async function prepareShell(command: Command, kind: ShellKind, context: Context): Promise<Shell> {
  let report = Buffer.alloc(0);
  return {
    options: await spawnOptions(command, kind, context),
    hear(chunk) {
      report = Buffer.concat([report, chunk]).subarray(-8192);
    },
    async conclude(exit) {
      const remarks: string[] = [];
      const [complaint = '', reported] = report.toString().split('\0');
      const folder = reported?.startsWith('/') ? hostPath.resolve(command.cwd, reported) : undefined;
      // Only what starts the shell, such as the sandbox, can have written this.
      if (complaint.trim() && reported === undefined && !exit.stoppedBy) remarks.push(oneLine(complaint));
      if (folder && folder !== command.cwd) {
        context.record('shell.cwd', folder);
        remarks.push(
          `The shell is now in ${folder === context.cwd ? 'the project folder' : displayPath(folder, context.cwd)}`,
        );
      }
      return { remarks };
    },
  };
}
