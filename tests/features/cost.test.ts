import { expect, onTestFinished, test, vi } from 'vitest';
import { call, project } from '../support/project.ts';
import { open } from './open.ts';

const price = { input: 10, output: 100, cacheRead: 1, cacheWrite: 20 };
const settings = { models: { big: { price }, little: { price: { input: 1, output: 1 } } } };
const rowsOf = ({ text }) => text.split('\n').map((line) => line.split(/ {2,}/));

const delegate = {
  name: 'delegate',
  commands: [
    {
      name: 'child',
      description: '',
      run: async (_args, context) => void (await context.spawn({ prompt: 'hi', model: 'small' })),
    },
    { name: 'side', description: '', run: async (_args, context) => void (await context.complete({ prompt: 'hi' })) },
  ],
};

test('/cost counts each kind of token by model, with children and side requests, across a resume', async () => {
  const main = { text: 'ok', usage: { input: 1000, output: 2000, cacheRead: 30_000, cacheWrite: 4000 } };
  const small = { text: 'ok', usage: { input: 10_000, output: 5000 } };
  const p = await project({ model: 'big', script: [main, small, small, main] });
  const options = { settings, smallModel: 'little', extensions: [delegate] };
  const first = await open(p, { ...options, persist: true });
  expect((await first.prompt('/cost')).text).toBe('Nothing has been spent yet.');
  for (const line of ['go', '/child', '/side']) await first.prompt(line);
  await first.close();
  const second = await open(p, { ...options, resume: true });
  await second.prompt('more');

  expect(rowsOf(await second.prompt('/cost'))).toEqual([
    ['Model', 'Input', 'Output', 'Cache read', 'Cache write', 'Cost'],
    ['big', '2k', '4k', '60k', '8k', '$0.64'],
    ['little', '20k', '10k', '0', '0', '$0.03'],
    ['Total', '22k', '14k', '60k', '8k', '$0.67'],
  ]);
});

test('a total that leaves out a model with no price says so', async () => {
  const p = await project({ model: 'big', script: ['ok', 'ok'] });
  const session = await open(p, { settings, smallModel: 'unlisted', extensions: [delegate] });
  await session.prompt('go');
  await session.prompt('/side');

  expect((await session.prompt('/cost')).text).toMatch(/unlisted.*no price\n.*\nThe total cost leaves out/);
});

test('--max-budget-usd stops the turn, and is a usage error for a model with no price', async () => {
  const p = await project({ script: [{ ...call('Glob', { pattern: '*' }), usage: { output: 100_000 } }] });
  const stopped = await p.run(['-p', 'go', '--max-budget-usd', '0.01']);
  const unpriced = await p.run(['-p', 'go', '--max-budget-usd', '1', '--model', 'unlisted']);

  expect(stopped.stderr).toContain('Stopped at the budget of $0.01');
  expect(unpriced).toMatchObject({ status: 2, stderr: expect.stringContaining('unlisted has none') });
  expect(p.model.requests).toHaveLength(1);
});

const cold = { text: 'ok '.repeat(600), pieceLength: 9999, usage: { input: 10, cacheWrite: 5000 } };

function pause() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 20.5 * 60_000 });
  onTestFinished(() => vi.useRealTimers());
}

test.each([
  ['the conversation was summarised', (session) => session.prompt('/compact')],
  ['the model changed to claude-haiku-5-5', (session) => session.prompt('/model claude-haiku-5-5')],
  ['the effort changed', (session) => session.prompt('/effort low')],
  ['it expired in a pause of 20m', pause],
  ['the provider dropped it', () => {}],
  ['the system prompt or the tools changed', () => {}, { appendSystemPrompt: 'Be brief.' }],
])('/cost says when the cache was lost because %s', async (why, act, changes = {}) => {
  const p = await project({ script: [cold, cold], aside: 'short' });
  const first = await open(p, { persist: true });
  await first.prompt('one');
  await first.close();
  const session = await open(p, { resume: true, ...changes });
  await act(session);
  await session.prompt('two');

  expect(rowsOf(await session.prompt('/cost')).at(-1)).toEqual(['request 2', '5.01k', expect.stringContaining(why)]);
});

test.each([
  ['the cache was read', [cold, { text: 'ok', usage: { cacheRead: 5000 } }]],
  ['the server has no cache', Array(2).fill({ text: 'ok', usage: { input: 5000 } })],
])('/cost reports no loss when %s', async (_name, script) => {
  const session = await open(await project({ script }));
  await session.prompt('one');
  await session.prompt('two');

  expect(rowsOf(await session.prompt('/cost'))).toHaveLength(2);
});

test.each([
  ['anthropic', 'anthropic-ratelimit-tokens-remaining', 'Quota: tokens-remaining'],
  ['openai', 'x-ratelimit-remaining-requests', 'Quota: remaining-requests'],
])("/status shows %s's quota headers", async (provider, header, label) => {
  const session = await open(await project({ provider, script: [{ text: 'ok', headers: { [header]: '41' } }] }));
  await session.prompt('go');

  expect(rowsOf(await session.prompt('/status'))).toContainEqual([label, '41']);
});

test.each([
  ['clear', 'old results were cleared'],
  ['undo', 'turns were taken back'],
  ['redo', 'turns were brought back'],
  ['tidy', 'the history was rewritten (tidy)'],
])('/cost names a rewrite of the history (%s) as the cause of a lost cache', async (reason, why) => {
  const run = (_args, context) => context.replace({ reason, remove: [[0, context.log.position]], insert: [] });
  const extensions = [{ name: 'rewriter', commands: [{ name: 'rewrite', description: '', run }] }];
  const session = await open(await project({ script: [cold, cold] }), { extensions });
  for (const line of ['one', '/rewrite', 'two']) await session.prompt(line);

  expect(rowsOf(await session.prompt('/cost')).at(-1)).toEqual(['request 2', '5.01k', why]);
});
