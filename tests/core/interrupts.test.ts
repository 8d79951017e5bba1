import { createSession, runAgent } from 'harness-code';
import { expect, onTestFinished, test } from 'vitest';
import { call, project } from '../support/project.ts';

async function open(script, options = {}) {
  const p = await project({ script });
  const session = await createSession({ ...p.options, permissionMode: 'bypassPermissions', ...options });
  onTestFinished(() => session.close());
  const once = (type, action) => {
    const stop = session.subscribe((event) => {
      if (event.type !== type) return;
      stop();
      action();
    });
  };
  return { p, session, once };
}

test('steering joins at the next step, after the results', async () => {
  const { p, session, once } = await open([call('Bash', { command: 'echo ran' }), 'ok']);
  once('call', () => session.steer('use tabs'));
  await session.prompt('go');
  expect(p.model.requests[1].turns.slice(-2)).toMatchObject([
    { role: 'tool', text: 'ran' },
    { role: 'user', text: 'use tabs' },
  ]);
});

test.each(['delta', 'turn_end'])('steering at the last %s is still answered', async (type) => {
  const { p, session, once } = await open(['first', 'second']);
  once(type, () => session.steer('one more thing'));
  expect((await session.prompt('go')).text).toBe('second');
  expect(p.model.requests[1].said).toBe('one more thing');
});

test('an interrupt keeps the partial text, and gives back unseen steering', async () => {
  const { p, session, once } = await open([
    { text: 'Half of it, never the rest', pieceLength: 10, breakAfter: 3, by: 'hang' },
    'ok',
  ]);
  let unseen: unknown;
  once('delta', () => {
    session.steer('unsent');
    unseen = session.interrupt();
  });
  expect(await session.prompt('go')).toMatchObject({ reason: 'interrupted', text: 'Half of it' });
  expect(unseen).toEqual([[{ type: 'text', text: 'unsent' }]]);

  await session.prompt('again');
  expect(p.model.requests[1].turns.slice(1)).toMatchObject([
    { text: 'Half of it' },
    { text: expect.stringMatching(/interrupted.*\nagain$/) },
  ]);
});

test('an interrupt gives every call a truthful result', async () => {
  const commands = ['echo finished', 'echo started; sleep 60', 'touch never'];
  const { p, session } = await open([commands.map((command) => call('Bash', { command })), 'ok']);
  session.subscribe((event) => event.type === 'output' && event.text.includes('started') && session.interrupt());
  expect((await session.prompt('go')).reason).toBe('interrupted');

  await session.prompt('again');
  expect(p.results()).toEqual([
    'finished',
    expect.stringMatching(/^started\n.*Interrupted/),
    expect.stringMatching(/^Not run/),
  ]);
  expect(p.exists('never')).toBe(false);
});

test('an interrupt ends the wait for an approval', async () => {
  const approve = () => new Promise(() => session.interrupt());
  const { p, session } = await open([call('Bash', { command: 'touch never' })], { permissionMode: 'default', approve });
  expect((await session.prompt('go')).reason).toBe('interrupted');
  expect(p.exists('never')).toBe(false);
});

test('an interrupt ends the wait between tries', async () => {
  const { p, session, once } = await open([{ status: 429, headers: { 'retry-after': '59' } }]);
  once('retry', () => session.interrupt());
  expect((await session.prompt('go')).reason).toBe('interrupted');
  expect(p.model.requests).toHaveLength(1);
});

test('an aborted signal sends nothing', async () => {
  const p = await project();
  expect((await runAgent('go', { ...p.options, signal: AbortSignal.abort() })).reason).toBe('interrupted');
  expect(p.model.requests).toEqual([]);
});
