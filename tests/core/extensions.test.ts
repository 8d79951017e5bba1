import { createSession, defineExtension, runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';

async function runWith(parts, { prompt = 'go', options, ...setup }) {
  const p = await project(setup);
  const events = [];
  const extensions = [parts].flat().map((part) => defineExtension({ name: 'mine', ...part }));
  const result = await runAgent(prompt, {
    ...p.options,
    extensions,
    onEvent: (event) => events.push(event),
    ...options,
  });
  return { p, result, events };
}
const command = (run) => ({ commands: [{ name: 'mine', description: 'Mine', run }] });

test('an extension adds to the prompt, and a pin is told once until it changes', async () => {
  const states = ['red', 'red', 'green'];
  const glob = call('Glob', { pattern: '*' });
  const { p } = await runWith(
    {
      prompt: () => 'House rules.',
      load: (context) => ({ beforeRequest: () => context.pin('build', states.shift()) }),
    },
    { script: [glob, glob, 'ok'] },
  );
  expect(p.model.requests[0].system).toMatch(/House rules\.$/);
  expect(p.model.requests.map(({ said }) => /"build">(\w+)/.exec(said)?.[1])).toEqual(['red', undefined, 'green']);
});

test('a pin outlives a rewrite of the history', async () => {
  const load = (context) => ({
    beforeTurn: () => context.pin('goal', 'ship it'),
    beforeRequest() {
      const summary = { seq: 1, message: { role: 'user', content: [{ type: 'text', text: 'A summary.' }] } };
      context.replace({ reason: 'test', remove: [[0, context.history().at(-1).seq]], insert: [summary] });
    },
  });
  const { p } = await runWith({ load }, { script: ['ok'] });
  expect(p.model.requests[0].said).toMatch(/^A summary\..*ship it/s);
});

test('hooks refuse calls, change their input and add to results', async () => {
  const load = () => ({
    beforeTool: ({ input }) => (input.file_path === 'a' ? { refuse: 'a is private' } : { input: { file_path: 'c' } }),
    afterTool: ({ outcome }) => ({ append: `(${outcome})` }),
  });
  const { p } = await runWith(
    { load },
    { files: { a: 'A', b: 'B', c: 'C' }, script: [['a', 'b'].map((file_path) => call('Read', { file_path })), 'ok'] },
  );
  expect(p.results()).toEqual([expect.stringMatching(/a is private.*\(refused\)$/s), '1|C\n(ok)']);
});

test('input that a hook changed goes through the gate', async () => {
  const { p } = await runWith(
    { load: () => ({ beforeTool: () => ({ input: { file_path: '~/secret' } }) }) },
    { files: { a: 'A', '~/secret': 'S' }, script: [call('Read', { file_path: 'a' }), 'ok'] },
  );
  expect(p.results()[0]).toMatch(/^Refused/);
});

test('a hook that never lets the model stop is overruled', async () => {
  const { p, result } = await runWith(
    { load: () => ({ beforeStop: () => ({ continueWith: 'More.' }) }) },
    { script: Array(20).fill('done') },
  );
  expect(result.reason).toBe('stuck');
  expect(p.model.requests).toHaveLength(9);
});

test('a hook that throws is reported, and the turn goes on', async () => {
  const { result, events } = await runWith(
    { load: () => ({ beforeRequest: () => Promise.reject(new Error('oops')) }) },
    { script: ['ok'] },
  );
  expect(result.text).toBe('ok');
  expect(events).toContainEqual({ type: 'warning', text: 'Extension mine failed: oops' });
});

test('an extension is not loaded before the hook that wakes it', async () => {
  const loaded = [];
  await runWith(
    ['beforeTool', 'afterReply'].map((hook) => ({ wakeOn: [hook], load: () => void loaded.push(hook) })),
    { script: ['ok'] },
  );
  expect(loaded).toEqual(['afterReply']);
});

test('a command talks through neutral calls, and with nobody there its questions are dismissed', async () => {
  const run = async (args, { ui }) => {
    ui.badge('state', 'busy');
    ui.show(JSON.stringify([args, await ui.confirm('Sure?'), await ui.input('Name'), await ui.select('Which', [])]));
  };
  const { result, events } = await runWith(command(run), { prompt: '/mine a b' });
  expect(result.text).toBe('["a b",false,null,null]');
  expect(events).toContainEqual({ type: 'badge', id: 'state', text: 'busy' });
});

test('a command calls tools through the gate, asks the small model aside, and starts a turn', async () => {
  const run = async (_args, context) => {
    const { outcome } = await context.callTool('Bash', { command: 'touch never' });
    context.enqueueTurn(`${outcome}, ${await context.complete({ prompt: 'Name it' })}`);
  };
  const { p, result } = await runWith(command(run), {
    prompt: '/mine',
    aside: 'a title',
    script: ['ok'],
    options: { smallModel: 'haiku' },
  });
  expect(p.model.asides[0].body.model).toBe('claude-haiku-5-5');
  expect(p.model.requests[0].turns).toMatchObject([{ text: expect.stringMatching(/refused, a title$/) }]);
  expect(result).toMatchObject({ text: 'ok', usage: { input: 200 } });
});

const delegate = {
  name: 'Delegate',
  description: 'Delegates',
  inputSchema: { type: 'object' },
  prepare: (input, context) => ({
    summary: 'child',
    effects: [{ kind: 'delegate' }],
    run: async () => JSON.stringify(await context.spawn({ prompt: 'child task', ...input })),
  }),
};

test("a child has its own history and tools, and its parent's gate and bill", async () => {
  const script = [
    call('Delegate', { tools: ['Bash'] }),
    call('Bash', { command: 'touch never' }),
    'child done',
    'parent done',
  ];
  const { p, result } = await runWith({ tools: [delegate] }, { script });
  expect(p.model.requests[1]).toMatchObject({
    tools: ['Bash'],
    turns: [{ text: expect.stringMatching(/child task$/) }],
  });
  expect(p.model.requests[2].result).toMatch(/^Refused/);
  expect(p.results()).toEqual([expect.stringContaining('child done')]);
  expect(result).toMatchObject({ text: 'parent done', usage: { input: 400 } });
});

test("children draw on their parent's limit, and nest only so deep", async () => {
  const { p, result } = await runWith(
    { tools: [delegate] },
    { script: Array(20).fill(call('Delegate')), options: { maxTurns: 5 } },
  );
  expect(result.reason).toBe('max_turns');
  expect(p.model.requests.map((request) => request.result)).toEqual([
    ...Array(4).fill(undefined),
    expect.stringContaining('only 3 deep'),
  ]);
});

test('extensions meet in services', async () => {
  const key = { name: 'greeting' };
  const { result } = await runWith(
    [
      { load: (context) => context.provide(key, 'hello') },
      command((_args, context) => context.ui.show(context.service(key))),
    ],
    { prompt: '/mine' },
  );
  expect(result.text).toBe('hello');
});

test("an extension's records survive a resume", async () => {
  const p = await project({ script: ['ok'] });
  const extensions = [
    {
      name: 'mine',
      load: (context) => ({ afterTurn: ({ text }) => context.record('said', text) }),
      ...command((_args, context) => context.ui.show(`${context.records('said')}`)),
    },
  ];
  const session = await createSession({ ...p.options, extensions, persist: true });
  await session.prompt('go');
  await session.close();
  expect((await runAgent('/mine', { ...p.options, extensions, resume: session.id })).text).toBe('ok');
});
