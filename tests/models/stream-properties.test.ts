import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ModelError } from '../../src/core/model.ts';
import * as chat from '../support/endpoint/chat.mjs';
import * as messages from '../support/endpoint/messages.mjs';
import * as responses from '../support/endpoint/responses.mjs';
import { chatReply, fragment } from './helpers.ts';
import { callsIn, joined, PROTOCOLS, replay, wireForm } from './replay.ts';

const WRITERS = { chat, messages, responses };
const words = fc.string({ unit: fc.constantFrom(...'ab {}":\\\n\ré漢😀\u2028\ufeff'), maxLength: 12 });
const calls = fc.record({ name: fc.constantFrom('Read', 'Bash'), input: fc.record({ value: words }) });
const replies = fc.record({
  text: words,
  reasoning: words,
  calls: fc.array(calls, { maxLength: 3 }),
  size: fc.integer({ min: 2, max: 12 }),
});
const framings = fc.record({
  newline: fc.constantFrom('\n', '\r\n', '\r'),
  between: fc.constantFrom('', ': still here\n\n', '\n', 'id: 7\nretry: 10\n'),
  gap: fc.constantFrom(' ', '', '  '),
  start: fc.constantFrom('', '\ufeff'),
});
const cuts = fc.array(fc.nat(), { maxLength: 60 });
const USAGE = { input: 5, output: 7, cacheRead: 11, cacheWrite: 13 };

const split = (text = '', size = 3) => text.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [];
const eventsOf = (protocol, { calls, size, ...rest }) =>
  WRITERS[protocol].write({
    ...rest,
    usage: USAGE,
    pieces: (text) => split(text, size),
    calls: calls.map(({ name, input }, at) => ({ id: `call_${at}`, name, json: JSON.stringify(input) })),
  });
const gist = (reply) => ({
  text: joined(reply, 'text'),
  reasoning: joined(reply, 'reasoning'),
  calls: callsIn(reply),
});
const holds = (...args) => fc.assert(fc.asyncProperty(...args));

/** Takes the head of a queue at each turn, so that every queue keeps its own order. */
function interleave(queues, turns) {
  const rest = queues.map((queue) => [...queue]);
  const taken = turns.flatMap((turn) => rest[turn % rest.length].shift() ?? []);
  return [...taken, ...rest.flat()];
}

/** Swaps one value, anywhere inside, for `junk`. */
function spoil(value, [step, ...steps], junk) {
  const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return junk;
  const key = keys[step % keys.length];
  return Object.assign(structuredClone(value), { [key]: spoil(value[key], steps, junk) });
}

describe.each(PROTOCOLS)('over %s', (protocol) => {
  test('the reply is the same however its bytes are framed and chunked', () =>
    holds(replies, framings, cuts, async ({ size, ...sent }, framing, at) => {
      const reply = await replay(protocol, wireForm(eventsOf(protocol, { ...sent, size }), framing), at);
      expect(gist(reply)).toEqual(sent);
      expect(reply).toMatchObject({ shown: sent.text, usage: USAGE, stop: 'end' });
    }));

  test('a stream that stops anywhere before its end is a failure worth another try', () =>
    holds(replies, fc.nat(), async (sent, length) => {
      const events = eventsOf(protocol, sent);
      // In Chat Completions, the usage and [DONE] that follow the finish are optional.
      const needed = wireForm(protocol === 'chat' ? events.slice(0, -2) : events).subarray(0, -2);
      await expect(replay(protocol, needed.subarray(0, length % needed.length))).rejects.toMatchObject({
        kind: 'transient',
      });
    }));

  test('junk in any place gives a well-formed reply or a model error', () => {
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(null, [null], 'constructor', { toString: 1 }));
    const damage = fc.array(fc.tuple(fc.array(fc.nat(), { minLength: 1, maxLength: 7 }), junk), { maxLength: 4 });
    return holds(replies, damage, async (sent, changes) => {
      const events = changes.reduce((all, [path, value]) => spoil(all, path, value), eventsOf(protocol, sent));
      const reply = await replay(protocol, wireForm(events)).catch((error) => error);
      if (reply instanceof Error) return void expect(reply).toBeInstanceOf(ModelError);
      expect(['end', 'length', 'pause', 'refusal']).toContain(reply.stop);
      for (const part of reply.content) expect(part.type === 'call' ? part.name : part.text).toBeTypeOf('string');
      expect(Object.values(reply.usage ?? {}).filter((count) => !(count >= 0))).toEqual([]);
    });
  });

  test('an error of any shape is a model error', () =>
    holds(fc.oneof(fc.jsonValue(), fc.constant({ code: { toString: 1 } })), async (error) => {
      await expect(replay(protocol, wireForm([{ type: 'error', error }]))).rejects.toBeInstanceOf(ModelError);
    }));

  test('random bytes are a model error', () =>
    holds(fc.uint8Array(), fc.constantFrom('', 'data: '), async (bytes, start) => {
      await expect(replay(protocol, Buffer.concat([Buffer.from(start), bytes]))).rejects.toBeInstanceOf(ModelError);
    }));
});

