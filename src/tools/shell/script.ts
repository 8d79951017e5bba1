// The shell around a command: what it starts with, and what it hands on to the next.

import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Restrictions, ToolOutput } from '../../core/action.ts';
import type { Context } from '../../core/context.ts';
import type { ChildProcess, Exit, SpawnOptions } from '../../core/host.ts';
import { withheldFromSandbox } from '../../core/secrets.ts';
import { SHELL_VARIABLES } from '../../core/shell-variables.ts';
import { displayPath, hostPath, listOf, oneLine, shellQuoted } from '../../util/index.ts';
import { spawnConfined } from './confined.ts';
import type { ShellCall } from './invocation.ts';
import { mayDefine, Report, reporting } from './report.ts';
import { watchStages } from './stages.ts';
import { changesBetween, type Definitions, LIST_IN_BASH, LIST_IN_SH, mayBeKept } from './state/definitions.ts';
import { inheritanceOf, levelOf } from './state/inherit.ts';
import { launchEnvironment } from './state/launch-environment.ts';
import { isSetBySandbox } from './state/names.ts';
import { handOver, preludeFor } from './state/prelude.ts';
import { type Level, stateOf } from './state/store.ts';
import { isOneFunction, nodesIn } from './state/syntax.ts';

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
  // Git takes this to mean no editor, where `true` would be looked up on the PATH.
  GIT_EDITOR: ':',
  GIT_SEQUENCE_EDITOR: ':',
  GIT_TERMINAL_PROMPT: '0',
  DEBIAN_FRONTEND: 'noninteractive',
  PYTHONUNBUFFERED: '1',
};

/** The folder that the last command ended in. It is in the log, so it survives a resume. */
export function shellFolder(context: Context): string {
  const folder = context.records('shell.cwd').at(-1);
  return typeof folder === 'string' ? folder : context.cwd;
}

/** Starts a program that runs the model's code with no shell around it, in the sandbox if the gate has said so. */
export function spawnModelCode(
  options: SpawnOptions,
  restrictions: Restrictions | undefined,
  context: Context,
): Promise<ChildProcess> {
  const fromHooks = { ...context.service(SHELL_VARIABLES) };
  const outsideOnly = [...withheldFromSandbox(fromHooks), ...Object.keys(fromHooks).filter(isSetBySandbox)];
  if (restrictions?.confinement) for (const name of outsideOnly) delete fromHooks[name];
  const env = { ...options.env, ...NON_INTERACTIVE, ...fromHooks, ...restrictions?.env, PWD: options.cwd };
  return spawnConfined({ ...options, env, confinement: restrictions?.confinement }, context);
}

/**
 * Only a `command` passes its folder and definitions on to later ones. In a `terminal`, someone can answer an editor or
 * a prompt.
 */
export type ShellKind = 'command' | 'job' | 'terminal';

export interface Shell {
  options: SpawnOptions;
  /** What the model should know of how it is started. */
  remarks: string[];
  /** Takes the shell's standard error, which carries its report and not the command's output. */
  addStderr(chunk: Uint8Array): void;
  /** Hands on what the command has left for the next, and gives all that its result should say. */
  conclude(exit: Exit): Promise<{ remarks: string[]; stages?: ToolOutput['stages'] }>;
}

