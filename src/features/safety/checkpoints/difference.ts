// What calls did between two baselines.
import type { Context } from '../../../plugin/index.ts';
import { foldersUp, hostPath, isWithin } from '../../../util/index.ts';
import type { Activity } from './activity.ts';
import type { Baseline } from './baseline.ts';
import { compare, compareRepository, SKIP_REASONS, type Uncovered } from './compare.ts';
import { attribute } from './evidence.ts';
import { NO_REPOSITORY, splitEntryPath } from './repositories.ts';
import { type Snapshots, snapshotsOf } from './snapshots.ts';
import { type Change, isDoubtful } from './timeline.ts';

export interface Interval {
  before: Baseline;
  now: Omit<Baseline, 'from'>;
  /** The calls that were running. */
  authors: readonly Activity[];
  /** When they were last seen running. */
  time: number;
  /** By the clock that stamps the files. */
  turnStart: number;
}

export interface Difference {
  changes: Change[];
  uncovered: Uncovered[];
  /** The paths that snapshots pass over, such as a repository's history, which these calls have made. */
  madeSkipped: string[];
}

export async function differenceOver(interval: Interval, context: Context): Promise<Difference> {
  const { before, now, authors, time, turnStart } = interval;
  const snapshots = snapshotsOf(context);
  const seen = compare(before.snapshot, now.snapshot, turnStart, context);
  const gaps = newGaps(interval);
  const found = await attribute(
    {
      changes: [...seen.changes, ...(await changesToGit(interval, snapshots)), ...gaps],
      repositories: now.repositories ?? new Map(),
      time,
    },
    authors,
    snapshots.host,
  );
  const isGap = ({ path }: Change): boolean => gaps.some((gap) => gap.path === path);
  const changes = found.filter((change) => !isGap(change));
  const mayBeOurs = ({ path }: Uncovered): boolean =>
    authors.some(
      ({ isOpen, git, targets }) => isOpen || git.length > 0 || targets.some((target) => isWithin(target, path)),
    );
  return {
    changes,
    uncovered: [...seen.uncovered.filter(mayBeOurs), ...outOfSight(interval, snapshots)],
    madeSkipped: found.flatMap((change) => (isGap(change) && !isDoubtful(change) ? change.path : [])),
  };
}

/**
 * The skipped paths that are new, as changes, so that their author is judged like any other's. It takes two snapshots
 * of the whole project.
 */
function newGaps({ before: { snapshot }, now }: Interval): Change[] {
  const known = snapshot.project?.skipped;
  const wasSkipped = (path: string): boolean => foldersUp(path).some((above) => known?.has(above));
  return [...((known && now.snapshot.project?.skipped) || [])].flatMap(([path, { why }]): Change[] =>
    why === 'rebuilt' || known?.has(path) || snapshot.found.has(path) || wasSkipped(path)
      ? []
      : [{ path, after: { kind: 'folder', mode: 0, inode: 0 } }],
  );
}

async function changesToGit({ before, now }: Interval, { store }: Snapshots): Promise<Change[]> {
  const { project } = before.snapshot;
  const changes: Change[] = [];
  for (const [top, is] of (before.repositories && now.repositories) || []) {
    const isNew = !project?.repositories.includes(top) && !project?.skipped.has(top);
    const was = before.repositories?.get(top) ?? (isNew ? NO_REPOSITORY : undefined);
    if (!was) continue;
    const found = compareRepository(top, was, is);
    const isOfRef = ({ path, after }: Change): boolean =>
      after?.kind === 'git' && splitEntryPath(path).key.startsWith('refs/');
    const refsBefore = found.some(isOfRef) ? await store.put(Buffer.from(was.refs)) : undefined;
    for (const change of found) changes.push(isOfRef(change) ? { ...change, refsBefore } : change);
  }
  return changes;
}

/** Where the calls may have made changes that no snapshot shows. */
function outOfSight({ before: { snapshot }, now, authors }: Interval, snapshots: Snapshots): Uncovered[] {
  const { project, named } = snapshot;
  const unseen = authors
    .flatMap(({ targets }) => targets.filter((path) => !named.has(path)))
    .flatMap((path) => {
      const [why] = foldersUp(hostPath.dirname(path)).flatMap((above) => project?.skipped.get(above)?.why ?? []);
      return why && why !== 'rebuilt' ? { path, why: SKIP_REASONS[why] } : [];
    });
  const isBlind =
    project?.surroundings && [snapshot, now.snapshot].some((it) => it.project?.surroundings === 'too_many');
  const around = isBlind ? project.repositories.filter((top) => !snapshots.covers(top)) : [];
  return [...unseen, ...around.map((path) => ({ path, why: 'too many files outside the project to keep' }))];
}