const several = fc.array(calls, { minLength: 1, maxLength: 4 });
const turns = fc.array(fc.nat(), { maxLength: 40, size: 'max' });
const byName = (list) => list.map(({ name, input, fault }) => JSON.stringify([name, input.value, fault])).sort();

test.each(['messages', 'responses'])('interleaved fragments over %s go to their own calls', (protocol) =>
  holds(several, turns, async (sent, order) => {
    const events = eventsOf(protocol, { calls: sent, size: 3 });
    const placeOf = (event) => event.index ?? event.output_index;
    const queues = sent.map((_, at) => events.filter((event) => placeOf(event) === at));
    const ending = events.slice(1).filter((event) => placeOf(event) === undefined);
    const reply = await replay(protocol, wireForm([events[0], ...interleave(queues, order), ...ending]));
    expect(byName(callsIn(reply))).toEqual(byName(sent));
  }),
);

// Each gives the index, id and name that a server puts on piece `n` of call `at`.
const first = (n, value) => (n === 0 ? value : undefined);
const TOLD_APART = {
  'indexes, as the protocol has it': (at, n, name) => [at, first(n, `c${at}`), first(n, name)],
  'indexes and no ids': (at, n, name) => [at, undefined, first(n, name)],
  'one id for all': (at, n, name) => [at, first(n, 'c'), first(n, name)],
  'ids and no indexes': (at, n, name) => [undefined, `c${at}`, first(n, name)],
  'ids and one index for all': (at, n, name) => [0, `c${at}`, first(n, name)],
  'everything on every piece': (at, _n, name) => [at, `c${at}`, name],
  'a new id on every piece': (at, n, name) => [at, `c${at}_${n}`, first(n, name)],
  'a new index on every piece': (at, n, name) => [at * 100 + n, `c${at}`, first(n, name)],
};
const IN_SEQUENCE = {
  'one index for all': (at, n, name) => [0, first(n, `c${at}`), first(n, name)],
  'nothing but names': (_at, n, name) => [undefined, undefined, first(n, name)],
  'no index on the first piece': (at, n, name) => [n === 0 ? undefined : at, first(n, `c${at}`), first(n, name)],
};

test.each(Object.entries({ ...TOLD_APART, ...IN_SEQUENCE }))('chat calls are rebuilt from %s', (style, label) =>
  holds(several, turns, async (sent, order) => {
    const queues = sent.map(({ name, input }, at) =>
      ['', ...split(JSON.stringify(input))].map((piece, n) => fragment(...label(at, n, name), piece)),
    );
    const { events } = chatReply(interleave(queues, style in TOLD_APART ? order : []));
    expect(byName(callsIn(await replay('chat', wireForm(events))))).toEqual(byName(sent));
  }),
);

test('a leading think block is reasoning, wherever its tags are split', () =>
  holds(words, words, fc.integer({ min: 1, max: 9 }), async (thought, answer, size) => {
    const [reasoning, text] = [`a < b${thought}`, `So <think> ${answer}`];
    const pieces = split(`\n<think>${reasoning}</think>\n\n${text}`, size);
    const reply = await replay('chat', wireForm(chatReply(pieces.map((content) => ({ content }))).events));
    expect({ ...gist(reply), shown: reply.shown }).toEqual({ text, reasoning, calls: [], shown: text });
  }));
