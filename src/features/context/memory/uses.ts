// How often each memory has answered a lookup. It is kept outside the index, which can be thrown away.
import type { Context } from '../../../plugin/index.ts';
import { readKept, writeKept } from './kept.ts';

/** Of those that were used last. */
const MAX_COUNTED = 1000;

export async function readUses(context: Context): Promise<Map<string, number>> {
  const { counts } = await readKept('uses.json', context);
  return new Map(
    Array.isArray(counts) ? counts.filter(Array.isArray).map(([id, count]) => [id, Number(count) || 0]) : [],
  );
}

/** Two processes may lose one of each other's counts, which is not worth a lock. */
export async function countUses(ids: readonly string[], context: Context): Promise<void> {
  if (ids.length === 0) return;
  const uses = await readUses(context);
  const others = [...uses].filter(([id]) => !ids.includes(id));
  const counts = [...others, ...ids.map((id) => [id, (uses.get(id) ?? 0) + 1])].slice(-MAX_COUNTED);
  await writeKept('uses.json', { counts }, context).catch(() => {});
}
