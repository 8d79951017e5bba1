import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chat } from '../../src/models/chat.ts';
import { messages } from '../../src/models/messages.ts';
import { responses } from '../../src/models/responses.ts';
import { mend } from '../../src/session/mend.ts';
import { projectMessages } from '../../src/session/project.ts';
import { replaced } from '../../src/session/state.ts';
import * as chatServer from '../support/endpoint/chat.mjs';
import * as messagesServer from '../support/endpoint/messages.mjs';
import * as responsesServer from '../support/endpoint/responses.mjs';
import { checkRequest } from '../support/endpoint/rules.mjs';

const id = fc.constantFrom('a', 'b', 'c', '', 'not legal!', 'x'.repeat(99));
const text = fc.constantFrom('hello', 'world', '', ' \n').map((text) => ({ type: 'text', text }));
const aCall = fc.record(
  { type: fc.constant('call'), id, name: fc.constantFrom('Read', '', 'a.b c'), input: fc.constantFrom({}, null, []) },
  { noNullPrototype: true },
);
const reasoning = fc.constant({ type: 'reasoning', text: 'Hm.', replay: { signature: 'from elsewhere' } });
const parts = (...kinds) => fc.array(fc.oneof(...kinds), { maxLength: 3 });

/** Any messages in any order, ending as every request does with the user's words. */
const history = fc
  .array(
    fc.oneof(
      parts(text).map((content) => ({ role: 'user', content })),
      parts(text, aCall, reasoning).map((content) => ({ role: 'assistant', content, origin: 'another/model' })),
      fc.tuple(id, parts(text)).map(([callId, content]) => ({ role: 'tool', callId, content })),
    ),
    { maxLength: 10 },
  )
  .map((list) =>
    [...list, { role: 'user', content: [{ type: 'text', text: 'go on' }] }].map((message, at) => ({
      seq: at * 2 + 1,
      message,
    })),
  );

const mended = (entries) => replaced(entries, mend(entries) ?? { remove: [], insert: [] });

test.each([
  ['Messages', messages, messagesServer],
  ['Chat Completions', chat, chatServer],
  ['Responses', responses, responsesServer],
])('any history, once mended, is accepted over %s', (_name, protocol, server) => {
  const target = { id: 'model', info: {}, endpoint: { dialect: {}, url: new URL('http://model.test') } };
  fc.assert(
    fc.property(history, (entries) => {
      const request = { system: 'Help.', tools: [], messages: projectMessages(mended(entries), target) };
      const body = JSON.parse(JSON.stringify(protocol.encode(request, target)));
      expect(() => checkRequest({ body, ...server.read(body) })).not.toThrow();
    }),
  );
});

test('mending loses nothing that was said, and is needed only once', () => {
  const said = (entries) =>
    entries.flatMap(({ message }) =>
      message.role === 'tool' ? [] : message.content.filter((part) => part.type === 'text'),
    );
  fc.assert(
    fc.property(history, (entries) => {
      const after = mended(entries);
      expect(said(after)).toEqual(said(entries));
      expect(mend(after)).toBeUndefined();
    }),
  );
});
