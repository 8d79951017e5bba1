import { isCache } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { hostPath } from '../../../util/index.ts';
import { isBefore } from './clock.ts';
import type { SkipReason } from './listing.ts';
import { entryPath, indexEntries, type RepositoryState, refEntries } from './repositories.ts';
import { type FoundFile, type Snapshot, snapshotsOf } from './snapshots.ts';
import { largeId } from './store.ts';
import { type Change, type FileState, isSame } from './timeline.ts';

export const SKIP_REASONS: Record<SkipReason, string> = {
  rebuilt: 'a build or an install makes it again',
  repository: "a repository's history",
  worktrees: "other sessions' checkouts",
  too_many: 'too many files to keep',
  too_large: 'too large to keep',
  not_utf8: 'its name is not UTF-8',
};

/** A path that changed, and can't be put back. */
export interface Uncovered {
  path: string;
  why: string;
}

export const stateOf = (found: FileState | undefined): FileState | undefined =>
  found && { kind: found.kind, id: found.id, mode: found.mode, inode: found.inode };

/** A file whose content can't be kept is known by its attributes, so that a later change to it is still seen. */
export const identified = (found: FoundFile): FoundFile =>
  found.kind === 'file' && !found.id ? { ...found, id: largeId({ ...found, kind: 'file' }) } : found;

export const lacksContent = (found: FoundFile | undefined): found is FoundFile =>
  !!found && found.kind !== 'folder' && !found.id;

/**
 * What happened between two snapshots. Whatever was there already, out of sight, is never taken for new: undoing that
 * would destroy the only copy. Files made since `turnStart` are the agent's own.
 */
export function compare(
  before: Snapshot,
  after: Snapshot,
  turnStart: number,
  context: Context,
): { changes: Change[]; uncovered: Uncovered[] } {
  const snapshots = snapshotsOf(context);
  const skipped = after.project && before.project?.skipped;
  const seesAround = [before, after].every(({ project }) => project?.surroundings === 'taken');
  const touched = skipped
    ? differing(before.found, after.found).filter((path) => seesAround || snapshots.covers(path))
    : [...before.named];
  const wereInSight = new Set(touched.map((path) => before.found.get(path)?.inode));
  const skipAbove = (path: string): SkipReason | undefined =>
    before.named.has(path)
      ? undefined
      : snapshots.withParents(path).flatMap((above) => skipped?.get(above)?.why ?? [])[0];
  const isMovedIn = (is: FoundFile): boolean =>
    !wereInSight.has(is.inode) && (isBefore(is.bornAt, turnStart) || isBefore(is.changedAt, before.takenAt));

  let changes: Change[] = [];
  const uncovered = new Map<string, string>();
  /** Files whose old content is kept, but where putting it back would destroy what can't be made again. */
  const overwritten: Change[] = [];
  let isLost = false;
  for (const [path, { why, status }] of skipped ?? []) {
    const isGone = !after.project?.skipped.has(path) && !after.found.has(path) && !before.found.has(path);
    if (!isGone || (why === 'rebuilt' && (status?.kind !== 'folder' || isCache(hostPath.basename(path))))) continue;
    uncovered.set(path, SKIP_REASONS[why]);
    isLost ||= why === 'too_large' || why === 'too_many' || why === 'not_utf8';
  }
  for (const path of touched) {
    const [was, is] = [before.found.get(path), after.found.get(path)];
    const skip = is && !was && skipAbove(path);
    const isFresh = !is || !isBefore(is.changedAt, before.takenAt);
    if (skip) {
      if (isFresh && is.kind !== 'folder' && skip !== 'rebuilt') uncovered.set(path, SKIP_REASONS[skip]);
    } else if (lacksContent(was) || lacksContent(is)) {
      const unkept = [was, is].find(lacksContent);
      if (unkept && was?.changedAt !== is?.changedAt) uncovered.set(path, snapshots.whyUnkept(unkept));
      if (was?.id && is)
        overwritten.push({ path, before: stateOf(was), after: stateOf(identified(is)), evidence: 'none' });
      isLost ||= !is;
    } else if (!isSame(was, is)) {
      if (!(skipped && is && isMovedIn(is))) changes.push({ path, before: stateOf(was), after: stateOf(is) });
      else if (was) overwritten.push({ path, before: stateOf(was), after: stateOf(is), evidence: 'none' });
      else if (isFresh) uncovered.set(path, 'it was moved in from where there is no checkpoint');
    }
  }
  // As with `gzip huge.log`: what has gone can't be brought back, and a new file may hold all that is left of it.
  if (isLost) {
    const created = new Set(changes.filter((change) => !change.before && change.after?.kind === 'file'));
    for (const { path } of created) uncovered.set(path, 'it may hold what was removed with it');
    changes = changes.filter((change) => !created.has(change));
    for (const { path } of overwritten) uncovered.set(path, 'it may hold what was removed with it');
  } else {
    changes.push(...overwritten);
    for (const { path } of overwritten) uncovered.delete(path);
  }
  return { changes, uncovered: [...uncovered].map(([path, why]) => ({ path, why })) };
}

/** Of a repository that is new, HEAD and the config are left out, since it can't do without them. */
export function compareRepository(top: string, before: RepositoryState, after: RepositoryState): Change[] {
  const between = (was: ReadonlyMap<string, FileState>, is: ReadonlyMap<string, FileState>): Change[] =>
    differing(was, is)
      .map((path) => ({ path, before: stateOf(was.get(path)), after: stateOf(is.get(path)) }))
      .filter((change) => !isSame(change.before, change.after));
  const entries = [
    ...(before.refs === after.refs ? [] : between(refEntries(before.refs), refEntries(after.refs))),
    ...(before.index === after.index ? [] : between(indexEntries(before.index), indexEntries(after.index))),
  ].filter(({ path: key, before: was }) => !key.startsWith('refs/remotes/') && (key !== 'HEAD' || was));
  return [
    ...entries.map((change) => ({ ...change, path: entryPath(top, change.path) })),
    ...(before.refs === '' ? [] : between(before.files, after.files)),
  ];
}

export function differing<T>(before: ReadonlyMap<string, T>, after: ReadonlyMap<string, T>): string[] {
  const paths: string[] = [];
  if (before === after) return paths;
  for (const [path, is] of after) if (before.get(path) !== is) paths.push(path);
  for (const path of before.keys()) if (!after.has(path)) paths.push(path);
  return paths;
}
