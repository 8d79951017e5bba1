import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BYPASS, call, project, until } from '../../support/project.ts';
import { homeOf, send, serve, serveIn, textIn } from './support.ts';

const statusOf = async (url, options) => (await send(url, options)).resume().statusCode;
const turnsIn = ({ log }) => log.filter(({ type }) => type === 'turn_end').length;

test('every route needs the token, a known host and its own origin', async () => {
  const { url, model } = await serve();
  const { base } = await homeOf(url);
  const { origin, pathname, port } = new URL(url);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);

  const body = { text: 'hello', mode: 'bypassPermissions', answer: { allow: true } };
  const routes = [
    ...[url, `${url}page.js`, `${url}api/v1/sessions`, `${base}/events?once`].map((route) => [route]),
    ...['messages', 'mode', 'interrupt', 'questions/1'].map((route) => [`${base}/${route}`, body]),
    [`${url}api/v1/sessions`, body],
  ];
  for (const [route, body] of routes) {
    const statuses = await Promise.all([
      statusOf(route.replace(pathname, '/'), { body }),
      statusOf(route.replace(pathname, `/${'0'.repeat(32)}/`), { body }),
      statusOf(route, { body, headers: { origin: 'http://other.test' } }),
      statusOf(route, { body, headers: { origin: 'null' } }),
      statusOf(route, { body, headers: { host: `other.test:${port}` } }),
    ]);
    expect([route, statuses]).toEqual([route, [401, 401, 403, 403, 403]]);
  }
  expect(model.requests).toEqual([]);
  const page = await send(url, { headers: { origin } });
  expect([page.statusCode, page.headers['content-security-policy']]).toEqual([200, expect.stringContaining("'none'")]);
  expect(await statusOf(`${url}..%2fcli.js`)).toBe(404);
});

test('the browser is started with an address that works once, and has no token', async () => {
  const p = await project({
    files: { 'browser.cjs': "require('fs').writeFileSync(__dirname + '/opened', process.argv[2])" },
  });
  const { url } = await serveIn(p, [], { BROWSER: `${process.execPath} ${p.path('browser.cjs')}` });
  await until(() => p.exists('opened') && p.read('opened'));

  expect(p.read('opened')).not.toContain(new URL(url).pathname);
  expect((await send(p.read('opened'))).headers.location).toBe(new URL(url).pathname);
  expect(await statusOf(p.read('opened'))).toBe(401);
});

test('bad requests and bad flags are told why, and the server goes on', async () => {
  const p = await serve({ script: ['Still here.'] });
  const { base, post, follow } = await homeOf(p.url);
  const told = async (url, options) => {
    const response = await send(url, options);
    return `${response.statusCode} ${JSON.parse(await textIn(response)).error}`;
  };
  const messages = `${base}/messages`;
  expect(await told(messages, { body: '{' })).toBe('400 The body is not JSON.');
  expect(await told(messages, { body: { text: 1 } })).toMatch(/^400 text /);
  expect(await told(messages, { body: { text: ' ' } })).toBe('400 The message is empty.');
  expect(await told(messages, { body: { text: 'a', images: ['AAAA'] } })).toMatch(/^400 Image 1 .*not a whole PNG/);
  expect(await told(messages, { body: 'a', headers: { 'content-type': 'text/plain' } })).toMatch(/^415/);
  expect(await told(messages, { body: '', headers: { 'content-length': 33 * 2 ** 20 } })).toMatch(/^413 .*32 MB/);
  const unmeasured = { body: ' '.repeat(2 ** 20 + 1), headers: { 'transfer-encoding': 'chunked' } };
  expect(await told(`${base}/mode`, unmeasured)).toMatch(/^413 .*1 MB/);
  expect(await told(`${base}/mode`, { body: { mode: 'any' } })).toMatch(/^400 mode /);
  expect(await told(`${base}/events?after=999`)).toMatch(/^400 The log ends/);
  expect(await told(`${p.url}api/v1/sessions/..%2fother/events`)).toMatch(/^404/);

  const [taken, wrong] = await Promise.all([
    p.run(['web', '--port', new URL(p.url).port]),
    p.run(['web', '--port', 'x']),
  ]);
  expect(taken).toMatchObject({ status: 2, stderr: expect.stringContaining('already in use') });
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('--port must be a number') });

  const client = await follow();
  await post('messages', { text: 'Hello' });
  await until(() => turnsIn(client) === 1);
});

test('a client that comes back gets exactly the events that it missed', async () => {
  const p = await serve({ script: ['One.', 'Two.'] });
  const { post, follow } = await homeOf(p.url);
  const [stays, leaves] = [await follow(), await follow()];
  await post('messages', { text: 'First' });
  await until(() => turnsIn(leaves) === 1);
  leaves.leave();
  await post('messages', { text: 'Second' });
  await until(() => turnsIn(stays) === 2 && stays.state.status === 'idle');

  const { seq } = leaves.log.at(-1);
  for (const back of [await follow(`?after=${seq}`), await follow('', { 'last-event-id': seq })])
    expect([...leaves.log, ...back.log]).toEqual(stays.log);
  expect(stays.log.map(({ seq }) => seq)).toEqual(p.events().flatMap(({ seq }) => seq ?? []));
});

