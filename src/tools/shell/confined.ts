// Starts a process that runs the model's code, and tells of what the sandbox could not simply prevent.
import { oneAtATime } from '../../core/async.ts';
import type { Context } from '../../core/extension.ts';
import type { ChildProcess, SpawnOptions } from '../../core/host.ts';
import { displayPath } from '../../core/paths.ts';
import { watchGit } from './git-watch.ts';

const POLL_MS = 500;

export async function spawnConfined(options: SpawnOptions, context: Context): Promise<ChildProcess> {
  const nameOf = (path: string): string => displayPath(path, context.cwd);
  const tell = (text: string): void => {
    context.ui.warn(text);
    context.note('sandbox', text);
  };
  const watch = options.confinement && (await watchGit(options.confinement, context));
  const child = await context.workspace.spawn({
    ...options,
    onLinkPutBack: (path, aside) =>
      tell(
        `The protected link ${nameOf(path)} was changed while a sandboxed command ran, and has been put back.${aside ? ` What took its place is now ${nameOf(aside)}.` : ''}`,
      ),
    onUnprotected: (path) =>
      tell(
        `A sandboxed command was stopped: ${nameOf(path)} was removed or replaced from outside, so it could no longer be kept from it. It can be started again.`,
      ),
  });
  if (!watch) return child;

  const inTurn = oneAtATime();
  const look = async (): Promise<void> => {
    const isAlive = await child.isAlive();
    if (!isAlive) clearInterval(timer);
    for (const text of await (isAlive ? watch.whileRunning() : watch.afterExit())) tell(text);
  };
  const check = (): Promise<void> => inTurn(look).catch(() => {});
  const timer = setInterval(check, POLL_MS).unref();
  return {
    ...child,
    exited: child.exited.then((exit) => check().then(() => exit)),
    stop: () => child.stop().then(check),
  };
}
