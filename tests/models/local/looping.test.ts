import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isLooping } from '../../../src/models/local/looping.ts';
import { ROOT } from '../../support/paths.ts';

const stopsAt = (text) => Array.from(text, (_character, at) => at).find((at) => isLooping(text.slice(0, at)));

test('a reply that goes round in circles is stopped within a few rounds', () => {
  const round = "Let's assume the user meant it but it's not there. I'll try a different file path. ";
  expect(stopsAt(`It does not exist. ${round.repeat(50)}`)).toBeLessThan(round.length * 6);
});

test('prose, tables and code are never stopped', () => {
  for (const name of ['docs/models.md', 'src/core/loop.ts'])
    expect(stopsAt(readFileSync(`${ROOT}/${name}`, 'utf8'))).toBeUndefined();
});