test('of many answers to one approval, one counts', async () => {
  const p = await serve({ script: [call('Bash', { command: 'echo ran >> runs' }), 'Done.'] });
  const { post, follow } = await homeOf(p.url);
  const client = await follow();
  await post('messages', { text: 'Go' });
  await until(() => client.state.questions.length === 1);
  const route = `questions/${client.state.questions[0].id}`;

  for (const answer of ['yes', { allow: 'true' }, { allow: true, always: 9 }])
    expect(await post(route, { answer })).toBe(400);
  const statuses = await Promise.all([1, 2, 3].map(() => post(route, { answer: { allow: true } })));
  expect(statuses.sort()).toEqual([204, 409, 409]);
  await until(() => turnsIn(client) === 1);
  expect(p.read('runs')).toBe('ran\n');
});

test('a client that reads nothing is dropped, and holds nobody up', async () => {
  // Far more than the system's own buffers take.
  const p = await serve({ script: [{ text: 'word '.repeat(3_000_000), pieceLength: 20_000 }] });
  const { base, post, follow } = await homeOf(p.url);
  const { port, host, pathname } = new URL(`${base}/events`);
  const stalled = connect(port, '127.0.0.1').on('error', () => {});
  stalled.write(`GET ${pathname} HTTP/1.1\r\nhost: ${host}\r\n\r\n`);
  await once(stalled, 'readable');
  await post('messages', { text: 'Go' });
  await until(() => p.logs().length > 0 && p.read(p.logs()[0]).includes('turn_end'));

  await once(stalled.resume(), 'close');
  expect(turnsIn(await follow('?once'))).toBe(1);
});

test('a signal ends the commands that are running, and the session can be resumed', async () => {
  const p = await serve({ script: [call('Bash', { command: 'touch begun; sleep 60' }), 'Back.'] }, [
    '--no-open',
    BYPASS,
  ]);
  await (await homeOf(p.url)).post('messages', { text: 'Go' });
  await until(() => p.exists('begun'));
  p.server.child.kill('SIGINT');

  expect((await p.server.ended).status).toBe(130);
  expect(p.events().find(({ type }) => type === 'result').outcome).toBe('interrupted');
  expect((await p.run(['-c', '-p', 'Again'])).stdout).toBe('Back.\n');
});

test('--session-id names only the first session', async () => {
  const id = '11111111-2222-4333-8444-555555555555';
  const p = await serve({}, ['--no-open', '--session-id', id]);
  const { base, post } = await homeOf(p.url);
  const created = JSON.parse(await textIn(await send(`${p.url}api/v1/sessions`, { body: {} })));
  expect(base).toContain(id);
  expect(created.id).not.toBe(id);

  await post('messages', { text: '/clear' });
  await expect.poll(async () => (await homeOf(p.url)).base, { timeout: 30_000 }).not.toContain(id);
});

function socketPlace() {
  const folder = mkdtempSync(join(tmpdir(), 'socket-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'api');
}

test('a client holds a conversation over a private socket, which needs the token and goes with the server', async () => {
  const socketPath = socketPlace();
  const { url, server } = await serve({ script: [{ text: 'Heard you.' }] }, ['--socket', socketPath]);
  expect(statSync(socketPath).mode & 0o777).toBe(0o600);
  expect(await statusOf('http://localhost/api/v1/sessions', { socketPath })).toBe(401);

  const { home } = JSON.parse(await textIn(await send(`${url}api/v1/sessions`, { socketPath })));
  const base = `${url}api/v1/sessions/${home}`;
  let events = '';
  (await send(`${base}/events`, { socketPath })).on('data', (text) => (events += text)).on('error', () => {});
  expect(await statusOf(`${base}/messages`, { socketPath, body: { text: 'hello' } })).toBe(202);
  await until(() => events.includes('"turn_end"'));
  expect(events).toContain('Heard you.');

  server.child.kill();
  await server.ended;
  expect(existsSync(socketPath)).toBe(false);
});

test('a path that cannot be a socket is told why, and a file there is left alone', async () => {
  const p = await project({ files: { '~/notes': 'notes' } });
  const faults = {
    '~/notes': 'a file or folder has that name',
    'no/api': 'its folder does not exist',
    ['x'.repeat(104)]: '103 bytes',
  };
  for (const [path, fault] of Object.entries(faults))
    expect(await p.run(['web', '--socket', path])).toMatchObject({ status: 2, stderr: expect.stringContaining(fault) });
  expect(p.read('~/notes')).toBe('notes');
});

test("a killed server's socket is taken over, and a live one's is not", async () => {
  const socketPath = socketPlace();
  const first = await serve({}, ['--socket', socketPath]);
  const second = await serveIn(first, ['--socket', socketPath]);
  expect((await second.server.ended).stderr).toContain('Try another --socket');
  expect(await statusOf(`${first.url}api/v1/sessions`, { socketPath })).toBe(200);

  first.server.child.kill('SIGKILL');
  await first.server.ended;
  const { url } = await serveIn(first, ['--socket', socketPath]);
  expect(await statusOf(`${url}api/v1/sessions`, { socketPath })).toBe(200);
});
