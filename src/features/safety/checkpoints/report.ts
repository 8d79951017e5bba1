// What the commands say of changes.
import type { Context } from '../../../plugin/index.ts';
import { displayPath } from '../../../util/index.ts';
import { nameOfEntry } from './restore-git.ts';
import { type Change, type FileState, type Gap, isOfGit } from './timeline.ts';

const MAX_LISTED = 20;

export const nameOf = (path: string, { cwd }: Context): string =>
  isOfGit({ path }) ? nameOfEntry(path, cwd) : displayPath(path, cwd);

export const isOfFile = (change: Change): boolean => !isOfGit(change) && Boolean(change.before?.id ?? change.after?.id);

export const listed = (lines: string[]): string[] =>
  lines.length > MAX_LISTED ? [...lines.slice(0, MAX_LISTED), `… ${lines.length - MAX_LISTED} more`] : lines;

/** Git comes first. Folders are named only when no file is. */
export function described(
  changes: readonly Change[],
  context: Context,
  words = ['created', 'removed', 'changed'],
): string[] {
  const files = changes.filter(isOfFile);
  const isThere = (state: FileState | undefined): boolean => Boolean(files.length > 0 ? state?.id : state);
  const lineOf = ({ path, before, after }: Change): string => {
    const isPart = isOfGit({ path }) && !path.includes('/.git/refs/');
    const has = isOfGit({ path }) ? Boolean : isThere;
    return `${words[isPart ? 2 : !has(before) ? 0 : !has(after) ? 1 : 2]} ${nameOf(path, context)}`;
  };
  const others = files.length > 0 ? files : changes.filter((change) => !isOfGit(change));
  return listed([...[...new Set(changes.filter(isOfGit).map(lineOf))].sort(), ...others.map(lineOf).sort()]);
}

export const under = (heading: string, gaps: readonly Gap[]): string[] =>
  listed([...new Set(gaps.map(({ what, why }) => `${heading}: ${what} (${why})`))]);

export const leftAlone = (left: ReadonlyMap<string, string>, context: Context): string[] =>
  under(
    'left alone',
    [...left]
      .sort(([a], [b]) => Number(isOfGit({ path: b })) - Number(isOfGit({ path: a })))
      .map(([path, why]) => ({ what: nameOf(path, context), why })),
  );

/** For the model. */
export function changedNote(verb: string, steps: readonly Change[], context: Context): string | undefined {
  const names = [...new Set(steps.map(({ path }) => nameOf(path, context)))];
  return names.length === 0 ? undefined : `The user ${verb} ${listed(names).join(', ')}.`;
}
