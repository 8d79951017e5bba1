import type { Ui } from '../../../plugin/index.ts';
import { formatTokens, UsageError } from '../../../util/index.ts';
import type { Order } from './arguments.ts';
import { type Amounts, DEFAULT_LIMITS, timeText } from './limits.ts';

const BUDGETS: Record<string, Amounts> = {
  Usual: DEFAULT_LIMITS,
  Small: { turns: 5, tokens: 500_000, ms: 20 * 60_000 },
  Large: { turns: 100, tokens: 20_000_000, ms: 8 * 3_600_000 },
};

/** `undefined` when the user backs out. */
export async function askForGoal(ui: Ui): Promise<Order | undefined> {
  if (!ui.interactive) throw new UsageError('/goal setup needs someone to ask. Use /goal TEXT --verify "COMMAND".');
  const text = (await ui.input('What should be true when the work is done?'))?.trim();
  if (!text) return undefined;
  const check = await ui.input('Which command passes only then? (enter for none)');
  if (check === undefined) return undefined;
  const choices = Object.entries(BUDGETS).map(([name, { turns, tokens, ms }]) => ({
    value: name,
    label: name,
    detail: `${turns} turns, ${formatTokens(tokens)} tokens, ${timeText(ms)}`,
  }));
  const limits = BUDGETS[(await ui.select('How much may it use?', choices)) ?? ''];
  return limits && { text, check: check.trim(), limits };
}
