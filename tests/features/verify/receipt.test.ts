import { createSession, runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { BYPASS, project, until } from '../../support/project.ts';
import { readyTerminal } from '../../support/terminal.ts';
import { ANSWER, bash, CHECK, FILES, run, write } from './support.ts';

const QUIET = { verify: { remind: false } };
const WATCHED = { permissionMode: 'bypassPermissions', settings: { ...QUIET, checkpoints: { enabled: true } } };

test('the JSON result has the files and checks, whatever the model claims', async () => {
  const script = [write('a.js'), CHECK, bash('cp a.js b.js; mkdir __pycache__; touch __pycache__/x')];
  expect((await run(script, { ...QUIET, answer: 'All tests pass.' })).receipt).toEqual({
    verdict: 'unchecked',
    files: ['a.js', 'b.js'],
    checks: [{ command: 'sh test.sh', status: 'passed', is_current: false }],
    is_partial: false,
  });
});

test('a repository that the turn made and removed is no change, unlike one that was there', async () => {
  const script = ['git init -q sub; echo 1 > sub/a.js', 'mv sub lib', 'rm -rf lib', 'rm -rf old'].map((line) =>
    bash(line),
  );
  const { receipt } = await run(script, { ...QUIET, files: { ...FILES, 'old/.git/HEAD': 'ref: refs/heads/main\n' } });
  expect(receipt.files).toEqual(['old/.git']);
});

test('a turn that changed nothing has no receipt, nor has any when it is switched off', async () => {
  expect((await run([CHECK])).receipt).toBeUndefined();
  expect(await run([write('a.js')], { verify: { enabled: false } })).toMatchObject({
    receipt: undefined,
    reminders: [],
  });
});

test('a check passes only where its own exit status was seen', async () => {
  const expected = {
    'CI=1 timeout 60 sh test.sh > out.log 2>&1': 'passed',
    'sh test.sh && echo good': 'passed',
    'set -euo pipefail; sh test.sh | tail -1; echo good': 'passed',
    'sh test.sh || { echo bad; exit 1; }; echo good': 'passed',
    "bash -c '(cd . && sh test.sh)'": 'passed',
    'echo 1 > made.js && sh test.sh': 'passed',
    'sh test.sh && echo 2 > made.js': 'unchecked',
    'mv made.js ~/kept && sh test.sh && mv ~/kept made.js': 'unchecked',
    'sh test.sh && sh test_style.sh --fix': 'unchecked',
    'sh test.sh | tail -1': 'passed',
    'sh test.sh || true': 'passed',
    'true || sh test.sh': 'unchecked',
    'sh test.sh; echo $?': 'passed',
    'sh test.sh & wait': 'unchecked',
    '! sh test.sh nothing; true': 'passed',
    'if sh test.sh; then echo good; fi': 'passed',
    'echo "$(sh test.sh)"': 'unchecked',
    'set -e; sh test.sh && echo good; echo end': 'passed',
    'exit 0; sh test.sh': 'unchecked',
    "sh -c 'sh test.sh | cat'": 'unchecked',
    'sh test.sh --help': 'unchecked',
    'echo npm test': 'unchecked',
    '(cd ~ && sh test.sh)': 'unchecked',
  };
  const lines = Object.keys(expected);
  const script = lines.flatMap((line, at) => [write(`f${at}.js`), bash(line), ANSWER]);
  const p = await project({ files: { ...FILES, '~/test.sh': 'true', 'test_style.sh': 'echo >> made.js' }, script });
  const session = await createSession({ ...p.options, ...WATCHED });
  const verdicts = {};
  for (const line of lines) verdicts[line] = (await session.prompt('go')).receipt.verdict;
  await session.close();
  expect(verdicts).toEqual(expected);
});

test.each([
  ['another test file', 'sh test.sh', 'sh test_b.sh', 'unchecked'],
  ['one of its files', 'npm test', 'node --test b.test.js', 'unchecked'],
  ['a run whose status was hidden', 'echo "$(npm test 2>&1)"', 'node --test b.test.js', 'unchecked'],
  ['half of its script', 'npm run test:both', 'node --test b.test.js', 'unchecked'],
  ['both halves', 'npm run test:both', 'node --test a.test.js && node --test b.test.js', 'passed'],
  ['the same without its variables', 'FULL=1 npm test', 'npm test', 'unchecked'],
  ['a program that was not found', 'jest', 'npm test', 'passed'],
  ['the same check', 'npm test', 'npm run test', 'passed'],
  ['the suite that has the file', 'node --test a.test.js', 'npm test', 'passed'],
])('a failure is not mended by a pass of less: after %s', async (_, failing, passing, verdict) => {
  const files = {
    ...FILES,
    'package.json': { scripts: { test: 'node --test', 'test:both': 'node --test a.test.js && node --test b.test.js' } },
    'a.test.js': "require('assert').doesNotMatch(require('fs').readFileSync('a.js', 'utf8'), /bug/)",
    'b.test.js': '',
    'test_b.sh': '',
  };
  const script = [write('a.js', 'bug'), bash(failing), write('a.js'), bash(passing)];
  const { receipt } = await run(script, { ...QUIET, files });
  expect(receipt.verdict).toBe(verdict);
});

test.each([
  ['a.js', 'cd sub && sh test.sh', 'unchecked'],
  ['a.js', 'make -C sub test', 'unchecked'],
  ['a.js', 'cd sub && npm test', 'unchecked'],
  ['a.js', 'npm test -w web', 'unchecked'],
  ['sub/a.js', 'npm test -w web', 'passed'],
  ['a.js', '~/bin/eslint sub/test.sh', 'unchecked'],
  ['sub/a.js', '~/bin/eslint sub', 'passed'],
  ['sub/a.js', 'cd sub && sh test.sh', 'passed'],
  ['a.js', 'cd tests && sh test.sh', 'passed'],
])("a package's check speaks only for its own code: %s, then %s", async (file, command, verdict) => {
  const files = {
    ...FILES,
    'sub/Makefile': 'test:\n\ttrue\n',
    'sub/test.sh': '',
    'tests/test.sh': '',
    'package.json': { ...FILES['package.json'], workspaces: ['sub'] },
    'sub/package.json': { name: 'web', scripts: { test: 'true' } },
  };
  const linter = bash('mkdir ~/bin; ln -s /bin/true ~/bin/eslint');
  const { receipt, reminders } = await run([linter, write(file, 'bug'), bash(command)], { files });
  expect([receipt.verdict, reminders.length]).toEqual([verdict, verdict === 'passed' ? 0 : 1]);
});

test.each([
  [`node -e "fs.writeFileSync('.env', '')"`, 'unchecked'],
  [`node -e "fs.appendFileSync('data/deep/words.txt', 'x')"`, 'unchecked'],
  [`node -e "fs.appendFileSync('node_modules/x/index.js', 'x')"`, 'unchecked'],
  ['rm node_modules/x/index.js', 'unchecked'],
  [`node -e "fs.mkdirSync('node_modules/x/__pycache__')"`, 'passed'],
])('ignored files count as what the tests use: after %s', async (command, verdict) => {
  const files = {
    ...FILES,
    '.gitignore': '.env\ndata\nnode_modules',
    '.env': 'A=1',
    'data/deep/words.txt': '',
    'node_modules/x/index.js': '',
  };
  expect((await run([write('a.js'), CHECK, bash(command)], { ...QUIET, files })).receipt.verdict).toBe(verdict);
});

test("a turn that removed only ignored files has a receipt, and a check's ignored output is in none", async () => {
  const files = {
    ...FILES,
    'test.sh': 'date > report.xml',
    '.gitignore': 'data\ndist\n*.xml',
    'data/a.db': '',
    'dist/a.js': '',
  };
  const { receipt } = await run([bash('rm -r data $(echo dist)'), CHECK], { ...QUIET, files });
  expect(receipt.files).toEqual(['data/a.db', 'dist/a.js']);
});

test('a check in the background has not passed', async () => {
  const { receipt } = await run([write('a.js'), bash('sh test.sh', { run_in_background: true })], QUIET);
  expect(receipt).toMatchObject({ verdict: 'unchecked', checks: [{ status: 'unknown' }] });
});

test("a script's own command is a check, and neither its output nor later prose outdates it", async () => {
  const files = { 'package.json': { scripts: { build: 'cp a.js out.js' } } };
  const { receipt } = await run([write('a.js'), bash('cp a.js out.js'), write('NOTES.md')], { files });
  expect(receipt).toMatchObject({ verdict: 'passed', files: ['NOTES.md', 'a.js', 'out.js'] });
});

test("the user's edit after a check outdates it, and is not listed", async () => {
  const p = await project({ files: FILES, script: [write('a.js'), CHECK, ANSWER] });
  const user = { name: 'user', load: () => ({ beforeStop: () => p.write('mine.js', 'x') }) };
  const { receipt } = await runAgent('go', { ...p.options, ...WATCHED, extensions: [user] });
  expect(receipt).toMatchObject({ verdict: 'unchecked', files: ['a.js'] });
});

test('without checkpoints, the receipt says what is not known', async () => {
  const args = [BYPASS, '--no-session-persistence'];
  expect((await run([write('a.js'), CHECK], { args })).receipt).toMatchObject({ verdict: 'passed', is_partial: false });
  const { receipt } = await run([write('a.js'), CHECK, bash('cp a.js b.js')], { args });
  expect(receipt).toMatchObject({ verdict: 'unchecked', files: ['a.js'], is_partial: true });
});

test("a prompt's receipt covers all its turns, and its children's work", async () => {
  const p = await project({ files: FILES, script: [write('a.js'), ANSWER, write('b.js'), ANSWER, CHECK, ANSWER] });
  const more = {
    name: 'more',
    wakeOn: ['sessionStart'],
    load(context) {
      if (context.depth > 0) return;
      context.enqueueTurn('a batch', async () => void (await context.spawn({ prompt: 'write b' })));
      context.enqueueTurn('check it');
    },
  };
  const { receipt } = await runAgent('go', { ...p.options, ...WATCHED, extensions: [more] });
  expect(receipt).toMatchObject({ verdict: 'passed', files: ['a.js', 'b.js'] });
});

test.each([
  [[], ['a.js']],
  [['/undo'], undefined],
])('after a crash and %j, the next receipt has what still stands', async (commands, files) => {
  const p = await project({ files: FILES, script: [write('a.js'), bash('touch ~/waiting; sleep 5'), ANSWER, ANSWER] });
  const { child, ended } = p.start(['-p', 'go', BYPASS]);
  await until(() => p.exists('~/waiting'));
  child.kill('SIGKILL');
  await ended;
  for (const command of commands) await p.run(['-c', '-p', command]);
  const { stdout } = await p.run(['-c', '-p', 'go on', '--output-format', 'json', BYPASS]);
  expect(JSON.parse(stdout).receipt?.files).toEqual(files);
});

test('-p tells of a thousand files in two lines on standard error', async () => {
  const p = await project({ script: [bash('seq -f f%04g.js 1000 | xargs touch'), ANSWER] });
  const { stdout, stderr } = await p.run(['-p', 'go', BYPASS]);
  expect(stdout).toBe(`${ANSWER}\n`);
  expect(stderr).toMatch(/\nChanged 1000 files: f0001\.js, .{0,70} and 993 more\n! No check was run\n$/);
});

test('the terminal draws the receipt, and again on resume', async () => {
  const p = await project({ files: FILES, script: [write('a.js'), CHECK, ANSWER] });
  const receipt = /Changed 1 file: a\.js\s+✓ sh test\.sh passed on the final state/;
  const live = await readyTerminal(p, ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'], { cols: 60 });
  live.say('go');
  await live.sees(receipt);
  live.say('/exit');
  await live.exited;
  await (await readyTerminal(p, ['-c'])).sees(receipt);
});

test("an earlier turn's failure stands against a pass of less, until it is mended or undone", async () => {
  const turns = [
    [write('a.js', 'bug'), CHECK],
    [write('b.js'), bash('sh test_b.sh')],
    [write('a.js'), CHECK],
    [write('c.js'), bash('sh test_b.sh')],
    [write('a.js', 'bug'), CHECK],
    '/undo',
    [write('d.js'), bash('sh test_b.sh')],
  ];
  const script = turns.flatMap((turn) => (turn === '/undo' ? [] : [...turn, ANSWER]));
  const p = await project({ files: { ...FILES, 'test_b.sh': '' }, script });
  const session = await createSession({ ...p.options, ...WATCHED });
  const verdicts = [];
  for (const turn of turns) verdicts.push((await session.prompt(turn === '/undo' ? turn : 'go')).receipt?.verdict);
  await session.close();
  expect(verdicts).toEqual(['failed', 'unchecked', 'passed', 'passed', 'failed', undefined, 'passed']);
});
