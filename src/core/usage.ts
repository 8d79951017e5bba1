/** Token counts. The buckets are disjoint: the whole prompt is `input + cacheRead + cacheWrite`. */
export interface Usage {
  input: number;
  /** Includes reasoning. */
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** US dollars for a million tokens of each bucket. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Prices that apply instead once the prompt has more than `above` tokens, in rising order. */
  tiers?: (Omit<Price, 'tiers'> & { above: number })[];
}

export const NO_USAGE: Readonly<Usage> = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
  };
}

export function promptTokens(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function costOf(usage: Usage, price: Price): number {
  const rate = price.tiers?.findLast((tier) => promptTokens(usage) > tier.above) ?? price;
  const cached = usage.cacheRead * (rate.cacheRead ?? rate.input) + usage.cacheWrite * (rate.cacheWrite ?? rate.input);
  return (usage.input * rate.input + usage.output * rate.output + cached) / 1e6;
}

/** What one or more requests used. A model with no known price has no `costUsd`. */
export interface Spend {
  model: string;
  usage: Usage;
  costUsd?: number;
}

export function addSpend(byModel: Map<string, Spend>, { model, usage, costUsd }: Spend): void {
  const before = byModel.get(model);
  byModel.set(model, {
    model,
    usage: addUsage(before?.usage ?? NO_USAGE, usage),
    costUsd: costUsd === undefined ? before?.costUsd : (before?.costUsd ?? 0) + costUsd,
  });
}

/** The cost covers the models that have a price, and is absent when none has. */
export function totalSpend(spends: Iterable<Spend>): Omit<Spend, 'model'> {
  const all = new Map<string, Spend>();
  for (const spend of spends) addSpend(all, { ...spend, model: '' });
  return { usage: all.get('')?.usage ?? { ...NO_USAGE }, costUsd: all.get('')?.costUsd };
}
