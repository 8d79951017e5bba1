import { createSession } from 'harness-code';
import { expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { project } from '../../support/project.ts';
import { ANSWER, bash, CHECK, FILES, run, write } from './support.ts';

const SCRIPTS = {
  'package.json': { scripts: { test: 'sh test.sh', lint: 'oxlint .', build: './no-such-step' } },
  'test_bad.sh': 'echo bad; exit 3',
  // It takes a broken pipe for success, as some linters do.
  'test_long.sh': 'seq 1000000 || exit 0; exit 1',
  'test_noisy.sh': 'echo "python: No module named pytest"; echo "1 failed"; exit 1',
};

/** For each line, run in a turn of its own, how its checks came out and what the model was told. */
async function outcomes(lines) {
  const script = lines.flatMap((line, at) => [write(`f${at}.js`), bash(line), ANSWER]);
  const p = await project({ files: { ...FILES, ...SCRIPTS }, script });
  const settings = { verify: { remind: false }, checkpoints: { enabled: true } };
  const found = {};
  for (const line of lines) {
    const session = await createSession({ ...p.options, permissionMode: 'bypassPermissions', settings });
    const { checks } = (await session.prompt('go')).receipt;
    found[line] = { statuses: checks.map(({ status }) => status).join(' '), told: p.results().at(-1) };
    await session.close();
  }
  return found;
}

test('each check in a line counts by its own status, and one that is not installed is unavailable', async (t) => {
  need('python3', t);
  const expected = {
    'sh test.sh 2>&1 | tail -1': 'passed',
    'sh test_bad.sh | grep -v x | tail -1': 'failed',
    'sh test_bad.sh; sh test.sh': 'failed passed',
    'sh test_bad.sh && sh test.sh': 'failed',
    'sh test.sh && false': 'passed',
    '(sh test_bad.sh; true) | cat': 'failed',
    'sh test_long.sh | head -1': 'unknown',
    'set -o pipefail; sh test_long.sh | cat | head -1': 'unknown',
    'sh test.sh && golangci-lint run': 'passed unavailable',
    "sh -c 'sh test.sh && golangci-lint run'": 'unknown unavailable',
    'python3 -m pyright | tail -1': 'unavailable',
    'npm run lint': 'unavailable',
    'npm run build': 'failed',
    'sh test_noisy.sh': 'failed',
  };
  const found = await outcomes(Object.keys(expected));
  expect(Object.fromEntries(Object.keys(found).map((line) => [line, found[line].statuses]))).toEqual(expected);
});

test('a line that is watched prints and returns what bash would have it', async () => {
  const lines = [
    'sh test_bad.sh | tail -1',
    'sh test_bad.sh | cat; echo $PIPESTATUS $?',
    'set -e; sh test_bad.sh; echo on',
    'set -o pipefail; sh test_bad.sh | cat # note',
  ];
  expect(Object.values(await outcomes(lines)).map(({ told }) => told)).toEqual([
    'bad',
    'bad\n3 0',
    'bad\n[Exit code 3]',
    'bad\n[Exit code 3]',
  ]);
});

test('a correct fix gets one answer and no failure, though a linter is missing', async () => {
  const script = [write('a.js', 'bug'), CHECK, write('a.js'), bash('sh test.sh | tail -5; golangci-lint run')];
  const { reminders, receipt } = await run(script);
  expect([reminders, receipt.verdict]).toEqual([[], 'passed']);
});

test('a check that is not installed is not asked for', async () => {
  const files = { 'package.json': { scripts: { lint: 'oxlint .' } } };
  const { reminders, receipt } = await run([write('a.js'), bash('npm run lint')], { files });
  expect([reminders, receipt.verdict]).toEqual([[], 'unchecked']);
});

test.each([
  ['I fixed the parser, but one test still fails: it needs a database.', [CHECK], 0],
  ['I fixed the failing test.', [CHECK], 1],
  ['I could not run the tests here.', [], 0],
  ['The old code did not check its input.', [], 1],
])('a reminder does not ask for what the answer says: %s', async (answer, checks, count) => {
  expect((await run([write('a.js', 'bug'), ...checks], { answer })).reminders).toHaveLength(count);
});

test.each([
  ['cd sub && FULL=1 sh test.sh', '`FULL=1 sh test.sh` failed'],
  ['(cd sub && FULL=1 sh test.sh)', '`cd sub && FULL=1 sh test.sh` failed'],
  ["sh -c 'cd sub && sh test.sh && sh test.sh b'", '`cd sub && sh test.sh && sh test.sh b` failed'],
  ['cd sub', 'run `cd .. && npm test`'],
])('a reminder spells a command for the folder that the shell is in: %s', async (line, text) => {
  const { reminders } = await run([write('a.js'), bash(line)], { files: { ...FILES, 'sub/test.sh': 'exit 1' } });
  expect(reminders).toEqual([expect.stringContaining(text)]);
});
