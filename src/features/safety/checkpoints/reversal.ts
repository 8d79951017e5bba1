import type { Context } from '../../../plugin/index.ts';
import { identified, stateOf } from './compare.ts';
import {
  entryPath,
  indexEntries,
  type RepositoryState,
  refEntries,
  repositoriesOf,
  splitEntryPath,
} from './repositories.ts';
import { asIndexed, blockedGitSteps } from './restore-git.ts';
import { snapshotsOf } from './snapshots.ts';
import { type Change, type FileState, isOfGit, isSame } from './timeline.ts';

export const NOT_STORED = 'its old content is no longer stored';

export interface Reversal {
  /** From how each path is now to how it is to be. */
  steps: Change[];
  /** The paths that are left as they are, and why. */
  left: Map<string, string>;
}

/** How things stand at the paths of some changes. */
export interface CurrentState {
  states: ReadonlyMap<string, FileState>;
  repositories: ReadonlyMap<string, RepositoryState>;
}

export const isEntry = ({ before, after }: Change): boolean => (before ?? after)?.kind === 'git';

/** Keeps the files' content too, so that /redo has it. */
export async function presentOf(changes: readonly Change[], context: Context): Promise<CurrentState> {
  if (changes.length === 0) return { states: new Map(), repositories: new Map() };
  const snapshots = snapshotsOf(context);
  const paths = new Set(changes.flatMap((change) => (isEntry(change) ? [] : change.path)));
  await context.workspace.buffers?.save([...paths]);
  const snapshot = await snapshots.ofPaths(paths);
  await snapshots.ensureStored(snapshot, () => false);
  const states = new Map<string, FileState>(Array.from(snapshot.found, ([path, is]) => [path, identified(is)]));
  const repositories = new Map<string, RepositoryState>();
  for (const top of new Set(changes.filter(isEntry).map(({ path }) => splitEntryPath(path).top))) {
    const state = await repositoriesOf(context).read(top);
    if (!state) continue;
    repositories.set(top, state);
    for (const [key, entry] of [...refEntries(state.refs), ...indexEntries(state.index)])
      states.set(entryPath(top, key), entry);
  }
  return { states, repositories };
}

/**
 * Works out how to take `changes` back. For each path it goes back only as far as the last change by someone else.
 * `unfinished` are the steps of an earlier try, and `isPartial` says that the turns did more than these changes.
 */
export async function planReversal(
  changes: readonly Change[],
  present: CurrentState,
  { unfinished, isPartial }: { unfinished: readonly Change[]; isPartial: boolean },
  context: Context,
): Promise<Reversal> {
  const byPath = new Map<string, Change[]>();
  for (const change of changes) byPath.set(change.path, [change, ...(byPath.get(change.path) ?? [])]);
  const tried = new Map(unfinished.map((step) => [step.path, step]));
  const [steps, left, stuck] = [[] as Change[], new Map<string, string>(), new Set<string>()];

  for (const [path, history] of byPath) {
    const current = stateOf(present.states.get(path));
    const isOfEntry = history.some(isEntry);
    if (isSame(current, history.at(-1)?.before)) continue;
    // The earlier try may have got as far as removing it.
    const { target, isComplete } = walkBack(current ?? tried.get(path)?.before, history);
    const hasMoved = isSame(current, target) || (!isComplete && !current && tried.has(path));
    if (isOfEntry && !present.repositories.has(splitEntryPath(path).top))
      left.set(path, 'git cannot read the repository');
    else if (hasMoved) left.set(path, isOfEntry ? 'it has moved since' : 'it was changed since');
    else if (!isOfEntry && target?.id && !(await snapshotsOf(context).store.has(target.id))) left.set(path, NOT_STORED);
    else {
      steps.push({ path, before: current, after: target });
      if (!isComplete) left.set(path, "someone else's change to it, and those before");
      continue;
    }
    stuck.add(path);
  }

  const held = new Map<string, string>();
  for (const [top, state] of present.repositories)
    for (const [path, why] of await blockedGitSteps(top, state, steps, { changes, stuck }, context))
      held.set(path, why);
  const isAnyFileLeft = isPartial || [...left.keys(), ...held.keys()].some((path) => !isOfGit({ path }));
  for (const step of steps) {
    // What was done to a file after the commit that stays still goes.
    const committed = held.has(step.path) && asIndexed(byPath.get(step.path) ?? [], present.repositories);
    if (committed) step.after = committed;
    if (committed && !isSame(step.before, committed)) continue;
    const isStashed = isEntry(step) && splitEntryPath(step.path).key.startsWith('stash/') && !step.after;
    const why = isStashed && isAnyFileLeft ? 'it may hold work that could not be put back' : held.get(step.path);
    if (why) left.set(step.path, why);
    if (why) stuck.add(step.path);
  }
  return { steps: steps.filter(({ path }) => !stuck.has(path)), left };
}

/** `history` has the latest change first. A change that someone has already taken back is no obstacle. */
function walkBack(current: FileState | undefined, history: Change[]): { target?: FileState; isComplete: boolean } {
  let target = current;
  for (const { before, after } of history) {
    if (!isSame(target, after) && !isSame(target, before)) return { target, isComplete: false };
    target = before;
  }
  return { target, isComplete: true };
}
