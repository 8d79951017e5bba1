import { expect } from 'vitest';

/** One red pixel. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
  'base64',
);

export const ASK = ['-p', 'hi'];
export const retries = (maxRetries) => ['--settings', JSON.stringify({ maxRetries })];
export const refusal = (status, message, more = {}) => ({ status, body: { error: { message } }, ...more });

/** A Chat Completions event, and a whole stream of deltas. */
export const chunk = (delta, finish = null) => ({ choices: [{ index: 0, delta, finish_reason: finish }] });
export const chatReply = (deltas, finish = 'stop') => ({
  events: [...deltas.map((delta) => chunk(delta)), chunk({}, finish), '[DONE]'],
});
export const fragment = (index, id, name, text, more = {}) => ({
  tool_calls: [{ index, id, function: { name, arguments: text }, ...more }],
});

/** Runs with no `HARNESS_*` variables. A request that strayed to a vendor's address would end at the test's server. */
export const runBare = (p, args, env = {}) =>
  p.run(args, { unconfigured: true, env: { HTTPS_PROXY: p.model.url, ...env } });

export function expectAnswer({ status, stdout, stderr }, answer) {
  expect({ status, stdout }, stderr).toEqual({ status: 0, stdout: `${answer}\n` });
}

/** A failure is one line, with no stack and no answer. */
export function expectFailure({ status, stdout, stderr }, expectedStatus, words) {
  expect({ status, stdout }, stderr).toEqual({ status: expectedStatus, stdout: '' });
  expect(stderr).toMatch(/^harness: .+\n$/);
  expect(stderr).toMatch(words);
}
