import { messageOf } from '../../core/errors.ts';
import type { Context } from '../../core/extension.ts';
import type { ChildProcess, SpawnOptions } from '../../core/host.ts';
import type { RunOptions, ToolOutput } from '../../core/tool.ts';
import { Capture } from './capture.ts';
import { spawnConfined } from './confined.ts';
import { describeExit, jobsOf, withRemarks } from './jobs.ts';
import { LiveOutput } from './live-output.ts';
import { sandboxRemarks } from './sandbox-remarks.ts';
import { type Command, prepareShell } from './script.ts';

/** A folder that is gone, or can't be entered, would otherwise stop every later command, `cd` included. */
async function startShell(options: SpawnOptions, context: Context): Promise<ChildProcess> {
  const { cwd } = options;
  try {
    return await spawnConfined(options, context);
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
  const shell = await prepareShell(command, 'command', context);
  const collect: SpawnOptions['onOutput'] = (chunk, stream) => {
    if (stream === 'stderr') shell.hear(chunk);
    else {
      output.add(chunk);
      live?.add(chunk);
    }
  };
  const child = await startShell({ ...shell.options, signal, onOutput: collect }, context);
  const exit = await child.exited;
  live.flush();
  live = undefined;

  const remarks: string[] = [];
  if (exit.stoppedBy === 'timeout') {
    remarks.push(`Stopped after ${(command.timeoutMs ?? 0) / 1000}s. Give a longer timeout, or use run_in_background.`);
  } else if (exit.stoppedBy && exit.stoppedBy !== 'lost') remarks.push('Interrupted by the user before it finished.');
  else if (exit.code !== 0) remarks.push(describeExit(exit));

  const { remarks: ofShell, pipelines } = await shell.conclude(exit);
  remarks.push(...ofShell);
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
    pipelines,
  };
}

export async function startJob(command: Command, context: Context): Promise<string> {
  const jobs = jobsOf(context);
  await jobs.makeRoom();
  const output = new Capture();
  const { options } = await prepareShell(command, 'job', context);
  const child = await startShell({ ...options, onOutput: (chunk) => output.add(chunk) }, context);
  const id = jobs.add({
    command: command.command,
    child,
    output,
    confinement: command.restrictions?.confinement,
    isLeftover: false,
  });
  return `Started as ${id}. Give that as task_id to TaskOutput to read it, or to TaskStop to end it.`;
}
