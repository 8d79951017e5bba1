// In `edit && pytest && git commit`, only the files' times tell which part changed them.

import type { Context, Stage } from '../../../plugin/index.ts';
import { hostPath } from '../../../util/index.ts';
import { isInput } from './files.ts';
import type { LineChecks } from './recognise.ts';

/** Files are dated by a clock that ticks less often. */
const CLOCK_LAG_MS = 10;

/** Whether a line made all its changes before the first of its checks ended. */
export async function changedBeforeChecks(
  changed: readonly string[],
  { checks }: LineChecks,
  stages: readonly Stage[],
  context: Context,
): Promise<boolean> {
  const ends = checks.map(({ program }) => stages.find(({ command }) => command === program?.source)?.endedAt ?? 0);
  const inputs = changed.filter((path) => isInput(path, context));
  return inputs.length > 0 && !(await hasChangedSince(Math.min(...ends), inputs, context).catch(() => true));
}

/** Whether any of these has changed since `time`. One that is gone is dated by the nearest folder that is left. */
async function hasChangedSince(time: number, paths: readonly string[], context: Context): Promise<boolean> {
  if (paths.length === 0) return false;
  const statuses = await context.workspace.inspect(paths);
  if (statuses.some((status) => status && status.changedAt > time - CLOCK_LAG_MS)) return true;
  const above = paths.flatMap((path, at) => (statuses[at] ? [] : hostPath.dirname(path)));
  return hasChangedSince(time, [...new Set(above)], context);
}
