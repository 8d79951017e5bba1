// What runs unasked can be undone, and what can't be undone asks first.
import { statSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { needSandbox } from '../../host/sandbox/support.ts';
import { project, until } from '../../support/project.ts';
import { bash, COMMIT, needsGit, open, patch, read, shell, treeOf } from './helpers.ts';

needsGit();
beforeEach((context) => needSandbox(context));

const MB = 1024 * 1024;
const LARGE = Buffer.alloc(11 * MB, 'large');
const SMALL_STORE = { checkpoints: { maxStoreMB: 4 } };

/** A session in `acceptEdits` whose user gives `answer` to every question, and the questions' reasons. */
async function accepting(files, { settings, answer = false, setUp = '' } = {}) {
  const p = await project({ files: { '.gitignore': 'data\n.env\nnode_modules\n', a: 'A', ...files } });
  shell(p, `git init -q; git add .gitignore a; ${COMMIT}; ${setUp}`);
  const asked = [];
  const approve = ({ reason }) => asked.push(reason) && answer;
  return { p, asked, ...(await open(p, { permissionMode: 'acceptEdits', approve, settings })) };
}

test.each([
  ['rm -rf data/', { 'data/big': LARGE }],
  ['rm -rf data/', Object.fromEntries(Array.from({ length: 1200 }, (_, n) => [`data/${n % 7}/${n}`, `${n}`]))],
  ['find data -delete', { 'data/deep/a': 'A', 'data/big': LARGE }],
  ['rm big', { big: LARGE }],
  ['for f in *.txt; do echo more >> "$f"; done', { 'x.txt': 'X', 'y.txt': 'Y' }],
  ['for n in 1 2 3; do echo > out-$n.txt; done', {}],
  [
    'npm run gen',
    { 'package.json': { scripts: { gen: 'node gen.js' } }, 'gen.js': "require('fs').writeFileSync('a', '')" },
  ],
  ['rm -- -f.txt', { '-f.txt': 'F' }],
  ['ln -s d l; rm l/deep/k', { 'd/deep/k': 'K' }],
  ['sh clean.sh', { 'clean.sh': 'rm -r build', '.gitignore': 'build', 'package.json': {}, 'build/release.sh': 'mine' }],
  ['sh reset.sh', { 'reset.sh': ': > .env', '.env': 'KEY=1\n' }],
  ['sh reset.sh', { 'reset.sh': 'printf x | dd of=data/big conv=notrunc', 'data/big': LARGE }],
])('%s runs unasked, and is undone (%#)', async (command, files) => {
  const { p, asked, turn, say } = await accepting(files, { settings: { verify: { remind: false } } });
  const tree = treeOf(p.cwd);
  await turn(bash(command));
  expect(treeOf(p.cwd)).not.toEqual(tree);
  expect(await say('/undo')).not.toMatch(/left alone|not covered/);
  expect([asked, treeOf(p.cwd)]).toEqual([[], tree]);
});

test('a large file goes back and forth through several turns', async () => {
  const { p, turn, say } = await accepting({ big: LARGE });
  await turn(bash('echo 1 >> big'), bash('sh -c "echo 2 >> big"; true'));
  await turn(bash('mv big moved'));
  const sizes = [];
  for (const command of ['/undo', '/undo', '/redo']) {
    await say(command);
    sizes.push(statSync(p.path('big')).size - LARGE.length);
  }
  expect(sizes).toEqual([4, 0, 4]);
});

test('what an install makes again is neither stored nor asked about', async () => {
  const { p, asked, turn, say } = await accepting({ 'node_modules/big': LARGE }, { settings: SMALL_STORE });
  await turn(bash('node -e "fs.rmSync(\'node_modules\', { recursive: true })"'));
  expect([asked, p.exists('node_modules')]).toEqual([[], false]);
  expect(await say('/undo')).toContain('not covered: node_modules (a build or an install makes it again)');
});

const NESTED = `git init -q data/x/y/lib; cd data/x/y/lib; touch a; git add a; ${COMMIT}`;
const CROWD = 'mkdir data; cd data; seq 20001 | xargs touch';

test.each([
  ['a repository inside it', { setUp: NESTED }, 'data/x/y/lib/.git', 'data/x/y/lib/.git/HEAD'],
  [
    'a file that is too large',
    { setUp: 'mkdir data; truncate -s 2M data/big', settings: SMALL_STORE },
    'data/big',
    'data/big',
  ],
  ['too many files', { setUp: CROWD }, 'data', 'data/1'],
])('removing a folder with %s asks, and a script cannot', async (_, options, gap, kept) => {
  const { p, asked, turn } = await accepting({ 'reset.sh': 'rm -rf data' }, options);
  await turn(bash('rm -rf data'), bash('find data -delete'), bash('sh reset.sh'), bash('find . -name "*.pyc" -delete'));
  expect(asked).toEqual(Array(2).fill(expect.stringContaining(`/undo could not bring back ${gap} (`)));
  expect(p.results()[2]).toContain(`${gap} can't be changed or moved, since /undo could not bring it back`);
  expect(p.exists(kept)).toBe(true);
});

test('once that is approved it is removed, from inside the sandbox', async () => {
  const { p, turn } = await accepting({}, { setUp: NESTED, answer: true });
  await turn(bash('rm -rf data'));
  expect([p.exists('data'), p.events().find(({ type }) => type === 'call').decision.confined]).toEqual([false, true]);
});

test('so is a move of its folder', async () => {
  const { p, asked, turn } = await accepting({}, { setUp: NESTED, answer: true });
  await turn(bash('mv data moved'));
  expect([asked.length, p.exists('moved/x/y/lib/.git')]).toEqual([1, true]);
});

test('removing a file whose name is not UTF-8 asks, and so does a script that could', async () => {
  const { p, asked, turn } = await accepting({ 'data/a': '', 'reset.sh': 'rm -rf data' });
  writeFileSync(Buffer.concat([Buffer.from(p.path('data/caf')), Buffer.from([0xe9])]), '');
  await turn(bash('rm -rf data'), bash('sh reset.sh'));
  expect(asked).toEqual(Array(2).fill(expect.stringContaining('its name is not UTF-8')));
});

const WORK = {
  Makefile: 'build:',
  'build/mine.sh': '',
  'data/a': 'A',
  'notes.txt': 'N',
  'node_modules/x': '',
  'test.sh': '',
  'reset.sh': 'rm notes.txt',
};
const REMOVALS = [
  'rm -rf data',
  'rm notes.txt',
  'rm -rf build',
  'find data -type f -delete',
  'ls | xargs rm -r',
  'truncate -s0 notes.txt',
];
const HARMLESS = ['sh test.sh', 'mkdir new', 'rm -rf node_modules', 'rm a'];

test.each([
  ['switched off', { settings: { checkpoints: { enabled: false } } }, []],
  [
    'too small for the project',
    { settings: SMALL_STORE, setUp: 'truncate -s 600K x y' },
    ['sh reset.sh', 'cp a notes.txt'],
  ],
  [
    'unable to write',
    { setUp: 'mkdir ~/.harness-code; touch ~/.harness-code/checkpoints' },
    ['sh reset.sh', 'echo > notes.txt'],
  ],
])('with checkpoints %s, destructive work asks and the rest does not', async (_, options, more) => {
  const { p, asked, turn } = await accepting(WORK, options);
  await turn(...[...REMOVALS, ...more].map((command) => bash(command)));
  expect(asked).toEqual([...REMOVALS, ...more].map(() => expect.stringContaining('/undo could not')));
  expect([p.read('data/a'), p.read('notes.txt')]).toEqual(['A', 'N']);
  asked.length = 0;
  await turn(...HARMLESS.map((command) => bash(command)));
  expect(asked).toEqual([]);
});

test('when no checkpoint can be written, a tool that removes a file asks too', async () => {
  const { p, asked, turn } = await accepting(WORK, {
    setUp: 'mkdir ~/.harness-code; touch ~/.harness-code/checkpoints',
  });
  await turn(read('notes.txt'), patch('*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch'));
  expect([asked, p.exists('notes.txt')]).toEqual([[expect.stringContaining('no checkpoint could be taken')], true]);
});

test('a job that removes files is undone too, though it ends between calls', async () => {
  const { p, turn, say } = await accepting({ 'data/a': 'A' });
  await turn(bash('until [ -e go ]; do sleep 0.01; done; rm -r data', { run_in_background: true }));
  p.write('go', '');
  await expect.poll(() => p.exists('data'), { timeout: 20_000 }).toBe(false);
  expect(await say('/undo')).toBe('Took back 1 turn: turn 1\nrestored data/a');
});

test.each([
  [
    'after a job has started',
    NESTED,
    [bash('tail -f a > out.log', { run_in_background: true }), bash('sh a.sh')],
    'data',
  ],
  ['inside a Python environment', NESTED.replaceAll('data/x/y', '.venv/src'), [], '.venv'],
])('removing a repository %s asks', async (_, setUp, steps, folder) => {
  const files = { 'a.sh': '', '.gitignore': 'data\n.venv', '.venv/pyvenv.cfg': '' };
  const { asked, turn } = await accepting(files, { setUp });
  await turn(...steps, bash(`rm -rf ${folder}`));
  expect(asked).toEqual([expect.stringContaining("/.git (a repository's history)")]);
});

test("a repository that the user makes during a command is not the turn's own to remove", async () => {
  const { p, asked, turn } = await accepting({ 'slow.sh': 'touch w; until [ -e go ]; do sleep 0.02; done; sleep 1' });
  const running = turn(bash('sh slow.sh'), bash('git init -q own'), bash('rm -rf data'));
  await until(() => p.exists('w'));
  shell(p, `(${NESTED}); touch go`);
  await running;
  expect([asked.at(-1), p.exists('data/x/y/lib/.git')]).toEqual([expect.stringContaining('data/x/y/lib/.git'), true]);
});

test('a question about leaving the sandbox names what the command could then destroy for good', async () => {
  const { asked, turn } = await accepting({ 'reset.sh': 'rm -rf data' }, { setUp: NESTED });
  await turn(bash('(git push; sh reset.sh)'), bash('git push'));
  expect(asked.map((reason) => reason.includes('could not bring back data/x/y/lib/.git'))).toEqual([true, false]);
});

test('a file that has outgrown the store can still be put back', async () => {
  const { p, turn, say } = await accepting({ 'wip.txt': 'only copy' }, { settings: SMALL_STORE });
  await turn(bash('seq 400000 > wip.txt'));
  expect(await say('/undo')).toContain('left alone: wip.txt');
  await say('/undo rest');
  expect(p.read('wip.txt')).toBe('only copy');
});

test('with checkpoints off, uncommitted work in a repository further in asks too', async () => {
  const setUp = `git init -q lib; cd lib; touch kept changed; git add .; ${COMMIT}; echo wip > changed`;
  const { p, asked, turn } = await accepting({}, { setUp, settings: { checkpoints: { enabled: false } } });
  await turn(bash('rm lib/changed'), bash('rm lib/kept'));
  expect([asked.length, p.exists('lib/changed'), p.exists('lib/kept')]).toEqual([1, true, false]);
});
