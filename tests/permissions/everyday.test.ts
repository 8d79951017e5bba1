import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { judged } from './helpers.ts';

const commands = readFileSync(new URL('everyday.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n');
const names = 'package.json README.md data.csv config.ini logs/app.log src/index.ts src/util.ts tests/a.test.ts';
const files = Object.fromEntries(names.split(' ').map((name) => [name, '']));

test('at least 90 of 100 everyday inspection commands need no prompt, even with no sandbox', async () => {
  const asked = await (await judged({ files })).commandsNot('run', commands);
  expect(new Set(commands).size).toBe(100);
  expect(asked.length, asked.join('\n')).toBeLessThanOrEqual(10);
});
