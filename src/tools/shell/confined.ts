// Starts a process that runs the model's code, and watches for the changes that no mount can prevent.

import type { Context } from '../../core/context.ts';
import type { ChildProcess, SpawnOptions } from '../../core/host.ts';
import { displayPath, oneAtATime } from '../../util/index.ts';
import { type Watch, watchGit } from './git-watch.ts';

const POLL_MS = 500;

export interface ConfinedOptions extends SpawnOptions {
  /** The process runs in the foreground, so it may be a scaffolder that starts a new project. */
  mayScaffold?: boolean;
}

export async function spawnConfined(
  { mayScaffold, confinement, ...options }: ConfinedOptions,
  context: Context,
): Promise<ChildProcess> {
  if (!confinement) return context.workspace.spawn(options);
  const nameOf = (path: string): string => displayPath(path, context.cwd);
  const tell = (text: string): void => {
    context.ui.warn(text);
    context.note('sandbox', text);
  };
  const watches: Watch[] = [await watchGit(confinement, context)].flatMap((watch) => watch ?? []);
  // Nothing on another machine would look at these paths after a crash.
  const open = (mayScaffold && !context.setup.remote && (await confinement.openToScaffolding?.())) || [];
  if (open.length > 0)
    watches.push((await import('./settings-watch.ts')).watchSettings(open, () => void child.stop(), context));
  const conclude = async (): Promise<void> => {
    for (const watch of watches.splice(0)) for (const text of await watch.afterExit()) tell(text);
  };

  const starting = context.workspace.spawn({
    ...options,
    confinement: { ...confinement, creatable: [...(confinement.creatable ?? []), ...open] },
    onLinkPutBack: (path, aside) =>
      tell(
        `The protected link ${nameOf(path)} was changed while a sandboxed command ran, and has been put back.${aside ? ` What took its place is now ${nameOf(aside)}.` : ''}`,
      ),
    onUnprotected: (path) =>
      tell(
        `A sandboxed command was stopped: ${nameOf(path)} was removed or replaced from outside, so it could no longer be kept from it. It can be started again.`,
      ),
  });
  const child = await starting.catch((error: unknown) => conclude().then(() => Promise.reject(error)));
  if (watches.length === 0) return child;

  const inTurn = oneAtATime();
  const look = async (): Promise<void> => {
    if (await child.isAlive()) {
      for (const watch of watches) for (const text of await watch.whileRunning()) tell(text);
      return;
    }
    clearInterval(timer);
    await conclude();
  };
  const check = (): Promise<void> => inTurn(look).catch(() => {});
  const timer = setInterval(check, POLL_MS).unref();
  return {
    ...child,
    // The end is reported only after the last check, so that nothing dangerous is still in place by then.
    isAlive: async () => (await child.isAlive()) || check().then(() => false),
    exited: child.exited.then((exit) => check().then(() => exit)),
    stop: () => child.stop().then(check),
  };
}
