import { execFile, spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { createSession } from 'harness-code';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { BYPASS, call, MAIN, project, ROOT, until } from '../support/project.ts';
import { expectToExtend } from './wire.ts';

const answers = (p) => p.model.requests.at(-1).turns.flatMap(({ role, text }) => (role === 'assistant' ? text : []));
const besideLog = (p) => readdirSync(dirname(p.logs()[0]));
const HANG = { text: 'x', breakAfter: 1, by: 'hang' };
/** More than `runCramped` lets a file hold. */
const LONG = 'word '.repeat(16_000);

function runUnder(p, [program, ...wrapper], args) {
  return new Promise((resolve) => {
    const options = { cwd: p.cwd, env: { ...p.cleanEnv, ...p.modelEnv } };
    execFile(program, [...wrapper, process.execPath, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ).stdin.end();
  });
}

/** No file may grow past 32 KiB, or 64 where the shell's blocks are larger. A write stops part way, as on a full disk. */
const runCramped = (p, args) => runUnder(p, ['sh', '-c', 'ulimit -f 64; exec "$@"', 'sh'], args);

const cannotWrite = (cause) => ({
  status: 1,
  stderr: expect.stringMatching(new RegExp(`^harness: Cannot write the session to \\S+\\.jsonl: ${cause}\\..*\n$`)),
});

test('a reply that does not fit is not acted on, and the session resumes whole', async () => {
  const tooLong = { text: LONG, ...call('Write', { file_path: 'never', content: '' }) };
  const p = await project({ script: ['first', tooLong, 'third'] });
  await p.run(['-p', 'one']);
  const before = p.read(p.logs()[0]);

  expect(await runCramped(p, [MAIN, '-p', 'two', '-c', BYPASS])).toMatchObject(cannotWrite('the file is too large'));
  expect([p.read(p.logs()[0]).startsWith(before), p.exists('never')]).toEqual([true, false]);
  expect(await p.run(['-p', 'three', '-c'])).toMatchObject({ status: 0, stderr: '' });
  expectToExtend(p.model.requests[2], p.model.requests[1]);
});

test.each([
  ['a new session', [LONG]],
  ['a fork', ['two', '-c', '--fork-session']],
])('%s that does not fit leaves no stump for --continue to take', async (_name, args) => {
  const p = await project({ script: [LONG, 'second'] });
  await p.run(['-p', 'one']);
  const before = besideLog(p);
  expect(await runCramped(p, [MAIN, '-p', ...args])).toMatchObject(cannotWrite('the file is too large'));
  expect(besideLog(p)).toEqual(before);
  await p.run(['-p', 'three', '-c']);
  expect(answers(p)).toEqual([LONG]);
});

test('a session whose first write failed is stored whole by its next', async () => {
  const p = await project({ script: ['first', 'second'] });
  const options = { ...p.options, persist: true, permissionMode: 'plan' };
  p.write(
    'main.mjs',
    `import { createSession } from 'harness-code';
    const session = await createSession(${JSON.stringify(options)});
    for (const prompt of [${JSON.stringify(LONG)}, 'one']) console.log((await session.prompt(prompt)).reason);
    await session.close();`,
  );
  mkdirSync(p.path('node_modules'));
  symlinkSync(ROOT, p.path('node_modules/harness-code'));
  expect((await runCramped(p, ['main.mjs'])).stdout).toBe('error\ndone\n');

  expect(await p.run(['-p', 'two', '-c'])).toMatchObject({ status: 0, stderr: '' });
  expectToExtend(p.model.requests[1], p.model.requests[0]);
  expect(p.events().filter(({ type }) => type === 'session' || type === 'epoch')).toHaveLength(2);
});

test('a resume on a full disk says so, and leaves all as it was', async (context) => {
  const unshare = [need('unshare', context), '--map-root-user', '--mount'];
  const p = await project({ script: ['first'] });
  if (spawnSync(unshare[0], [...unshare.slice(1), 'mount', '-t', 'tmpfs', 'disk', p.cwd]).status !== 0)
    context.skip('This machine lets no user mount a tmpfs.');
  await p.run(['-p', 'one']);
  // In a mount namespace of its own, the state folder is a small disk with no room left.
  const onFullDisk = `cp -a ~/.harness-code ~/before && mount -t tmpfs -o size=1m disk ~/.harness-code || exit 99
    cp -a ~/before/. ~/.harness-code; cat /dev/zero > ~/.harness-code/filler 2> /dev/null
    "$@"; status=$?; diff -r ~/before/projects ~/.harness-code/projects; exit $status`;
  expect(await runUnder(p, [...unshare, 'sh', '-c', onFullDisk, 'sh'], [MAIN, '-p', 'two', '-c'])).toEqual({
    ...cannotWrite('the disk is full'),
    stdout: '',
  });
});

test('a line torn inside a character does not garble the others', async () => {
  const p = await project({ script: ['你好, café', 'ok'] });
  await p.run(['-p', 'one']);
  appendFileSync(p.logs()[0], Buffer.from('{"seq":99,"type":"record","data":"好').subarray(0, -1));
  await p.run(['-p', 'two', '-c']);
  expect(answers(p)).toEqual(['你好, café']);
});

test('a damaged first line costs no history', async () => {
  const p = await project({ script: ['first', 'second'] });
  await p.run(['-p', 'one']);
  const [log] = p.logs();
  p.write(log, `\0\0\0\0${p.read(log).slice(4)}`);
  expect((await p.run(['-p', 'two', '-c'])).stderr).toContain('1 damaged line');
  expectToExtend(p.model.requests[1], p.model.requests[0]);
});

test("of several processes that find a dead owner's lock, one gets the session", async () => {
  const p = await project({ script: Array(5).fill(HANG) });
  const owner = p.start(['-p', 'one']);
  await until(() => p.model.requests.length === 1);
  owner.child.kill('SIGKILL');
  await owner.ended;

  const rivals = Array.from({ length: 4 }, () => p.start(['-p', 'two', '-c']).child);
  const refused = () => rivals.filter(({ exitCode }) => exitCode === 2).length;
  await until(() => refused() + p.model.requests.length === 5);
  expect(refused()).toBe(3);
});

test.for([
  ['is empty, as after a power cut', ''],
  ['names an id that another process now has', `${process.pid} 1`],
])('a lock that %s is taken over, and is gone afterwards', async ([_name, owner]) => {
  const p = await project({ script: ['first', 'second'] });
  await p.run(['-p', 'one']);
  const [log] = p.logs();
  p.write(`${log}.lock`, owner);
  expect((await p.run(['-p', 'two', '-c'])).status).toBe(0);
  expect(besideLog(p)).toEqual([basename(log)]);
});

test('a reply adds no more lines to the log for coming in a thousand pieces', async () => {
  const text = 'word '.repeat(1000);
  const p = await project({ script: [5000, 5].map((pieceLength) => ({ text, pieceLength })) });
  await p.run(['-p', 'whole']);
  await p.run(['-p', 'in pieces']);
  const [one, other] = p.logs().map((log) => p.events(log).map(({ type }) => type));
  expect(one).toContain('assistant');
  expect(other).toEqual(one);
});

test('a session from years ago outlasts later ones, and goes on', async () => {
  const p = await project({ script: ['old', 'new', 'again'], files: { '~/now': '2020-01-01' } });
  const env = { NODE_OPTIONS: `--require "${ROOT}/tests/support/clock.cjs"`, CLOCK_FILE: p.path('~/now') };
  await p.run(['-p', 'then'], { env });
  const [log] = p.logs();
  utimesSync(log, new Date('2020-01-01'), new Date('2020-01-01'));
  await p.run(['-p', 'now']);
  await p.run(['sessions']);
  await p.run(['-p', 'go on', '--resume', basename(log, '.jsonl')]);
  expect(answers(p)).toEqual(['old']);
});

test('a session with no prompt leaves no file', async () => {
  const p = await project();
  const session = await createSession({ ...p.options, persist: true, effort: 'high' });
  for (const command of ['/plan', '/title Nothing yet', '/cost']) await session.prompt(command);
  await session.close();
  expect(p.exists('~/.harness-code/projects')).toBe(false);
});
