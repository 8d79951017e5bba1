import type { Context } from '../../core/extension.ts';
import type { PathStatus } from '../../core/host.ts';
import { displayPath } from '../../core/paths.ts';
import { formatBytes } from '../../core/text.ts';
import { isBefore } from './clock.ts';
import { type Found, type Snapshot, snapshotsOf } from './snapshots.ts';
import { type Change, type FileState, isSame, type Outcome } from './timeline.ts';

export const stateOf = (found: Found | undefined): FileState | undefined =>
  found && { kind: found.kind, id: found.id, mode: found.mode, inode: found.inode };

const lacksContent = (found: Found | undefined): found is Found => !!found && found.kind !== 'folder' && !found.id;

/** An inode is soon used again, so it takes the time of birth as well to tell a file. */
const identityOf = ({ inode, bornAt }: PathStatus): string => `${inode} ${bornAt}`;

/**
 * What happened between two snapshots. Whatever was there already, out of sight, is never taken for new: undoing that
 * would destroy the only copy. Files made since `turnStart` are the agent's own.
 */
export async function compare(
  before: Snapshot,
  after: Snapshot,
  turnStart: number,
  context: Context,
): Promise<Outcome> {
  const snapshots = snapshotsOf(context);
  const ignored = after.ignored && before.ignored;
  const touched = ignored ? differing(before, after) : [...before.named];
  const wereInSight = new Set(touched.map((path) => before.found.get(path)?.inode));
  const unseen = await changedUnseen(ignored, before, context);
  let changes: Change[] = [];
  const uncovered = new Map(unseen.map(({ path }) => [path, 'git ignores it']));
  const origins = new Map(
    unseen.flatMap(({ path, was, isGone }) => (isGone && was.bornAt > 0 ? [[identityOf(was), path] as const] : [])),
  );

  const wasIgnored = (path: string): boolean =>
    !before.named.has(path) && snapshots.lineageOf(path).some((above) => ignored?.has(above));
  const isMovedIn = (is: Found): boolean =>
    !wereInSight.has(is.inode) && (isBefore(is.bornAt, turnStart) || isBefore(is.changedAt, before.takenAt));

  for (const path of touched) {
    const [was, is] = [before.found.get(path), after.found.get(path)];
    const change = { path, before: stateOf(was), after: stateOf(is) };
    const unkept = [was, is].find(lacksContent);
    const origin = is?.id && origins.get(identityOf(is));
    const isFresh = !is || !isBefore(is.changedAt, before.takenAt);
    if (is && !was && wasIgnored(path)) {
      if (isFresh && is.kind !== 'folder' && !ignored?.has(path)) uncovered.set(path, 'git ignores it');
    } else if (unkept) {
      const why = unkept.size > snapshots.maxFileBytes ? `over ${formatBytes(snapshots.maxFileBytes)}` : 'unreadable';
      if (was?.changedAt !== is?.changedAt) uncovered.set(path, why);
    } else if (origin) {
      // An ignored file was renamed into sight, so it can go back.
      changes.push({ path: origin, before: change.after }, change);
      uncovered.delete(origin);
    } else if (!isSame(was, is)) {
      if (!(ignored && is && isMovedIn(is))) changes.push(change);
      else if (isFresh || was) uncovered.set(path, 'it was ignored, or outside the project');
    }
  }
  // As with `gzip app.log`: what has gone can't be brought back, and a new file may hold all that is left of it.
  const isLost =
    unseen.some(({ path, isGone }) => isGone && uncovered.has(path)) ||
    touched.some((path) => lacksContent(before.found.get(path)) && !after.found.has(path));
  if (isLost) {
    const created = new Set(changes.filter((change) => !change.before && change.after?.kind === 'file'));
    for (const { path } of created) uncovered.set(path, 'it may hold what was removed with it');
    changes = changes.filter((change) => !created.has(change));
  }
  return { changes, uncovered: [...uncovered].map(([path, why]) => ({ what: displayPath(path, context.cwd), why })) };
}

export function differing({ found: before }: Snapshot, { found: after }: Snapshot): string[] {
  const paths: string[] = [];
  for (const path of after.keys()) if (before.get(path) !== after.get(path)) paths.push(path);
  for (const path of before.keys()) if (!after.has(path)) paths.push(path);
  return paths;
}

/** The ignored files that have changed or gone, and the ignored folders that have gone. */
async function changedUnseen(
  ignored: Snapshot['ignored'],
  { found }: Snapshot,
  { workspace }: Context,
): Promise<{ path: string; was: PathStatus; isGone: boolean }[]> {
  const paths = [...(ignored?.keys() ?? [])].filter((path) => !found.has(path));
  const statuses = await workspace.inspect(paths);
  return paths.flatMap((path, at) => {
    const [was, is] = [ignored?.get(path), statuses[at]];
    const isChanged = was && (!is || (was.kind !== 'folder' && was.changedAt !== is.changedAt));
    return isChanged ? { path, was, isGone: !is } : [];
  });
}
