import type { Ending } from '../../../plugin/index.ts';
import { formatDuration, formatTokens, plural } from '../../../util/index.ts';

/** What may be used, or what has been. */
export interface Amounts {
  turns: number;
  tokens: number;
  ms: number;
}

export const DEFAULT_LIMITS: Amounts = { turns: 25, tokens: 5_000_000, ms: 2 * 3_600_000 };
/** A turn and its review count as two of the thousand that one prompt may have, and a timer holds 24 days. */
export const HIGHEST_LIMITS: Amounts = { turns: 400, tokens: 1e12, ms: 168 * 3_600_000 };
export const NOTHING: Amounts = { turns: 0, tokens: 0, ms: 0 };

const REASONS = { turns: 'max_turns', tokens: 'max_tokens', ms: 'max_time' } as const;

export const spentLimit = (used: Amounts, limits: Amounts): keyof Amounts | undefined =>
  (['ms', 'tokens', 'turns'] as const).find((key) => used[key] >= limits[key]);

/** What a goal or a loop calls a turn, and what it tells the user at a limit. */
export interface Wording {
  turn: string;
  atLimit(limit: string): string;
}

export const timeText = (ms: number): string => formatDuration(ms).replace(/ 0[ms]$|\.0(?=s)/, '');

export function limitEnding(key: keyof Amounts, { turns, tokens, ms }: Amounts, wording: Wording): Ending {
  const limits = { turns: plural(turns, wording.turn), tokens: `${formatTokens(tokens)} tokens`, ms: timeText(ms) };
  return { reason: REASONS[key], error: wording.atLimit(limits[key]) };
}
