import { posix } from 'node:path';
import { codeOf, messageOf } from '../../core/errors.ts';
import type { Context } from '../../core/extension.ts';
import { displayPath } from '../../core/paths.ts';
import { stateOf } from './compare.ts';
import { snapshotsOf } from './snapshots.ts';
import { type Change, type FileState, isSame } from './timeline.ts';

export interface Reversal {
  /** From how each path is now to how it is to be. */
  steps: Change[];
  /** What is left as it is, each with the reason. */
  conflicts: string[];
}

/** Works out how to take `changes` back. For each path it goes back only as far as the last change by someone else. */
export async function planReversal(changes: readonly Change[], context: Context): Promise<Reversal> {
  const { workspace, cwd } = context;
  const snapshots = snapshotsOf(context);
  const byPath = new Map<string, Change[]>();
  for (const change of changes) byPath.set(change.path, [change, ...(byPath.get(change.path) ?? [])]);
  const paths = [...byPath.keys()];
  const statuses = await workspace.inspect(paths);
  const now = await snapshots.ofPaths(paths);
  const reversal: Reversal = { steps: [], conflicts: [] };

  for (const [at, path] of paths.entries()) {
    const status = statuses[at];
    const history = byPath.get(path) ?? [];
    const isBehindLink = (await workspace.realPath(posix.dirname(path)).catch(() => '')) !== posix.dirname(path);
    const isFolder = status?.kind === 'folder';
    const current: FileState | undefined = isBehindLink
      ? undefined
      : isFolder
        ? { kind: 'folder', mode: status.mode }
        : stateOf(now.get(path));
    let target = current;
    const stop = history.findIndex(({ before, after }) => {
      // Folders come and go unrecorded, so one and nothing count as the same.
      const fits = isSame(target, after) || (!target?.id && !after?.id && target?.kind !== 'file');
      if (fits) target = before;
      return !fits;
    });
    const isAsWanted = isSame(current, history.at(-1)?.before);
    if (isAsWanted || status?.kind === 'special') target = current;
    if (stop !== -1 && !isAsWanted) reversal.conflicts.push(`${displayPath(path, cwd)} (you changed it since)`);
    if (target?.id && !isSame(current, target) && !(await snapshots.store.get(target.id))) {
      reversal.conflicts.push(`${displayPath(path, cwd)} (its old content is no longer stored)`);
    } else if (!isSame(current, target)) reversal.steps.push({ path, before: current, after: target });
  }
  return reversal;
}

/** Gives what could not be done, each with the reason. */
export async function applySteps(steps: readonly Change[], context: Context): Promise<string[]> {
  const { workspace, cwd } = context;
  const failures = new Map<string, string>();
  const attempt = async (path: string, work: () => Promise<void>): Promise<void> => {
    if (failures.has(path)) return;
    await work().catch((error: unknown) =>
      failures.set(path, `${displayPath(path, cwd)} (${codeOf(error) ?? messageOf(error)})`),
    );
  };
  const deepestFirst = steps.toSorted((a, b) => b.path.length - a.path.length);

  for (const { path, before, after } of deepestFirst) {
    // A file that can be written is replaced in one step, and keeps its other links.
    const isReplaced = before?.kind === 'file' && after?.kind === 'file' && (before.mode & 0o200) !== 0;
    if (before && !isReplaced)
      await attempt(path, () => (before.kind === 'folder' ? workspace.removeFolder(path) : workspace.remove(path)));
  }
  for (const { path, after } of deepestFirst.toReversed()) {
    if (!after?.id) continue;
    const { id, kind, mode } = after;
    await attempt(path, async () => {
      if ((await workspace.realPath(posix.dirname(path))) !== posix.dirname(path))
        throw new Error('its folder is now a link');
      const content = await snapshotsOf(context).store.get(id);
      if (!content) throw new Error('its old content is no longer stored');
      await (kind === 'link'
        ? workspace.makeLink(path, Buffer.from(content).toString())
        : workspace.writeFile(path, content, mode));
    });
  }
  return [...failures.values()];
}
