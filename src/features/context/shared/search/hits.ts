export interface Hit {
  id: number;
  /** From 0 to 1. */
  score: number;
}

/** How much a place near the top counts against one further down. */
const RANK_OFFSET = 10;

export const bestFirst = (a: Hit, b: Hit): number => b.score - a.score || b.id - a.id;

/** Merges rankings by place, since their scores are on different scales. The best hit gets the best score of any. */
export function fuse(rankings: readonly (readonly Hit[])[], weights: readonly number[] = []): Hit[] {
  const sums = new Map<number, number>();
  for (const [at, ranking] of rankings.entries())
    for (const [place, { id }] of ranking.entries())
      sums.set(id, (sums.get(id) ?? 0) + (weights[at] ?? 1) / (RANK_OFFSET + place));
  const fused = Array.from(sums, ([id, score]) => ({ id, score })).sort(bestFirst);
  const scale = Math.max(...rankings.map(([top]) => top?.score ?? 0)) / (fused[0]?.score ?? 1);
  return fused.map(({ id, score }) => ({ id, score: score * scale }));
}
