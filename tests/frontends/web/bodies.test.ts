import fc from 'fast-check';
import { expect, test } from 'vitest';
import { awkwardJson as json } from '../../support/arbitraries.ts';
import { homeOf, send, serve, textIn } from './support.ts';

test('whatever a body holds, it is refused with a reason, and the server goes on', { timeout: 0 }, async () => {
  const p = await serve();
  const { base, post } = await homeOf(p.url);
  const told = async (route, body) => {
    const response = await send(`${base}/${route}`, { body });
    return `${response.statusCode} ${await textIn(response)}`;
  };
  const fields = { text: json.filter((text) => typeof text !== 'string'), images: json, mode: json, answer: json };
  const bodies = fc.oneof(json, fc.record(fields, { requiredKeys: [] })).map((body) => JSON.stringify(body));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('messages', 'mode', 'questions/a'), bodies, async (route, body) => {
      expect(await told(route, body)).toMatch(/^40[09] \{"error":"./);
    }),
  );
  expect(await told('questions/a', `{"answer":${'['.repeat(99_999)}${']'.repeat(99_999)}}`)).toMatch(/^400 .*nested/);
  expect(await post('mode', { mode: 'plan' })).toBe(204);
});
