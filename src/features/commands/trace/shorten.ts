import { headOf, tailOf } from '../../../util/index.ts';
import type { Step } from './data.ts';
import { counted } from './wording.ts';

/** In characters: for all texts together, and the bounds of what one may keep. */
const BUDGET = 4_000_000;
const LONGEST = 16_000;
const SHORTEST = 250;

/** Cuts the middle out of long texts, and more of it the more there are, so that the file stays small. */
export function shortenTexts(steps: readonly Step[]): void {
  const texts = steps.flatMap((step) => [...step.texts, ...step.facts]);
  const sizeAt = (limit: number): number => texts.reduce((sum, [, text]) => sum + Math.min(limit, text.length), 0);
  let limit = LONGEST;
  while (limit > SHORTEST && sizeAt(limit) > BUDGET) limit /= 2;
  for (const entry of texts) {
    const [, text] = entry;
    if (text.length <= limit) continue;
    const [head, tail] = [headOf(text, Math.floor(limit * 0.7)), tailOf(text, Math.floor(limit * 0.3))];
    entry[1] = `${head}\n[… ${counted(text.length - head.length - tail.length, 'character')} left out …]\n${tail}`;
  }
}
