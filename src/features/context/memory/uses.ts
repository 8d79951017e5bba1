// How often each memory has answered a lookup. It is kept outside the index, which can be thrown away.
import type { Context } from '../../../plugin/index.ts';
import { readHousekeeping, writeHousekeeping } from './housekeeping.ts';

/** Of those that were used last. */
const MAX_COUNTED = 1000;

export async function readUses(context: Context): Promise<Map<string, number>> {
  const { counts } = await readHousekeeping('uses.json', context);
  return new Map(
    Array.isArray(counts) ? counts.filter(Array.isArray).map(([id, count]) => [id, Number(count) || 0]) : [],
  );
}

/** Two processes may lose one of each other's counts, which is not worth a lock. */
export async function countUse(id: string, context: Context): Promise<void> {
  const uses = await readUses(context);
  const others = [...uses].filter(([other]) => other !== id);
  const counts = [...others, [id, (uses.get(id) ?? 0) + 1]].slice(-MAX_COUNTED);
  await writeHousekeeping('uses.json', { counts }, context).catch(() => {});
}
