import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../../support/project.ts';
import { textIn } from '../open.ts';
import { count, emit, filler, past, refusal, server, talk, times } from './support.ts';

const windowOf = async (session) =>
  /^\S+ (?:of (\S+) tokens|tokens, in a window of (unknown))/
    .exec((await session.prompt('/context')).text)
    .slice(1)
    .join('');

test.each([
  ['Anthropic', 'prompt is too long: 27000 tokens > 20000 maximum'],
  ['vLLM', "This model's maximum context length is 20000 tokens. However, you requested 27000 tokens"],
  ['Gemini', 'The input token count (27000) exceeds the maximum number of tokens allowed (20000).'],
  ['llama.cpp', 'request (27000 tokens) exceeds the available context size (20000 tokens), try increasing it'],
  ['LM Studio', 'The number of tokens to keep is greater than the context length (n_keep: 27000 >= n_ctx: 20000)'],
  ['Kimi', 'Your request exceeded model token limit: 20000'],
  ['xAI', "This model's maximum prompt length is 20,000 but the request contains 27000 tokens."],
  ['Qwen', 'Range of input length should be [1, 20000]'],
])("%s's refusal teaches the window, and the turn goes on", async (_name, message) => {
  const s = await server({ window: 200_000, complaint: () => refusal(message) });
  const session = await s.start({ messages: past(25) });

  expect([(await session.prompt('go')).text, s.refused.length]).toEqual(['done', 1]);
  expect(await windowOf(session)).toBe('20k');
});

test.each([
  ['OpenAI', 'Your input exceeds the context window of this model'],
  ['Ollama', 'prompt too long; exceeded max context length by 7000 tokens'],
  ['LiteLLM', 'litellm.ContextWindowExceededError'],
  ['GLM', 'Prompt exceeds max length'],
  ['Groq', 'Please reduce the length of the messages or completion'],
  ['MiniMax', 'invalid params, context window exceeds limit (2013)'],
  ['Bedrock', 'Input is too long for requested model'],
  ['a proxy', 'Request Entity Too Large', 413],
])('a refusal from %s, which names no window, is recovered from', async (_name, message, status = 400) => {
  const s = await server({ window: null, complaint: () => refusal(message, status) });
  const session = await s.start({ messages: past(25) });

  expect((await session.prompt('go')).text).toBe('done');
  expect(Number.parseFloat(await windowOf(session))).toBeGreaterThan(15);
});

test('the learned window outlasts a resume, until the settings give another', async () => {
  const s = await server({ window: null });
  const first = await s.start({ messages: past(25), persist: true });
  await first.prompt('go');
  await first.close();

  s.steps.push(...times(12, talk));
  const second = await s.start({ resume: true });
  await second.prompt('more');
  await second.close();
  expect(s.refused).toHaveLength(1);
  expect(await windowOf(await s.start({ resume: true }, 64_000))).toBe('64k');
});

test('a short estimate does not shrink the window that the server states', async () => {
  const s = await server({ tokensIn: (request) => count(request) * 2 });
  const session = await s.start({ messages: past(10) });

  expect([(await session.prompt('go')).text, s.refused.length]).toEqual(['done', 1]);
  expect(await windowOf(session)).toBe('20k');
});

test('when no summary can be had, the history is cut, and the request stays', async () => {
  const s = await server({ window: null, aside: refusal('no') });
  const session = await s.start({ messages: past(25) });

  expect((await session.prompt('THE REQUEST')).text).toBe('done');
  expect(textIn(s.accepted[0])).toMatch(/cut here, unsummarised.*step-24.*THE REQUEST/s);
  expect(session.warnings).toEqual([expect.stringContaining('cut instead')]);
});

test.each([
  ['results', { calls: times(6, (label) => emit(label, 3500).calls).flat() }],
  ['input', call('Write', { file_path: 'big.txt', content: filler(19_000) })],
])('a single step whose %s overflow the window does not end the turn', async (_name, step) => {
  const s = await server({ steps: [step] });

  expect(await (await s.start()).prompt('THE REQUEST')).toMatchObject({ reason: 'done', text: 'done' });
  expect(textIn(s.accepted.at(-1))).toContain('THE REQUEST');
});

test.each([
  ['a window that the server states', { window: null }, '20k'],
  ['a 413', { window: null, complaint: () => refusal('Too large', 413) }, 'unknown'],
])('a prompt that can never fit gives one line, and costs later turns nothing: %s', async (_name, setting, window) => {
  const s = await server(setting);
  const session = await s.start({ messages: past(3) });
  const { error } = await session.prompt(filler(60_000, 'paste '));

  const [, path] = /^Your message, of about [\d.]+k tokens, is too long for big\. Send less.* (\S+)\.$/.exec(error);
  expect(readFileSync(path, 'utf8')).toBe(filler(60_000, 'paste '));
  expect((await session.prompt('hello')).text).toBe('done');
  expect([session.warnings, s.asides.length, s.refused.length]).toEqual([[], 0, 1]);
  expect(textIn(s.accepted[0])).toContain('step-0. lorem');
  expect(await windowOf(session)).toBe(window);
});

test("a refusal that no compaction can answer is passed on in the server's words, and teaches nothing", async () => {
  const complaint = "This model's maximum context length is 20000 tokens. You requested 32000 in the completion";
  const s = await server({ steps: [refusal(complaint)] });
  const session = await s.start();

  expect((await session.prompt('hello')).error).toContain(complaint);
  expect(await windowOf(session)).toBe('20k');
});

test('a long prompt that did fit is kept when a later step overflows a window of unknown size', async () => {
  const complaint = () => refusal('Input is too long for requested model');
  const toTheBrim = (request) => emit('more', 20_200 - count(request));
  const s = await server({ window: null, complaint, steps: [toTheBrim] });
  const prompt = filler(16_500, 'paste ');

  expect((await (await s.start()).prompt(prompt)).text).toBe('done');
  expect(s.refused).toHaveLength(1);
  expect(textIn(s.accepted.at(-1))).toContain(prompt.trim());
});
