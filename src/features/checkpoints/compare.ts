import { posix } from 'node:path';
import type { Context } from '../../core/extension.ts';
import { displayPath } from '../../core/paths.ts';
import { formatBytes } from '../../core/text.ts';
import { type Found, type Snapshot, snapshotsOf, TICK_MS } from './snapshots.ts';
import { type Change, type FileState, isSame, type Turn } from './timeline.ts';

export const stateOf = (found: Found | undefined): FileState | undefined =>
  found && { kind: found.kind, id: found.id, mode: found.mode };

/** What a call that began at `startedAt` did. `isWhole` says that `before` was a listing, which leaves ignored files out. */
export async function compare(
  before: Snapshot,
  after: Snapshot,
  { startedAt, isWhole }: { startedAt: number; isWhole: boolean },
  context: Context,
): Promise<Pick<Turn, 'changes' | 'uncovered'>> {
  const { maxFileBytes } = snapshotsOf(context);
  const isOld = ({ bornAt }: { bornAt: number }): boolean => bornAt > 0 && bornAt < startedAt - TICK_MS;
  const touched = [...new Set([...after.keys(), ...before.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  const moved = new Set(touched.map((path) => before.get(path)?.inode));
  const changes = new Map<string, Change>();
  const uncovered: string[] = [];

  for (const path of touched) {
    const [was, is] = [before.get(path), after.get(path)];
    const label = displayPath(path, context.cwd);
    const unkept = [was, is].find((found) => found && !found.id);
    if (unkept) {
      if (was?.changedAt !== is?.changedAt)
        uncovered.push(`${label} (${unkept.size > maxFileBytes ? `over ${formatBytes(maxFileBytes)}` : 'unreadable'})`);
    } else if (isWhole && !was && is && (is.changedAt < startedAt - TICK_MS || (isOld(is) && !moved.has(is.inode)))) {
      // It has only come into sight, so removing it would destroy what was there before.
      if (is.changedAt >= startedAt - TICK_MS) uncovered.push(`${label} (it was ignored, or outside the project)`);
    } else if (!isSame(was, is)) changes.set(path, { path, before: stateOf(was), after: stateOf(is) });
  }

  const folders = [
    ...new Set([...changes.values()].flatMap(({ path, before }) => (before ? [] : foldersAbove(path, context)))),
  ];
  for (const [at, status] of (await context.workspace.inspect(folders)).entries()) {
    const path = folders[at] ?? '';
    if (status?.kind === 'folder' && !isOld(status))
      changes.set(path, { ...changes.get(path), path, after: { kind: 'folder', mode: status.mode } });
  }
  return { changes: [...changes.values()], uncovered };
}

function foldersAbove(path: string, context: Context): string[] {
  const folder = posix.dirname(path);
  return snapshotsOf(context).covers(posix.dirname(folder)) && folder !== path
    ? [folder, ...foldersAbove(folder, context)]
    : [];
}
