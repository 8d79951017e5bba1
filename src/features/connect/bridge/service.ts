import type { Context } from '../../../plugin/index.ts';
import { isObject, tryParseJson, UsageError } from '../../../util/index.ts';
import { filesOf, textAt } from './files.ts';
import { isManagerName, MANAGERS, type ManagerName } from './managers.ts';
import { isInstalled } from './run.ts';
import { writeScripts } from './scripts.ts';

const VERSION = 1;

/** Which has the service. `undefined` while it is stopped. */
export async function managerInUse(context: Context): Promise<ManagerName | undefined> {
  const { record } = filesOf(context);
  const text = await textAt(record, context);
  if (text === undefined) return undefined;
  const stored = tryParseJson(text);
  if (isObject(stored) && stored.version === VERSION && isManagerName(stored.manager)) return stored.manager;
  throw new Error(`${record} is damaged, or from a later version. Remove it, and start the bridge again.`);
}

export async function install(name: ManagerName, context: Context): Promise<void> {
  const manager = MANAGERS[name](context);
  if (!(await isInstalled('cc-connect', context)))
    throw new UsageError('cc-connect is not on the PATH. See https://github.com/chenhg5/cc-connect for how to get it.');
  if (!(await isInstalled(manager.program, context)))
    throw new UsageError(`${manager.program} is not on the PATH. Install it, or name another service manager.`);
  // One that is there but does not answer is found out before anything is written.
  await manager.isRunning();

  await writeScripts(context);
  if ((await managerInUse(context)) !== name) await remove(context);
  // Noted first, so that "stop" clears up after a start that fails halfway.
  const record = JSON.stringify({ version: VERSION, manager: name });
  await context.local.writeQuickly(filesOf(context).record, Buffer.from(record));
  await manager.install();
}

/** Says whether there was a service. */
export async function remove(context: Context): Promise<boolean> {
  const name = await managerInUse(context);
  if (!name) return false;
  await MANAGERS[name](context).remove();
  await context.local.remove(filesOf(context).record);
  return true;
}
