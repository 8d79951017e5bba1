// Repositories and ignore rules.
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
])('a command that %s is undone exactly', async (_, command) => {
  const { p, turn, say } = await begin(IGNORING);
  const tree = treeOf(p.cwd);
  await turn(bash(command));
  expect(await say('/undo')).not.toMatch(/left alone|not covered/);
  expect(treeOf(p.cwd)).toEqual(tree);
});

test('a file that is rewritten as it stops being ignored is not taken for a new one', async () => {
  const { p, turn, say } = await begin(IGNORING);
  await turn(bash('rm .gitignore; for f in $(echo .env build/out); do cp $f t; mv t $f; done'));
  expect(await say('/undo')).toMatch(/not covered: \.env \(git ignores it\)\nnot covered: build\/out/);
  expect([p.read('.env'), p.read('build/out')]).toEqual(['SECRET=1\n', 'built']);
});

test('what was moved in from an ignored folder or from outside is not destroyed', async () => {
  const { p, turn, say } = await begin({ ...IGNORING, '~/only-copy': 'precious' });
  await age();
  await turn(bash('mv $(echo build) kept; mv ~/only-copy a'));
  expect(await say('/undo')).toContain('not covered: a (it was ignored, or outside the project)');
  expect([p.read('kept/out'), p.read('a')]).toEqual(['built', 'precious']);
});

test('ignored files that a command changed or removed without naming them are listed', async () => {
  const { turn, say } = await begin(IGNORING);
  await age();
  await turn(bash('touch $(echo .env); rm -r $(echo build)'));
  expect((await say('/undo')).split('\n').slice(1).sort()).toEqual([
    'not covered: .env (git ignores it)',
    'not covered: build (git ignores it)',
  ]);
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

test.each([
  ['keeps to the rules above it', '*.log', 'restored a\nnot covered: x.log (git ignores it)'],
  ['is covered although the repository ignores it', '*', 'restored a\nrestored x.log'],
])('a subfolder of a repository %s', async (_, rule, report) => {
  const p = await project({ files: { '.gitignore': rule, 'in/sub/a': 'A', 'in/sub/x.log': 'X' } });
  shell(p, 'git init -q');
  const { turn, say } = await open(p, { cwd: p.path('in/sub') });
  await turn(bash('rm a $(echo x.log)'));
  expect(await say('/undo')).toBe(`Took back 1 turn: turn 1\n${report}`);
});

test('a nested repository is covered by its own rules, and the loss of its .git is named', async () => {
  const { p, turn, say } = await begin({ '.gitignore': '*.txt', 'lib/a.txt': 'A' });
  shell(p, 'git init -q lib');
  await turn(bash('rm -rf lib'));
  expect(await say('/undo')).toMatch(/\nrestored lib\/a.txt\nnot covered: lib\/.git /);
});

test('a new file that may hold all that is left of an ignored one stays', async () => {
  const { p, turn, say } = await begin({ '.gitignore': '*.log', 'app.log': 'precious', a: 'A' });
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
