// Servers that bend their protocol, and still mean something plain.
import { expect, test } from 'vitest';
import { chatReply, chunk, fragment } from './helpers.ts';
import { callsIn, joined, replay, wireForm } from './replay.ts';

const play = (protocol, events, framing) => replay(protocol, wireForm(events, framing));
const said = (...pieces) => chatReply(pieces.map((content) => ({ content }))).events;
const openCall = [
  { type: 'response.output_item.added', output_index: 0, item: { type: 'function_call', call_id: 'c', name: 'Read' } },
  { type: 'response.function_call_arguments.delta', output_index: 0, delta: '{"a":' },
];

test.each([
  ['a byte-order mark', said('one', ' two'), 'one two', { start: '\ufeff' }],
  ['no [DONE]', said('one').slice(0, -1), 'one'],
  ['no finish reason', [chunk({ content: 'one' }), '[DONE]'], 'one'],
  ['content as a list of parts', said([{ type: 'text', text: 'one' }]), 'one'],
  ['text that only starts like a think tag', said('<th', 'ead>'), '<thead>'],
  ['text that ends while it still might be one', said('<th'), '<th'],
  ['a think block that is never closed', said('<think>one'), 'one'],
  ['an empty think block', said('<think>\n\n</think>\n\none'), 'one'],
])('no text is lost to %s', async (_, events, text, framing) => {
  expect(joined(await play('chat', events, framing), 'text')).toBe(text);
});

test('the last event counts without its blank line', async () => {
  const bytes = wireForm([chunk({ content: 'one' }, 'stop')]).subarray(0, -2);
  expect(joined(await replay('chat', bytes), 'text')).toBe('one');
});

test('[DONE] alone is not an empty answer', async () => {
  await expect(play('chat', ['[DONE]'])).rejects.toMatchObject({ kind: 'transient' });
});

test('a nameless call does not swallow the next one', async () => {
  const { events } = chatReply([fragment(0, 'a', '', '{"a":1}'), fragment(0, 'b', 'Read', '{"b":2}')]);
  expect(callsIn(await play('chat', events))).toEqual([
    { name: '', input: { a: 1 } },
    { name: 'Read', input: { b: 2 } },
  ]);
});

test('arguments may come as an object', async () => {
  const { events } = chatReply([fragment(0, 'a', 'Read', { a: 1 })]);
  expect(callsIn(await play('chat', events))).toEqual([{ name: 'Read', input: { a: 1 } }]);
});

test('a Messages call may bring its whole input at the start', async () => {
  const block = { type: 'tool_use', id: 'a', name: 'Read', input: { a: 1 } };
  const events = [{ type: 'content_block_start', index: 0, content_block: block }, { type: 'message_stop' }];
  expect(callsIn(await play('messages', events))).toEqual([{ name: 'Read', input: { a: 1 } }]);
});

test('a Responses call that only streamed is not lost', async () => {
  const rest = [
    { ...openCall[1], delta: '1}' },
    { type: 'response.completed', response: { output: [] } },
  ];
  expect(callsIn(await play('responses', [...openCall, ...rest]))).toEqual([{ name: 'Read', input: { a: 1 } }]);
});

test('a bare response.incomplete is a cut reply, and its open call is not run', async () => {
  const reply = await play('responses', [...openCall, { type: 'response.incomplete' }]);
  expect(reply.stop).toBe('length');
  expect(callsIn(reply)).toEqual([{ name: 'Read', input: {}, fault: expect.stringContaining('cut off') }]);
});

test('a Responses reply may come only in its last event', async () => {
  const output = [{ type: 'message', content: [{ type: 'output_text', text: 'one' }] }];
  expect(joined(await play('responses', [{ type: 'response.done', response: { output } }]), 'text')).toBe('one');
});

test.each([
  ['messages', { type: 'error', error: { type: 'overloaded_error', message: 'Busy' } }, 'transient', 'Busy'],
  ['messages', { type: 'error', error: { type: 'invalid_request_error', message: 'No' } }, 'rejected', 'No'],
  ['messages', { type: 'error', message: 'Busy' }, 'transient', 'Busy'],
  ['chat', { error: { code: 402, message: 'No credit', metadata: { raw: 'upstream' } } }, 'quota', '(upstream)'],
  ['chat', { object: 'error', code: 400, message: 'Bad role' }, 'rejected', 'Bad role'],
  ['chat', chunk({ content: 'half' }, 'network_error'), 'transient', 'network_error'],
  ['responses', { type: 'response.failed', response: { error: { message: 'Broke' } } }, 'transient', 'Broke'],
  ['responses', { type: 'response.done', response: { status: 'cancelled' } }, 'transient', 'failed'],
  ['responses', { type: 'error', code: 'context_length_exceeded', message: 'Long' }, 'too_long', 'Long'],
])('a failure inside a %s stream is reported: %j', async (protocol, event, kind, words) => {
  await expect(play(protocol, [event, '[DONE]'])).rejects.toMatchObject({
    kind,
    message: expect.stringContaining(words),
  });
});

test.each([
  ['DeepSeek', { prompt_tokens: 10, completion_tokens: 2, prompt_cache_hit_tokens: 6 }, [4, 2, 6]],
  ['Moonshot', { prompt_tokens: 10, completion_tokens: 2, cached_tokens: 6 }, [4, 2, 6]],
  ['Gemini', { prompt_tokens: 10, completion_tokens: 2, total_tokens: 20 }, [10, 10, 0]],
])("%s's way of counting tokens is understood", async (_, usage, [input, output, cacheRead]) => {
  const reply = await play('chat', [{ choices: [{ delta: {}, finish_reason: 'stop', usage }] }]);
  expect(reply.usage).toEqual({ input, output, cacheRead, cacheWrite: 0 });
});
