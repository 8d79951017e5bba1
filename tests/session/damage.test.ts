import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { totalSpend } from '../../src/core/usage.ts';
import { parseLog } from '../../src/session/format.ts';
import { mend } from '../../src/session/mend.ts';
import { projectMessages } from '../../src/session/project.ts';
import { replaced, SessionState } from '../../src/session/state.ts';
import { awkwardJson } from '../support/arbitraries.ts';

const LINES = readFileSync(new URL('fixtures/format-1.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n');

const pathsIn = (value) =>
  Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    [key],
    ...(['tools', 'input'].includes(key) ? [] : pathsIn(inner).map((path) => [key, ...path])),
  ]);
const FIELDS = LINES.flatMap((line, at) => (at === 0 ? [] : pathsIn(JSON.parse(line)).map((path) => ({ at, path }))));

/** What a resume makes of these lines. */
function resumed(lines) {
  const { events, damagedLines } = parseLog(lines.join('\n'), 'log');
  const state = new SessionState();
  for (const event of events) state.apply(event);
  const mending = mend(state.history);
  const history = mending ? replaced(state.history, mending) : state.history;
  expect(mend(history)).toBeUndefined();
  expect(totalSpend(state.spend.values()).usage.input).toBeTypeOf('number');
  expect(Number.isSafeInteger(state.seq + 1)).toBe(true);
  return { damagedLines, messages: projectMessages(history, { provider: 'anthropic', id: 'a' }) };
}

test('a wrong or missing value anywhere in a log costs at most its line', () => {
  fc.assert(
    fc.property(fc.constantFrom(...FIELDS), fc.option(awkwardJson, { nil: undefined }), ({ at, path }, value) => {
      const event = JSON.parse(LINES[at]);
      path.slice(0, -1).reduce((node, key) => node[key], event)[path.at(-1)] = value;
      const { damagedLines, messages } = resumed(LINES.with(at, JSON.stringify(event)));
      expect(damagedLines.filter((number) => number !== at + 1)).toEqual([]);
      expect(messages[0].role).toBe('user');
    }),
  );
});

test('lines that are torn, lost or doubled leave a history that can be sent', () => {
  const fates = LINES.map((line) => fc.constantFrom(line, '', line.slice(0, -9), `${line}\n${line}`));
  fc.assert(
    fc.property(fc.tuple(...fates), (lines) => {
      expect(resumed(lines).messages[0]?.role ?? 'user').toBe('user');
    }),
  );
});
