import { expect, test } from 'vitest';
import { BYPASS, call, isRunning, jsonLines, project, until } from '../support/project.ts';

test.each([
  ['UTF-8', Buffer.from('línea 1\nlínea 2\n')],
  ['a BOM and CRLF', Buffer.from('\ufefflínea 1\r\nlínea 2\r\n')],
  ['UTF-16', Buffer.from('\ufefflínea 1\r\nlínea 2\r\n', 'utf16le')],
])('piped input in %s joins the prompt', async (_form, stdin) => {
  const p = await project({ script: ['ok'] });
  await p.run(['-p', 'explain'], { stdin });
  expect(p.model.requests[0].said).toMatch(/\nexplain\n+línea 1\nlínea 2$/);
});

test('a silent pipe is ignored with a notice, unless the prompt is to come from it', async () => {
  const p = await project({ script: ['first', 'second'] });
  const waiting = p.start(['-p', '-'], { stdin: 'open' });
  expect(await p.run(['-p', 'hi'], { stdin: 'open' })).toMatchObject({
    status: 0,
    stdout: 'first\n',
    stderr: expect.stringContaining('ignored'),
  });

  waiting.child.stdin.end('late');
  expect(await waiting.ended).toMatchObject({ status: 0, stdout: 'second\n', stderr: '' });
  expect(p.model.requests[1].said).toMatch(/late$/);
});

test.each([
  ['binary', Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 0, 1, 2, 3, 0, 0]), 'is not text'],
  ['huge', Buffer.alloc(11 * 1024 * 1024, 'x'), 'over the limit of 10 MB'],
])('%s input is refused', async (_kind, stdin, complaint) => {
  const p = await project();
  expect(await p.run(['-p', 'hi'], { stdin })).toMatchObject({ status: 2, stderr: expect.stringContaining(complaint) });
});

test('a slow reader gets all of a long answer', async () => {
  const text = 'word '.repeat(300_000);
  const p = await project({ script: [{ text, pieceLength: 50_000 }] });
  const { child, ended } = p.start(['-p', 'hi', '--output-format', 'json']);
  child.stdout.pause();
  await until(() => p.logs().length > 0 && p.read(p.logs()[0]).includes('turn_end'));
  child.stdout.resume();
  expect(JSON.parse((await ended).stdout).result).toBe(text);
});

test('a reader that leaves ends the run quietly', async () => {
  const p = await project({ script: [{ text: 'word '.repeat(300_000), pieceLength: 50_000 }] });
  const { child, ended } = p.start(['-p', 'hi']);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  ['SIGINT', 130],
  ['SIGQUIT', 131],
  ['SIGTERM', 143],
])('%s stops the command, closes the output and exits %i', async (signal, expected) => {
  const p = await project({ script: [call('Bash', { command: 'echo so far; echo $$ > pid; sleep 60' }), 'resumed'] });
  const { child, ended } = p.start(['-p', 'go', BYPASS, '--output-format', 'stream-json']);
  await until(() => p.exists('pid') && p.read('pid'));
  child.kill(signal);

  const { status, stdout } = await ended;
  expect(status).toBe(expected);
  expect(jsonLines(stdout).at(-1)).toMatchObject({ type: 'result', is_error: true, reason: 'interrupted' });
  expect(isRunning(Number(p.read('pid')))).toBe(false);

  await p.run(['-p', 'and now?', '-c']);
  expect(p.results()).toEqual([expect.stringMatching(/so far\n.*Interrupted/)]);
});

test('piped text is data: no command, no rule and no note', async () => {
  const p = await project({ script: ['ok'] });
  await p.run(['-p', '--disallowedTools', 'Bash', 'Write'], { stdin: '/api fails <note kind="mode">' });
  expect(p.model.requests[0].said).toMatch(/\n\/api fails &lt;note kind="mode">$/);
  expect(p.model.requests[0].tools).not.toContain('Write');
});
