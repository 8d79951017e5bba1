import { appendFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BYPASS, call, project, until } from '../support/project.ts';

const answers = (p) => p.model.requests.at(-1).turns.flatMap(({ role, text }) => (role === 'assistant' ? text : []));

test('--continue takes the latest session, and --resume the one that is named', async () => {
  const p = await project({ script: ['older', 'newer', 'a', 'b', 'c'] });
  const { session_id: id } = JSON.parse((await p.run(['-p', 'one', '--output-format', 'json'])).stdout);
  await p.run(['-p', 'two']);

  await p.run(['-p', 'more', '--continue']);
  expect(answers(p)).toEqual(['newer']);
  await p.run(['-p', '--resume', id.slice(0, 8), 'more']);
  expect(answers(p)).toEqual(['older']);
  await p.run(['-p', '--resume', 'more please']);
  expect(answers(p)).toEqual(['older', 'b']);
});

test("another folder's sessions are not continued", async () => {
  const p = await project({ files: { 'sub/x': '' }, script: ['ok'] });
  await p.run(['-p', 'one']);
  expect((await p.run(['-p', 'more', '-c'], { cwd: 'sub' })).status).toBe(2);
});

test.each([
  ['--fork-session', 2],
  ['--no-session-persistence', 1],
])('%s leaves the resumed log as it was', async (flag, logCount) => {
  const p = await project({ script: ['first', 'second'] });
  await p.run(['-p', 'one']);
  const [log] = p.logs();
  const before = p.read(log);
  await p.run(['-p', 'two', '-c', flag]);
  expect([answers(p), p.read(log), p.logs().length]).toEqual([['first'], before, logCount]);
});

test('a resume keeps the model, the mode and what has been read, but never a bypass', async () => {
  const edit = call('Edit', { file_path: 'a', old_string: 'old', new_string: 'new' });
  const p = await project({
    files: { a: 'old' },
    script: [call('Read', { file_path: 'a' }), 'ok', edit, 'ok', 'ok', call('Bash', { command: 'touch never' }), 'ok'],
  });
  await p.run(['-p', 'read', '--model', 'opus', '--permission-mode', 'acceptEdits']);
  await p.run(['-p', 'edit', '-c']);
  expect([p.read('a'), p.model.requests.at(-1).body.model]).toEqual(['new', 'claude-opus-5-5']);

  await p.run(['-p', 'anything', '-c', BYPASS]);
  await p.run(['-p', 'touch', '-c']);
  expect(p.results().at(-1)).toMatch(/^Refused/);
});

test('after a kill, the model learns which call had started and which had not', async () => {
  const p = await project({
    script: [[call('Bash', { command: 'kill -KILL $PPID' }), call('Bash', { command: 'true' })], 'ok'],
  });
  expect((await p.run(['-p', 'go', BYPASS])).signal).toBe('SIGKILL');
  expect((await p.run(['-p', 'again', '-c'])).status).toBe(0);
  expect(p.results()).toEqual([expect.stringContaining('outcome is unknown'), expect.stringMatching(/^Not run/)]);
});

test('a prompt that got no answer is not lost', async () => {
  const p = await project({ script: [{ status: 401 }, 'ok'] });
  await p.run(['-p', 'a long and careful request']);
  await p.run(['-p', 'try again', '-c']);
  expect(p.model.requests[1].said).toMatch(/a long and careful request\ntry again$/);
});

test('a damaged or torn line is reported, and costs only itself', async () => {
  const p = await project({ script: [call('Glob', { pattern: '*' }), 'first', 'second', 'third'] });
  await p.run(['-p', 'one']);
  const [log] = p.logs();
  p.write(log, p.read(log).replace(/^.*"type":"result".*$/m, '{"seq": garbage'));
  appendFileSync(log, '{"seq":99,"type":"us');

  expect(await p.run(['-p', 'two', '-c'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('2 damaged lines'),
  });
  await p.run(['-p', 'three', '-c']);
  expect(answers(p)).toEqual(['', 'first', 'second']);
});

test('a log in a newer format is refused, and left as it is', async () => {
  const p = await project({ script: ['ok'] });
  await p.run(['-p', 'one']);
  const [log] = p.logs();
  const newer = p.read(log).replace('"version":1', '"version":99');
  p.write(log, newer);
  expect(await p.run(['-p', 'two', '-c'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs a newer harness'),
  });
  expect(p.read(log)).toBe(newer);
});

test('two processes never write one log', async () => {
  const p = await project({ script: [{ text: 'x', breakAfter: 1, by: 'hang' }] });
  const { child } = p.start(['-p', 'one']);
  await until(() => p.model.requests.length > 0);
  expect(await p.run(['-p', 'two', '-c'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`open in process ${child.pid}`),
  });
});

test('only their owner can read sessions', async () => {
  const p = await project({ script: ['ok'] });
  await p.run(['-p', 'one']);
  expect([p.path('~/.harness-code'), p.logs()[0]].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test('a state folder that cannot be made is named, before anything is sent', async () => {
  const p = await project({ files: { blocker: '' } });
  const { status, stderr } = await p.run(['-p', 'one'], { env: { HARNESS_HOME: p.path('blocker/state') } });
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: expect.stringMatching(/^harness: .*blocker\/state.*HARNESS_HOME.*\n$/),
  });
});

test('a model that was chosen after the last turn is the one that a resume uses', async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  await p.run(['-p', 'one']);
  await p.run(['-c', '-p', '/model another']);
  await p.run(['-c', '-p', 'two']);
  expect(p.model.requests.map(({ body }) => body.model)).toEqual(['claude-sonnet-5-5', 'another']);
});

test('a summary that is cut off does not take the place of the history', async () => {
  const p = await project({
    aside: { text: 'The user wants to', stop: 'length' },
    script: ['Words. '.repeat(900), 'Two.'],
  });
  await p.run(['-p', 'one']);
  expect((await p.run(['-c', '-p', '/compact'])).stderr).toContain('cut off');
  await p.run(['-c', '-p', 'two']);
  expect(p.model.requests.at(-1).raw).toContain('Words. Words.');
});
