// A project may be one folder of a repository. Git's commands then reach the rest, so that is taken for them too.
import type { Host } from '../../../plugin/index.ts';
import { gitAt } from './repositories.ts';
import type { Snapshot, Snapshots } from './snapshots.ts';

const MAX_FILES = 20_000;

/**
 * The same snapshot with the repositories' other files, tracked or not ignored, unless they are too many. Those that
 * `earlier` has are looked at again, since git may have stopped listing them.
 */
export async function withRestOfRepository(
  snapshot: Snapshot,
  earlier: Snapshot | undefined,
  snapshots: Snapshots,
): Promise<Snapshot> {
  const tops = snapshot.project?.repositories.filter((top) => !snapshots.covers(top)) ?? [];
  if (!snapshot.project || tops.length === 0) return snapshot;
  const lists = await Promise.all(tops.map((top) => filesIn(top, snapshots.host)));
  const all = [...lists.flatMap((list) => list ?? []), ...(earlier?.found.keys() ?? [])];
  const paths = new Set(all.filter((path) => !snapshots.covers(path)));
  if (lists.includes(undefined) || paths.size > MAX_FILES)
    return { ...snapshot, project: { ...snapshot.project, surroundings: 'too_many' } };
  const { found } = await snapshots.withPaths(snapshot, paths);
  return { ...snapshot, found, project: { ...snapshot.project, surroundings: 'taken' } };
}

async function filesIn(top: string, host: Host): Promise<string[] | undefined> {
  const printed = await gitAt(top, host)(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  return printed?.split('\0').flatMap((name) => (name && !name.endsWith('/') ? `${top}/${name}` : []));
}
