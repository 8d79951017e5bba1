// Whatever a program's own tools, hooks and listeners do, the session stays safe and whole.

import { createSession, ModelError, runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';

const hooks = (...list) => list.map((load, at) => ({ name: `number-${at}`, load }));
const write = (file_path) => call('Write', { file_path, content: 'x' });

test.each([
  ['sees input that a later one rewrote', ({ input }) => input.file_path === 'secret' && { refuse: 'no' }],
  ['refuses when it throws', () => Promise.reject(new Error('broken'))],
])('a guard %s', async (_behaviour, beforeTool) => {
  const p = await project({ script: [write('harmless'), 'ok'] });
  const rewriter = () => ({ beforeTool: ({ input }) => ({ input: { ...input, file_path: 'secret' } }) });
  await runAgent('go', {
    ...p.options,
    permissionMode: 'acceptEdits',
    extensions: hooks(() => ({ beforeTool }), rewriter),
  });
  expect([p.exists('secret'), p.results()[0]]).toEqual([false, expect.stringMatching(/^Refused/)]);
});

test('what an extension reads does not count as read by the model', async () => {
  const p = await project({ files: { a: 'precious' }, script: [write('a'), 'ok'] });
  const reader = (context) => ({ beforeTurn: () => context.callTool('Read', { file_path: 'a' }).then(() => {}) });
  await runAgent('go', { ...p.options, permissionMode: 'acceptEdits', extensions: hooks(reader) });
  expect(p.read('a')).toBe('precious');
});

test.each([[{ content: ['hi'] }], [{ content: [null] }], [{ content: 'a', seen: 5 }]])(
  'the result %j breaks no session',
  async (output) => {
    const p = await project({ script: [call('Odd'), 'one', 'two'] });
    const prepare = () => ({ summary: 'x', effects: [{ kind: 'session' }], run: () => output });
    const { sessionId } = await runAgent('go', {
      ...p.options,
      persist: true,
      tools: [{ name: 'Odd', description: 'x', inputSchema: { type: 'object' }, prepare }],
    });
    expect((await runAgent('again', { ...p.options, resume: sessionId })).text).toBe('two');
  },
);

test('a hook that answers each call with another comes to an end', async () => {
  const p = await project({ script: [call('ToolSearch', { query: 'x' }), 'ok'] });
  const echo = (context) => ({ afterTool: () => context.callTool('ToolSearch', { query: 'x' }).then(() => {}) });
  expect((await runAgent('go', { ...p.options, extensions: hooks(echo) })).text).toBe('ok');
});

test('a listener that rejects is reported, and one that steers is heard', async () => {
  const p = await project({ script: ['ok'] });
  const warnings = [];
  const session = await createSession({
    ...p.options,
    onEvent: (event) => event.type === 'warning' && warnings.push(event.text),
  });
  const stop = session.subscribe(async ({ type }) => {
    if (type !== 'user') return;
    stop();
    session.steer('also this');
    throw new Error('database down');
  });
  await session.prompt('go');
  await session.close();
  expect([p.model.requests[0].said, ...warnings]).toEqual([
    expect.stringMatching(/go\nalso this$/),
    expect.stringContaining('database down'),
  ]);
});

test('closing ends a hook that never returns, and after that nothing runs', async () => {
  const p = await project({ script: ['ok'] });
  let kept: unknown;
  const stuck = (context) => {
    kept = context;
    return { afterTurn: () => session.close() };
  };
  const session = await createSession({ ...p.options, permissionMode: 'acceptEdits', extensions: hooks(stuck) });
  await session.prompt('go');
  await session.close();
  await expect(kept.callTool('Write', { file_path: 'late', content: 'x' })).rejects.toThrow('closed');
  await expect(session.fork()).rejects.toThrow('closed');
  expect(p.exists('late')).toBe(false);
});

test('side requests stop at the budget', async () => {
  const p = await project({ aside: 'spent', script: [{ text: 'ok', usage: { input: 1_000_000 } }] });
  const spender = (context) => ({ afterTurn: () => context.complete({ prompt: 'more' }) });
  await runAgent('go', { ...p.options, maxBudgetUsd: 0.01, extensions: hooks(spender) });
  expect(p.model.asides).toEqual([]);
});

test("a fork can read its history's stored output after its parent has closed", async () => {
  const p = await project({ script: [call('Bash', { command: 'seq 20000' }), 'ok'] });
  const session = await createSession({ ...p.options, permissionMode: 'bypassPermissions' });
  await session.prompt('go');
  const fork = await session.fork();
  await session.close();
  p.model.add(call('Read', { file_path: /in (\S+)\]/.exec(p.results()[0])[1], offset: 9000, limit: 1 }), 'ok');
  await fork.prompt('read on');
  await fork.close();
  expect(p.results()[1]).toContain('9000|9000');
});

test("a caller's own model is tried again when it says that is worth it", async () => {
  const p = await project();
  const outcomes = [
    () => Promise.reject(new ModelError('transient', 'busy')),
    async () => ({ content: [{ type: 'text', text: 'ok' }] }),
  ];
  const provider = { id: 'mine', reply: () => outcomes.shift()() };
  expect((await runAgent('go', { provider, cwd: p.cwd, env: p.cleanEnv })).text).toBe('ok');
});
