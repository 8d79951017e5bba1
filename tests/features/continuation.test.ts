import { expect, test } from 'vitest';
import { BYPASS, call, PROVIDERS, project } from '../support/project.ts';

const cut = (text) => ({ text, stop: 'length' });
const limits = (p) => p.model.requests.map((request) => request.maxOutputTokens);

test.each(PROVIDERS)('a cut reply raises the limit and is continued, over %s', async (provider) => {
  const p = await project({ provider, script: [cut('one, '), cut('two, '), 'three.'] });
  expect(await p.run(['-p', 'count'])).toMatchObject({ status: 0, stdout: 'one, two, three.\n' });
  expect(limits(p)[1]).toBeGreaterThan(limits(p)[0]);
});

test('after three continuations it stops with what there is', async () => {
  const p = await project({ script: ['a', 'b', 'c', 'd', 'e'].map(cut) });
  expect(await p.run(['-p', 'count'])).toMatchObject({
    status: 3,
    stdout: 'abcd\n',
    stderr: expect.stringContaining('output limit'),
  });
});

test("the user's own limit is never raised", async () => {
  const p = await project({ script: [cut('a'), 'b'] });
  await p.run(['-p', 'count'], { env: { HARNESS_MAX_OUTPUT_TOKENS: '500' } });
  expect(limits(p)).toEqual([500, 500]);
});

test('a raised limit that the server refuses is taken back', async () => {
  const p = await project({
    provider: 'openai',
    model: 'unheard-of',
    script: [cut('a'), { status: 400, body: 'max_tokens is too large' }, 'b'],
  });
  expect(await p.run(['-p', 'count'])).toMatchObject({ status: 0, stdout: 'ab\n' });
  expect(limits(p)).toEqual([undefined, 32_000, undefined]);
});

test('a call that the limit cut is not run', async () => {
  const p = await project({ script: [{ ...call('Bash', '{"command": "touch made'), stop: 'length' }, 'ok'] });
  await p.run(['-p', 'go', BYPASS]);
  expect(p.exists('made')).toBe(false);
  expect(p.results()[0]).toContain('cut off');
});

test('an empty reply is asked for again once, and is never taken for an answer', async () => {
  const p = await project({ script: ['', 'here', '', ' '] });
  expect(await p.run(['-p', 'hi'])).toMatchObject({ status: 0, stdout: 'here\n' });
  expect(await p.run(['-p', 'hi'])).toMatchObject({ status: 1, stderr: expect.stringContaining('empty replies') });
});
