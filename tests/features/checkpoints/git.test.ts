// Ignore rules, and the repositories that a project lies in or holds.
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { age, bash, begin, COMMIT, needsGit, open, read, shell, treeOf, write } from './helpers.ts';

needsGit();

const IGNORING = { '.gitignore': '.env\nbuild/\n', '.env': 'SECRET=1\n', 'build/out': 'built', a: 'A' };

test.each([
  ['deletes .gitignore', 'rm .gitignore'],
  ['ignores more', 'echo a >> .gitignore; echo changed > a'],
  ['renames an ignored file', 'mv .env visible'],
  ['renames an ignored file over another', 'mv .env a'],
  ['removes ignored files without naming them', 'rm -r $(echo .env build)'],
  [
    'rewrites files as they stop being ignored',
    'rm .gitignore; for f in $(echo .env build/out); do echo x > t; mv t $f; done',
  ],
  ['packs an ignored file', 'gzip .env'],
])('a command that %s is undone exactly', async (_, command) => {
  const { p, turn, say } = await begin(IGNORING);
  const tree = treeOf(p.cwd);
  await turn(bash(command));
  expect(await say('/undo')).not.toMatch(/left alone|not covered/);
  expect(treeOf(p.cwd)).toEqual(tree);
});

test('what was moved in from installed packages or from outside is not destroyed', async () => {
  const { p, turn, say } = await begin({
    '.gitignore': 'node_modules',
    'node_modules/x/y': 'Y',
    a: 'A',
    '~/only-copy': 'precious',
  });
  await age();
  await turn(bash('mv $(echo node_modules/x) kept; mv ~/only-copy a'));
  expect(await say('/undo')).toMatch(/left alone: a .*\nnot covered: kept \(it was moved in from where there is no/);
  expect([p.read('kept/y'), p.read('a')]).toEqual(['Y', 'precious']);
  await say('/undo rest');
  expect(p.read('a')).toBe('A');
});

test('ignored files that tools wrote are covered, also against later commands in another run', async () => {
  const p = await project({ files: IGNORING });
  const tree = treeOf(p.cwd);
  const first = await open(p);
  await first.turn(read('.env'), write('.env', 'new'), write('build/deep/x', 'X'), bash('echo 1 > build/out'));
  await first.session.close();
  const { turn, say } = await open(p, { resume: true });
  await turn(bash('rm .env; touch build/deep/x'), bash('cp a .env'));
  await say('/undo 2');
  expect(treeOf(p.cwd)).toEqual(tree);
});

test.each([
  ['a repository', 'true', '.'],
  ['a linked work tree', 'git worktree add -q ../linked', '../linked'],
])('in %s, tracked files are covered although .gitignore matches them', async (_, setUp, folder) => {
  const p = await project({ files: IGNORING });
  shell(p, `git init -q; git add -f .; ${COMMIT}; ${setUp}`);
  const { turn, say } = await open(p, { cwd: p.path(folder) });
  await turn(bash('rm .env build/out'));
  expect(await say('/undo')).toBe('Took back 1 turn: turn 1\nrestored .env\nrestored build/out');
});

test("the user's repository is not touched, its config runs nothing, and its attributes alter no bytes", async () => {
  const many = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`${n}.txt`, `$Id$ ${n}\r\nmixed\n`]));
  const p = await project({ files: many });
  shell(p, `git init -q; git add .; ${COMMIT}`);
  p.write('.gitattributes', '* text eol=lf ident filter=spy\n');
  p.write('~/.gitconfig', '[core]\n\tautocrlf = true\n');
  for (const key of ['core.fsmonitor', 'filter.spy.clean', 'filter.spy.smudge'])
    shell(p, `git config ${key} 'touch ${p.path('~/ran')}'`);
  const tree = treeOf(p.cwd);
  const { turn, say } = await open(p);
  await turn(bash('rm *.txt'));
  await say('/undo');
  expect(treeOf(p.cwd)).toEqual(tree);
  expect(p.exists('~/ran')).toBe(false);
});

test('uncommitted work that a git command wiped comes back', async () => {
  const { p, turn, say } = await begin({ a: 'A' });
  shell(p, `git init -q; git add .; ${COMMIT}; printf edited > a; printf draft > b`);
  await turn(bash('git reset -q --hard; git clean -qfd'));
  expect([p.read('a'), p.exists('b')]).toEqual(['A', false]);
  await say('/undo');
  expect([p.read('a'), p.read('b')]).toEqual(['edited', 'draft']);
});

test.each(['*.log', '*'])('a subfolder of a repository that ignores %s is covered', async (rule) => {
  const p = await project({ files: { '.gitignore': rule, 'in/sub/a': 'A', 'in/sub/x.log': 'X' } });
  shell(p, 'git init -q');
  const { turn, say } = await open(p, { cwd: p.path('in/sub') });
  await turn(bash('rm a $(echo x.log)'));
  expect(await say('/undo')).toBe('Took back 1 turn: turn 1\nrestored a\nrestored x.log');
});

test('a nested repository is covered by its own rules, and the loss of its .git is named', async () => {
  const { p, turn, say } = await begin({ '.gitignore': '*.txt', 'lib/a.txt': 'A' });
  shell(p, 'git init -q lib');
  await turn(bash('rm -rf lib'));
  expect(await say('/undo')).toMatch(/\nrestored lib\/a.txt\nnot covered: lib\/.git /);
});

test('a new file that may hold all that is left of one that was too large stays', async () => {
  const files = { 'app.log': 'x'.repeat(2 ** 21), a: 'A' };
  const { p, turn, say } = await begin(files, { settings: { checkpoints: { maxFileMB: 1 } } });
  await turn(bash('gzip app.log; echo 1 > a'));
  expect(await say('/undo')).toContain('not covered: app.log.gz (it may hold what was removed with it)');
  expect([p.exists('app.log.gz'), p.read('a')]).toEqual([true, 'A']);
});

test.each(['rm .env', 'sed -i s/1/2/ .env', 'rm data/x.db', 'rm -rf data', 'mv .env data/', 'node -p 3 > .env'])(
  '%s is undone, though git ignores what it names',
  async (command) => {
    const { p, turn, say } = await begin({
      '.gitignore': '.env\ndata',
      '.env': 'A=1',
      'data/x.db': 'X',
      'data/in/y': 'Y',
    });
    const tree = treeOf(p.cwd);
    await turn(bash(command));
    expect(treeOf(p.cwd)).not.toEqual(tree);
    await say('/undo');
    expect(treeOf(p.cwd)).toMatchObject(tree);
  },
);
