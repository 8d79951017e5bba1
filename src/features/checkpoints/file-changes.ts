import type { FileChange } from '../../core/changes.ts';
import type { Change, FileState } from './timeline.ts';

const ID_CHARS = 12;

export const contentOf = (state: FileState | undefined): string | undefined =>
  state?.id && `${state.id.slice(0, ID_CHARS)} ${state.mode}`;

/** Folders are left out. */
export const fileChanges = (changes: readonly Change[]): FileChange[] =>
  changes
    .map(({ path, before, after }) => ({ path, before: contentOf(before), after: contentOf(after) }))
    .filter(({ before, after }) => before !== after);