/** May ask the user, and throws for a line that must not run with what earlier ones have defined. */
export async function prepareShell(line: ShellCall, kind: ShellKind, context: Context): Promise<Shell> {
  const { command, cwd, timeoutMs, restrictions } = line;
  const launched = launchEnvironment(context);
  const { definitions, statements, remarks } = await inheritanceOf(line, context);
  if (stateOf(context).takeLoss())
    remarks.push('Variables and functions from before this session was resumed are gone.');

  // The gate takes `cd x` to mean the x that is here.
  const env = {
    ...(kind === 'terminal' ? { TERM: 'xterm-256color' } : NON_INTERACTIVE),
    ...context.sessionVariables(),
    ...restrictions?.env,
    PWD: cwd,
    CDPATH: '',
  };
  const prelude = preludeFor(definitions, restrictions?.confinement && { ...launched, ...env });
  const { env: handed, loader } = handOver([...prelude, ...statements].join('\n'));

  const chosen = launched.CLAUDE_CODE_SHELL ?? '';
  const shell = /^\/.*\/bash$/.test(chosen) ? chosen : (await context.workspace.machine()).shell;
  const nodes = kind === 'command' ? nodesIn(command) : [];
  const isBash = /bash[^/]*$/.test(shell);
  const stages = isBash ? watchStages(command, nodes, context) : undefined;
  const body = await bodyFor(stages?.line ?? command, context);
  const isListed = mayDefine(nodes) || definitions.some((definition) => definition.kind === 'function');
  const list = isBash ? LIST_IN_BASH : LIST_IN_SH;
  const script =
    kind === 'command'
      ? reporting(loader + (stages?.definition ?? ''), body, isListed ? list : undefined)
      : `exec 2>&1; ${loader}${body}`;

  const report = new Report();
  return {
    options: {
      argv: [shell, '-c', wrapped(script, shell, launched.CLAUDE_CODE_SHELL_PREFIX)],
      cwd,
      env: { ...env, ...handed },
      confinement: restrictions?.confinement,
      isOneOfMany: true,
      timeoutMs,
    },
    remarks,
    addStderr: (chunk) => report.add(chunk),
    async conclude(exit) {
      const { records, complaint, folder, before, after } = report.read(levelOf(line));
      // Only what starts the shell, such as the sandbox, can have written this.
      const isUnstarted = complaint.trim() && records.length === 0 && !exit.stoppedBy;
      const reached = folder?.startsWith('/') ? hostPath.resolve(cwd, folder) : cwd;
      if (line.isPart && reached !== cwd) context.record('shell.cwd', reached);
      return {
        remarks: [
          ...remarks,
          ...(isUnstarted ? [oneLine(complaint)] : []),
          ...(before && after ? keepChanges(before, after, levelOf(line), context) : []),
          ...(line.isPart ? [] : moveTo(reached, cwd, context)),
        ],
        stages: stages?.read(records, folder !== undefined, exit.code),
      };
    },
  };
}

async function bodyFor(command: string, { workspace, scratch }: Context): Promise<string> {
  const inline = `eval ${shellQuoted(command)}`;
  if (Buffer.byteLength(inline) <= MAX_INLINE_BYTES) return inline;
  // Confined commands write here too, and must not be able to leave a link under the name.
  const path = posix.join(scratch, `command-${randomUUID()}.sh`);
  await workspace.writeFile(path, Buffer.from(command));
  return `. ${shellQuoted(path)}`;
}

/** A prefix is a program, perhaps with flags. It gets the whole line as one further argument, and is to run it. */
function wrapped(script: string, shell: string, prefix: string | undefined): string {
  if (!prefix?.trim()) return script;
  const [program = '', ...flags] = prefix.trim().split(/ (?=-)/);
  const inner = `${shellQuoted(shell)} -c "${script.replace(/["$`\\]/g, '\\$&')}"`;
  return ['exec', shellQuoted(program), ...flags, shellQuoted(inner)].join(' ');
}

function keepChanges(before: Definitions, after: Definitions, level: Level, context: Context): string[] {
  const changes = changesBetween(before, after, level);
  const kept = changes.filter(
    (change) => mayBeKept(change) && (change.kind !== 'function' || !change.value || isOneFunction(change)),
  );
  const lost = [
    ...changes.flatMap((change) => (kept.includes(change) ? [] : `${oneLine(change.name, 40)}()`)),
    ...stateOf(context).keep(kept, level, before),
  ];
  return lost.length > 0 ? [`Not kept for later commands: ${listOf(lost)}`] : [];
}

/** Notes where a line has left the shell, and gives what its result should say of that. */
export function moveTo(folder: string, from: string, context: Context): string[] {
  if (folder === from) return [];
  if (/^(?:1|true|yes|on)$/i.test(launchEnvironment(context).CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR ?? '')) {
    if (shellFolder(context) !== context.cwd) context.record('shell.cwd', context.cwd);
    return ['The shell is back in the project folder'];
  }
  context.record('shell.cwd', folder);
  return [`The shell is now in ${folder === context.cwd ? 'the project folder' : displayPath(folder, context.cwd)}`];
}
