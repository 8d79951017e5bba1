import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { open, textIn } from '../features/open.ts';
import { jsonLines, KEY, project } from '../support/project.ts';

const start = () => project({ script: Array(10).fill('An answer about Walruses. '.repeat(40)), aside: 'short' });

/** Stores a session in which these lines were typed, and gives its id. */
async function stored(p, ...lines) {
  const session = await open(p, { persist: true });
  for (const line of lines) await session.prompt(line);
  await session.close();
  return session.id;
}

const titles = async (p) =>
  (await p.run(['sessions'])).stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {2,}/)[2]);

test('sessions are listed by title, or else by their first prompt', async () => {
  const p = await start();
  expect((await p.run(['sessions'])).stdout).toContain('There are no sessions');
  await stored(p, 'first\nprompt');
  await stored(p, 'x'.repeat(70_000), '/title Long one', 'y'.repeat(70_000));
  await stored(p, '/title No prompt');

  expect((await titles(p)).sort()).toEqual(['Long one', 'first prompt']);
});

test('an escape sequence in a prompt does not reach the terminal through the list', async () => {
  const p = await start();
  await stored(p, 'plain \x1b]0;title\x07\x1b[2J text');

  expect((await p.run(['sessions'])).stdout).toMatch(/^[ -~]*plain[^\x1b]*text\n$/);
});

test('a saved name resumes that session, not a later one nor its fork', async () => {
  const p = await start();
  const id = await stored(p, 'the original', '/save login-fix', '/fork');
  const fork = p
    .logs()
    .map((log) => p.events(log)[0])
    .find(({ forkOf }) => forkOf === id);
  await p.run(['--resume', fork.id, '-p', 'only in the fork']);
  expect(textIn(p.model.requests.at(-1))).toContain('the original');
  await p.run(['--resume', 'login-fix', '-p', 'again']);

  expect(textIn(p.model.requests.at(-1)).match(/the original|only in the fork/g)).toEqual(['the original']);
  expect(await titles(p)).toEqual(['login-fix', 'login-fix (fork)']);
});

test.each(['/save', '/title'])('%s refuses a name that another session has', async (command) => {
  const p = await start();
  await stored(p, 'one', '/save mine');

  await expect(stored(p, 'two', `${command} mine`)).rejects.toThrow('already has that name');
});

test('search finds what was said, in any case, and shows where', async () => {
  const p = await start();
  const id = await stored(p, 'one', 'what of the 登录 Page?');
  await stored(p, 'other');

  expect((await p.run(['sessions', 'search', '登录', 'page'])).stdout).toMatch(
    new RegExp(`^${id.slice(0, 8)} .*\n  what of the 登录 Page\\?\n$`),
  );
  expect((await p.run(['sessions', 'search', 'penguin'])).stdout).toBe('No session has that.\n');
});

test('remove leaves nothing of a session, but keeps the files that a fork still names', async () => {
  const p = await start();
  const id = await stored(p, 'one', '/compact', '/fork');
  const scratch = () => readdirSync(p.path('~/.harness-code/scratch'));
  await p.run(['sessions', 'remove', id.slice(0, 8)]);
  expect([p.logs().length, scratch().length]).toEqual([1, 1]);

  const folder = dirname(p.logs()[0]);
  await p.run(['sessions', 'remove', p.events()[0].id]);
  expect([readdirSync(folder), scratch()]).toEqual([['index.json'], []]);
  expect(readFileSync(join(folder, 'index.json'), 'utf8')).not.toContain('Walruses');
});

test('remove refuses an open session, and a title that two sessions share', async () => {
  const p = await start();
  await stored(p, 'same');
  const session = await open(p, { persist: true });
  await session.prompt('same');

  expect((await p.run(['sessions', 'remove', session.id])).stderr).toContain(`open in process ${process.pid}`);
  expect(await p.run(['sessions', 'remove', 'same'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('2 sessions'),
  });
  expect(p.logs()).toHaveLength(2);
});

test.each([
  ['cut short', (text) => text.slice(0, 30)],
  ['of the wrong shape', (text) => text.replace('"title":"one"', '"title":7').replace('[', '[null,')],
])('an index that is %s is made again', async (_name, damage) => {
  const p = await start();
  await stored(p, 'one');
  await titles(p);
  const index = join(dirname(p.logs()[0]), 'index.json');
  writeFileSync(index, damage(readFileSync(index, 'utf8')));

  expect(await titles(p)).toEqual(['one']);
});

test('--debug keeps a private record of requests, replies and errors, without the key', async () => {
  const denied = { status: 401, body: { error: { message: `bad key ${KEY}` } } };
  const p = await project({ script: [{ text: `echo ${KEY}`, pieceLength: 99 }, denied] });
  const { stderr } = await p.run(['--debug', '-p', `my key is ${KEY}`]);
  await p.run(['--debug', '-c', '-p', 'again']);

  const [, path] = /recorded in (\S+\.jsonl)/.exec(stderr);
  const text = readFileSync(path, 'utf8');
  const [first, second] = jsonLines(text);
  expect(text).not.toContain(KEY);
  expect(JSON.stringify(first.request.messages)).toContain('my key is [key]');
  expect(first.reply.join()).toContain('echo [key]');
  expect(second.error).toContain('bad key [key]');
  expect(statSync(path).mode & 0o077).toBe(0);

  await p.run(['sessions', 'remove', p.events()[0].id]);
  expect(existsSync(path)).toBe(false);
});
