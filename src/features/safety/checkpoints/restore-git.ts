// Moves HEAD, refs, the index and the stash, as far as that leaves the repository whole.
import type { Context } from '../../../plugin/index.ts';
import { quietGitEnvironment } from '../../../plugin/shell.ts';
import { displayPath, hostPath } from '../../../util/index.ts';
import { entryPath, gitAt, type RepositoryState, refEntries, splitEntryPath } from './repositories.ts';
import { snapshotsOf } from './snapshots.ts';
import { type Change, type FileState, isOfGit } from './timeline.ts';

type Git = ReturnType<typeof gitAt>;

const MESSAGE = 'harness: undo';

const keyOf = ({ path }: Pick<Change, 'path'>): string => splitEntryPath(path).key;
const headOf = (state: FileState | undefined): { branch: string; commit: string } => {
  const [branch = '', commit = ''] = state?.id?.split(' ') ?? [];
  return { branch, commit };
};

/** How people know an entry. */
export function nameOfEntry(path: string, cwd: string): string {
  const { top, key } = splitEntryPath(path);
  const name = /^(?:HEAD|refs\/.*)$/.test(key)
    ? key.replace('refs/heads/', 'branch ').replace('refs/tags/', 'tag ')
    : key.startsWith('stash/')
      ? 'the stash'
      : key.startsWith('index/')
        ? 'the index'
        : key.endsWith('config')
          ? "git's config"
          : 'the state of the merge or rebase';
  const folder = displayPath(top, cwd);
  return folder === '.' || folder === top ? name : `${name} of ${folder}`;
}

/**
 * Which of `steps` must stay undone for that repository's sake, and why. `stuck` has the paths that can't go back for
 * other reasons. If HEAD stays, so do the index and the files that it moved with, or the tree would be at odds with it.
 */
export async function blockedGitSteps(
  top: string,
  state: RepositoryState,
  steps: readonly Change[],
  { changes, stuck }: { changes: readonly Change[]; stuck: ReadonlySet<string> },
  context: Context,
): Promise<Map<string, string>> {
  const { host, store } = snapshotsOf(context);
  const git = gitAt(top, host);
  const entries = refEntries(state.refs);
  const own = steps.filter((step) => isOfGit(step) && splitEntryPath(step.path).top === top);
  const refSteps = own.filter(
    (step) => keyOf(step).startsWith('refs/') && [step.before, step.after].some((it) => it?.kind === 'git'),
  );
  const held = new Map<string, string>();
  const current = headOf(entries.get('HEAD')).branch;
  const checkedOut = (
    await git(['for-each-ref', '--format=%(if)%(worktreepath)%(then)%(refname)%(end)', 'refs/heads'])
  )?.split('\n');
  for (const step of refSteps) {
    const refsBefore = changes.find(({ path }) => path === step.path)?.refsBefore;
    const known = refsBefore && (await store.getText(refsBefore));
    if (keyOf(step) !== current && checkedOut?.includes(keyOf(step))) held.set(step.path, 'another work tree is on it');
    else if (step.after?.id && (await git(['cat-file', '-e', step.after.id])) === undefined)
      held.set(step.path, 'git no longer has its commit');
    else if (refsBefore && (await isPushed(step, known ?? '', git))) held.set(step.path, 'it has been pushed');
  }

  const headPath = entryPath(top, 'HEAD');
  const headStep = own.find(({ path }) => path === headPath);
  const wanted = headOf(headStep?.after);
  const branchPath = entryPath(top, wanted.branch);
  const branchStep = held.has(branchPath) ? undefined : refSteps.find(({ path }) => path === branchPath);
  const landsAt = (branchStep ? branchStep.after : entries.get(wanted.branch))?.id ?? '';
  const isHeadStuck = stuck.has(headPath) || (!!headStep && wanted.branch !== '-' && landsAt !== wanted.commit);
  if (headStep && isHeadStuck) held.set(headPath, held.get(branchPath) ?? 'its branch has moved since');
  if ((!headStep || isHeadStuck) && !held.has(entryPath(top, current)))
    held.set(entryPath(top, current), 'it has been checked out since');
  if (!isHeadStuck) return held;

  for (const step of own) if (!/^(?:HEAD$|refs\/|stash\/)/.test(keyOf(step))) held.set(step.path, 'HEAD stays');
  const committed = new Map<string, string | undefined>();
  for (const { path, before } of changes.toReversed())
    if (path.startsWith(entryPath(top, 'index/')))
      committed.set(`${top}/${keyOf({ path }).slice('index/'.length)}`, before?.id);
  // Work that was never committed has no other copy, so it comes back even so.
  for (const { path, after } of steps)
    if (committed.has(path) && (!after?.id || committed.get(path)?.includes(after.id))) held.set(path, 'HEAD stays');
  return held;
}

/** Among the states that one file has been through, the one that the index has now. */
export function asIndexed(
  history: readonly Change[],
  repositories: ReadonlyMap<string, RepositoryState>,
): FileState | undefined {
  const isIndexed = ({ path, after }: Change): boolean =>
    after?.kind === 'file' &&
    [...repositories].some(([top, { index }]) => index.includes(` ${after.id} 0\t${hostPath.relative(top, path)}\0`));
  return history.find(isIndexed)?.after;
}

