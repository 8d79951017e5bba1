// Undo moves HEAD, branches, the index and the stash with the files.
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { bash, gitStateOf, IDENTITY, needsGit, open, shell, treeOf } from './helpers.ts';

needsGit();

/** On main, with a branch that conflicts, two stashes, a staged change and an unstaged one. */
const HISTORY = `git init -q -b main; echo 1 | tee a b c; git add .; git commit -qm one
git checkout -qb side; echo side > a; echo side > new; git add .; git commit -qm side; git tag v1; git checkout -q main
echo 2 > a; git commit -qam two; git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main
for n in 1 2; do echo $n >> c; git stash -q -m "stash $n"; done`;
const DIRTY = 'echo staged > b; git add b; echo unstaged > c';

async function repository(setUp = DIRTY, folder = '.') {
  const p = await project({ files: IDENTITY });
  shell(p, `${HISTORY}\n${setUp}`);
  const state = () => ({ git: gitStateOf(p, folder), files: treeOf(p.path(folder), '', ['.git']) });
  return { p, state, ...(await open(p, { cwd: p.path(folder) })) };
}

test.each([
  'echo 3 > a; git commit -qam three',
  'git commit -q --amend -m other',
  'git reset -q --hard HEAD~',
  'git checkout -qf side',
  'git checkout -q --detach',
  'git switch -qc feature && git commit -qam three',
  'git branch -D side; git tag -d v1',
  'git branch -m trunk',
  'git stash drop -q stash@{1}',
  'git stash clear',
  'git stash -q',
  'git checkout -q c; git stash pop -q',
  'git add -A; git rm -q --cached a',
  'git reset -q --hard; git merge side',
  'git reset -q --hard; git rebase side',
  'git remote remove origin; git fetch -q ../origin',
])('%s is undone, and redone', async (command) => {
  const { turn, say, state } = await repository();
  const before = state();
  await turn(bash(command));
  const after = state();
  expect(after).not.toEqual(before);
  expect(await say('/undo')).not.toMatch(/left alone|not covered/);
  expect(state()).toEqual(before);
  expect(await say('/redo')).not.toMatch(/left alone/);
  expect(state()).toEqual(after);
});

test('a commit in a linked work tree is undone, and the report names what moved', async () => {
  const { turn, say, state } = await repository('git worktree add -q ../linked side', '../linked');
  const before = state();
  await turn(bash('echo 3 > a'), bash('git commit -qam three'));
  expect(await say('/undo')).toBe(
    'Took back 1 turn: turn 1\nrestored HEAD\nrestored branch side\nrestored the index\nrestored a',
  );
  expect(state()).toEqual(before);
});

test.each([
  ['pushed by the turn', 'git push -q', 'true', 'it has been pushed'],
  ['pushed since', 'true', 'git push -q origin HEAD:other', 'it has been pushed'],
  ['built upon', 'true', 'echo mine > b; git commit -qam mine', 'it has moved since'],
])('a commit that was %s stays with its files, and is named', async (_, agent, user, why) => {
  const { p, turn, say, state } = await repository('');
  await turn(bash('echo 3 > a; touch made'), bash(`git commit -qam three && ${agent}`));
  shell(p, `${user}; rm made`);
  const after = state();
  p.write('made', '');
  expect(await say('/undo')).toMatch(
    new RegExp(`removed made\n.*left alone: branch main \\(${why}\\).*left alone: a `, 's'),
  );
  expect(state()).toEqual(after);
});

test('a branch that was made and pushed stays, and the tree goes back to the one before', async () => {
  const { p, turn, say } = await repository('');
  await turn(bash('git switch -qc feature; echo 3 > a; git commit -qam three; git push -qu origin feature'));
  expect(await say('/undo')).toContain('left alone: branch feature (it has been pushed)');
  expect(shell(p, 'git branch --show-current; git status --short; git log -1 --format=%s feature')).toBe(
    'main\nthree\n',
  );
});

test('commits that a reset to the remote dropped come back', async () => {
  const { turn, say, state } = await repository('git commit -q --allow-empty -m local');
  const before = state();
  await turn(bash('git reset -q --hard origin/main'));
  await say('/undo');
  expect(state()).toEqual(before);
});

test("the user's own staging, branches and stashes since the turn stay", async () => {
  const { p, turn, say } = await repository('');
  await turn(bash('echo 3 > a; git commit -qam three; git stash drop -q'));
  shell(p, 'echo mine > c; git stash -q -m mine; echo mine > b; git add b; git branch mine side');
  await say('/undo');
  expect(
    shell(p, 'git status --short; git log -1 --format=%s; git stash list --format=%gs; git branch --list mine'),
  ).toBe('M  b\ntwo\nOn main: mine\nOn main: stash 2\nOn main: stash 1\n  mine\n');
});

test('a stash stays when the work in it cannot be put back', async () => {
  const { p, turn, say } = await repository();
  await turn(bash('git stash -q -m kept'));
  p.write('c', 'mine');
  expect(await say('/undo')).toContain('left alone: the stash');
  expect(shell(p, 'git show stash@{0}:c')).toBe('unstaged\n');
});

test('while another git holds the index, the undo is not done, and can be run again', async () => {
  const { p, session, turn, say, state } = await repository();
  const before = state();
  await turn(bash('echo 3 > a; git commit -qam three'));
  p.write('.git/index.lock', '');
  expect((await session.prompt('/undo')).error).toContain('could not restore HEAD');
  shell(p, 'rm .git/index.lock');
  await say('/undo');
  expect(state()).toEqual(before);
});

test.each([
  'git stash -q',
  'git stash -qu',
  'git reset -q --hard HEAD~',
  'git checkout -qf side',
  'git commit -qam three',
  'sleep 1; git stash -q; git checkout -q side',
])('from a folder of the repository, %s is undone in all of it', async (command) => {
  const { p, turn, say } = await repository(`mkdir sub; echo 1 > sub/f; echo mine > notes; ${DIRTY}`, 'sub');
  const state = () => ({ git: gitStateOf(p), files: treeOf(p.cwd, '', ['.git']) });
  const before = state();
  await turn(bash(command));
  expect(await say('/undo')).not.toMatch(/left alone|not covered/);
  expect(state()).toEqual(before);
});

test('a file that was changed again after a pushed commit goes back to that commit', async () => {
  const { p, turn, say } = await repository('');
  await turn(bash('echo 3 > a'), bash('git commit -qam three && git push -q'), bash('echo 4 > a'));
  await say('/undo');
  expect([p.read('a'), shell(p, 'git status --short')]).toEqual(['3\n', '']);
});

test('a commit at the end of a slow line is undone', async () => {
  const { turn, say, state } = await repository();
  const before = state();
  await turn(bash('node -e "setTimeout(() => {}, 1000)" && git add -A && git commit -qm three'));
  await say('/undo');
  expect(state()).toEqual(before);
});
