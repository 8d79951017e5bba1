import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { Context } from '../../core/extension.ts';
import type { Restrictions } from '../../core/gate.ts';
import type { ChildProcess, SpawnOptions } from '../../core/host.ts';
import { displayPath, hostPath } from '../../core/paths.ts';
import { withheldFromSandbox } from '../../core/secrets.ts';
import { oneLine, shellQuoted } from '../../core/text.ts';
import type { RunOptions, ToolOutput } from '../../core/tool.ts';
import { SHELL_VARIABLES } from '../../core/user-hooks.ts';
import { Capture } from './capture.ts';
import { spawnConfined } from './confined.ts';
import { describeExit, jobsOf, withRemarks } from './jobs.ts';
import { LiveOutput } from './live-output.ts';
import { sandboxRemarks } from './sandbox-remarks.ts';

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
  const script = `exec 9>&2 2>&1; ${body} 9>&-; { set -- $?; command printf '\\0%s' "$PWD" >&9; exit $1; } 2>/dev/null`;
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

/** A folder that is gone, or can't be entered, would otherwise stop every later command, `cd` included. */
async function startShell(
  command: Command,
  listeners: Pick<SpawnOptions, 'signal' | 'onOutput'>,
  context: Context,
): Promise<ChildProcess> {
  const { cwd } = command;
  const options = await spawnOptions(command, context);
  try {
    return await spawnConfined({ ...options, ...listeners }, context);
  } catch (error) {
    const isGone = await context.workspace.stat(cwd).then(
      (info) => info?.kind !== 'folder',
      () => false,
    );
    const reason = isGone ? `The folder ${cwd} no longer exists.` : messageOf(error);
    if (cwd === context.cwd) throw new Error(`Not run. ${reason}`);
    context.record('shell.cwd', context.cwd);
    throw new Error(
      `Not run. ${reason} The shell is now in ${context.cwd}; send the command again if it suits that folder.`,
    );
  }
}

export async function runCommand(
  command: Command,
  context: Context,
  { signal, onOutput }: RunOptions,
): Promise<ToolOutput> {
  const output = new Capture();
  let live: LiveOutput | undefined = new LiveOutput(onOutput);
  let report = Buffer.alloc(0);
  const collect: SpawnOptions['onOutput'] = (chunk, stream) => {
    if (stream === 'stderr') report = Buffer.concat([report, chunk]).subarray(-8192);
    else {
      output.add(chunk);
      live?.add(chunk);
    }
  };
  const child = await startShell(command, { signal, onOutput: collect }, context);
  const exit = await child.exited;
  live.flush();
  live = undefined;

  const remarks: string[] = [];
  if (exit.stoppedBy === 'timeout') {
    remarks.push(`Stopped after ${(command.timeoutMs ?? 0) / 1000}s. Give a longer timeout, or use run_in_background.`);
  } else if (exit.stoppedBy && exit.stoppedBy !== 'lost') remarks.push('Interrupted by the user before it finished.');
  else if (exit.code !== 0) remarks.push(describeExit(exit));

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
  const isAlive = await child.isAlive();
  const text = await output.take(isAlive);
  const { confinement } = command.restrictions ?? {};
  if (confinement) remarks.push(...sandboxRemarks(text, exit.code !== 0, confinement, context.cwd));
  if (isAlive) {
    await jobsOf(context).forgetEnded();
    const id = jobsOf(context).add({ command: command.command, child, output, confinement, isLeftover: true });
    remarks.push(`Something that it started is still running, as ${id}. See TaskOutput and TaskStop.`);
  }
  return {
    content: withRemarks(text, remarks),
    isError: exit.code !== 0 || exit.stoppedBy !== undefined,
    exitCode: exit.code ?? undefined,
  };
}

export async function startJob(command: Command, context: Context): Promise<string> {
  const jobs = jobsOf(context);
  await jobs.makeRoom();
  const output = new Capture();
  const child = await startShell(
    command,
    {
      // The other stream has the final folder after a NUL, or else the complaint of whatever starts the shell.
      onOutput: (chunk, stream) => (stream === 'stdout' || !chunk.includes(0)) && output.add(chunk),
    },
    context,
  );
  const id = jobs.add({
    command: command.command,
    child,
    output,
    confinement: command.restrictions?.confinement,
    isLeftover: false,
  });
  return `Started as ${id}. Give that as task_id to TaskOutput to read it, or to TaskStop to end it.`;
}