/** Whether the step would drop a commit that a push from here has sent since the refs were as `known` has them. */
async function isPushed({ before, after }: Change, known: string, git: Git): Promise<boolean> {
  if (!before?.id) return false;
  const remote = [...refEntries(known)].flatMap(([key, { id }]) => (key.startsWith('refs/remotes/') && id) || []);
  // Only the reflog tells a push from a fetch.
  const pushed = await git(['log', '--walk-reflogs', '--remotes', '--grep-reflog=^update by push$', '--format=%H']);
  const count = async (without: string[]): Promise<string | undefined> =>
    git(
      ['rev-list', '--ignore-missing', '--count', '--stdin'],
      `${[before.id, ...without.map((id) => `^${id}`)].join('\n')}\n`,
    );
  const older = [...(after?.id ? [after.id] : []), ...remote];
  return !!pushed && (await count(older)) !== (await count([...older, ...pushed.trim().split('\n')]));
}

/** Takes one repository's steps, and gives those that git refused. */
export async function applyToRepository(
  top: string,
  state: RepositoryState,
  steps: readonly Change[],
  context: Context,
): Promise<Change[]> {
  const { host } = snapshotsOf(context);
  const run = gitAt(top, host, await quietGitEnvironment([top], host, { ignoresSubmodules: true }));
  const git = async (args: string[], input?: string): Promise<boolean> => (await run(args, input, false)) !== undefined;
  const ofKind = (form: RegExp): Change[] => steps.filter((step) => form.test(keyOf(step)));

  // The index goes first, since a lock on it is the likeliest failure, and then nothing has moved.
  if (!(await applyToIndex(ofKind(/^index\//), git))) return [...steps];
  const failed: Change[] = [];
  // Removals go first, as `a/b` may be in the way of `a`.
  for (const step of ofKind(/^refs\//).toSorted((a, b) => Number(!!a.after) - Number(!!b.after))) {
    const change = step.after?.id ? [keyOf(step), step.after.id] : ['-d', keyOf(step)];
    if (!(await git(['update-ref', '-m', MESSAGE, ...change, step.before?.id ?? '']))) failed.push(step);
  }
  for (const step of ofKind(/^HEAD$/)) {
    const { branch, commit } = headOf(step.after);
    const move =
      branch === '-'
        ? ['update-ref', '--no-deref', '-m', MESSAGE, 'HEAD', commit]
        : ['symbolic-ref', '-m', MESSAGE, 'HEAD', branch];
    if ((branch === '-' || branch !== headOf(step.before).branch) && !(await git(move))) failed.push(step);
  }
  const ofStash = ofKind(/^stash\//);
  return ofStash.length === 0 || (await applyToStash(ofStash, state, git)) ? failed : [...failed, ...ofStash];
}

type Write = (args: string[], input?: string) => Promise<boolean>;

async function applyToIndex(steps: readonly Change[], git: Write): Promise<boolean> {
  if (steps.length === 0) return true;
  const nameOf = (step: Change): string => keyOf(step).slice('index/'.length);
  const stagesOf = (state: FileState | undefined): string[] =>
    state?.id?.split('\n').map((line) => line.slice(2)) ?? [];
  // A mode of 0 takes a file's stages out.
  const removals = steps.flatMap((step) =>
    stagesOf(step.before)
      .slice(0, 1)
      .map((line) => `0 ${line.split(' ')[1]}\t${nameOf(step)}\0`),
  );
  const additions = steps.flatMap((step) => stagesOf(step.after).map((line) => `${line}\t${nameOf(step)}\0`));
  const sparse = steps.flatMap((step) => (step.after?.id?.startsWith('S') ? `${nameOf(step)}\0` : []));
  return (
    (await git(['update-index', '-z', '--index-info'], [...removals, ...additions].join(''))) &&
    (sparse.length === 0 || git(['update-index', '-z', '--skip-worktree', '--stdin'], sparse.join('')))
  );
}

/** Git only adds at the top. So all from the first difference up is added anew, before the old entries are dropped. */
async function applyToStash(steps: readonly Change[], { refs }: RepositoryState, git: Write): Promise<boolean> {
  const current = [...refEntries(refs)].filter(([key]) => key.startsWith('stash/'));
  const wanted = current.filter(([key]) => !steps.some((step) => keyOf(step) === key));
  const added = steps.flatMap((step) => (step.after ? [[keyOf(step), step.after] as const] : []));
  for (const [key, state] of added.sort((a, b) => a[1].mode - b[1].mode)) wanted.splice(state.mode, 0, [key, state]);
  const first = wanted.findIndex(([key]) => added.some(([other]) => other === key));
  const [staying, anew] = first === -1 ? [wanted, []] : [wanted.slice(0, first), wanted.slice(first)];
  for (const [key, { id = '' }] of anew)
    if (!(await git(['stash', 'store', '-m', id, key.slice('stash/'.length)]))) return false;
  for (const [at, [key]] of current.entries()) {
    const position = anew.length + current.length - 1 - at;
    if (!staying.some(([other]) => other === key) && !(await git(['stash', 'drop', '-q', `stash@{${position}}`])))
      return false;
  }
  return true;
}
