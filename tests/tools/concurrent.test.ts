import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BYPASS, endpoint, project } from '../support/project.ts';
import { edit, read } from './drive.ts';

const ROUNDS = 8;

test('of two sessions that edit one file at the same instant, each that is told "Edited" has its edit there', async () => {
  // A long file takes a while to check and write, which leaves the other session room to come between.
  const files = Array.from({ length: ROUNDS }, (_, n) => [`${n}.txt`, `one\ntwo\n${'filler\n'.repeat(50_000)}`]);
  const p = await project({ files: Object.fromEntries(files) });
  const waiting = new Map();
  const together = (name, step) => () =>
    new Promise((resolve) => {
      if (!waiting.has(name)) return void waiting.set(name, () => resolve(step));
      waiting.get(name)();
      resolve(step);
    });
  const run = async (word) => {
    const steps = files.flatMap(([name]) => [read(name, { limit: 2 }), together(name, edit(name, word, `${word}!`))]);
    const model = await endpoint([...steps, 'Done.']);
    await p.run(['-p', 'go', BYPASS], { env: { HARNESS_BASE_URL: model.url } });
    const results = model.requests.at(-1).turns.filter(({ role }) => role === 'tool');
    return files.map((_, n) => results[2 * n + 1].text.startsWith('Edited'));
  };
  const told = await Promise.all(['one', 'two'].map(run));
  expect(told).toEqual(['one!', 'two!'].map((word) => files.map(([name]) => p.read(name).includes(word))));
  expect(files.every((_, n) => told[0][n] || told[1][n])).toBe(true);
  expect(readdirSync(p.cwd)).toHaveLength(ROUNDS);
});
