import type { FileChange } from '../../../plugin/files.ts';
import { foldersUp } from '../../../util/index.ts';
import type { Uncovered } from './compare.ts';
import type { Snapshot } from './snapshots.ts';
import type { Change, FileState } from './timeline.ts';

const ID_CHARS = 12;

export const contentOf = (state: FileState | undefined): string | undefined =>
  state?.id && `${state.id.slice(0, ID_CHARS)} ${state.mode}`;

/** What other features are told. Folders are left out, unless nothing is known of what was in them. */
export function fileChanges(
  changes: readonly Change[],
  uncovered: readonly Uncovered[],
  snapshots: readonly Snapshot[],
): FileChange[] {
  const isIgnored = (path: string): boolean =>
    foldersUp(path).some((above) =>
      snapshots.some(({ project }) => project?.ignored.has(above) || project?.skipped.has(above)),
    );
  return [
    ...changes.map(({ path, before, after }) => ({ path, before: contentOf(before), after: contentOf(after) })),
    ...uncovered.map(({ path }) => ({ path, before: 'unknown', after: `unknown ${snapshots.at(-1)?.takenAt}` })),
  ].flatMap((change) =>
    change.before === change.after ? [] : { ...change, ...(isIgnored(change.path) && { isIgnored: true }) },
  );
}
