import { randomInt } from 'node:crypto';
import { beforeEach, expect, test } from 'vitest';
import { call, until } from '../../support/project.ts';
import {
  ACCEPT,
  awaitJob,
  bash,
  job,
  needSandbox,
  processesWith,
  scratchFolder,
  scratchProject,
  standIn,
  take,
  takeAsking,
  unseen,
  waitFor,
} from './support.ts';

beforeEach((context) => needSandbox(context));

/** A length of sleep by which its processes can be found. */
const seconds = () => `100.${randomInt(1e8, 1e9)}`;
const STUBBORN = (mark) => `trap '' TERM; setsid sleep ${mark} & touch started; sleep ${mark}`;

test('a plain command gives its output and status, and is never said to be still running', async () => {
  const results = await take(await scratchProject(), [
    Array(30).fill(bash('touch a')),
    'touch a; echo b > /dev/stderr; exit 3',
  ]);
  expect(results.slice(0, 30).join()).not.toContain('running');
  expect(results[30]).toBe('b\n[Exit code 3]');
});

test('a timeout ends everything that the command started', async () => {
  const [p, mark] = [await scratchProject(), seconds()];
  const gone = () => until(() => processesWith(mark).length === 0).then(() => 'Over.');
  const [result] = await take(p, [bash(unseen(STUBBORN(mark)), { timeout: 500 }), gone]);
  expect(result).toMatch(/^\[Stopped after 0.5s[^\n]*$/);
});

test('an interrupt ends everything that the command started, and its protected paths go', async () => {
  const [p, mark] = [await scratchProject({ files: { 'a.js': '' } }), seconds()];
  p.model.add(bash(unseen(`mkdir .claude; ${STUBBORN(mark)}`)));
  const { child, ended } = p.start(['-p', 'go', ...ACCEPT]);
  await until(() => p.exists('started'));
  child.kill('SIGINT');
  await ended;
  await until(() => processesWith(mark).length === 0);
  expect(p.exists('.claude')).toBe(false);
});

test('jobs and daemons are tracked, and end with the session', async () => {
  const [p, mark] = [await scratchProject(), seconds()];
  const [, daemon] = await take(p, [job(`touch a; sleep ${mark}`), `setsid sleep ${mark} >/dev/null 2>&1 & touch b`]);
  expect(daemon).toContain('still running, as job-2');
  await until(() => processesWith(mark).length === 0);
});

test('a job is confined, and the model is told what stopped it', async () => {
  const p = await scratchProject();
  const [, result] = await take(p, [job(unseen('touch ~/made')), awaitJob]);
  expect([result, p.exists('~/made')]).toEqual([expect.stringContaining('This ran in the sandbox'), false]);
});

test('what a command leaves running goes on, confined', async () => {
  const p = await scratchProject({ files: { 'later.sh': `${waitFor('go')}; touch inside ~/outside` } });
  await take(p, ['sh later.sh &', call('Write', { file_path: 'go', content: '' }), awaitJob]);
  expect(['inside', '~/outside'].map(p.exists)).toEqual([true, false]);
});

test('cd carries over, even into the private /tmp', async () => {
  const p = await scratchProject();
  const results = await take(p, ['mkdir sub && cd sub', 'touch a', 'cd "$(mktemp -d)" && touch b', 'ls']);
  expect([p.exists('sub/a'), results[3]]).toEqual([true, 'b']);
});

test('a shell left in a folder that the sandbox lacks returns to the project', async () => {
  const p = await scratchProject();
  const away = bash(`cd ${scratchFolder('/tmp')} && touch a`, { dangerouslyDisableSandbox: true });
  const { results } = await takeAsking(p, [away, 'make-it', 'touch b'], true);
  expect(results[1]).toMatch(/not there in the sandbox.*now in/);
  expect(p.exists('b')).toBe(true);
});

test("when bubblewrap can't start a command, its complaint is passed on", async () => {
  const p = await scratchProject();
  const env = standIn(p, 'bwrap', 'case "$*" in *--version) exit;; esac; echo "bwrap: no room" >&2; exit 1');
  const [plain, , background] = await take(p, ['touch a', job('touch a'), awaitJob], { env });
  for (const result of [plain, background]) expect(result).toContain('bwrap: no room');
});
