// The entities that chunks mention, and the ways from one chunk to another through them.
import { headOf } from '../../../util/index.ts';
import { bestFirst, fuse, type Hit } from '../shared/search/hits.ts';
import type { Library } from './library.ts';

/** An entity that more chunks mention says nothing about any of them. */
const MAX_MENTIONS = 100;
/** Of each ranking, how many hits are hopped from. */
const SEEDS = 5;
const MAX_ENTITIES = 12;

/** One spelling for each, without what a model puts around a name. */
export function entitiesIn(names: unknown): string[] {
  const spelt = (Array.isArray(names) ? names : []).flatMap((name) =>
    typeof name === 'string' ? spellingOf(name) || [] : [],
  );
  return [...new Set(spelt)].slice(0, MAX_ENTITIES);
}

const spellingOf = (name: string): string =>
  headOf(name, 100)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}+#]+/gu, ' ')
    .trim()
    .replace(/^(?:the|an?) /, '')
    .replace(/(?<=[a-z]{2}[^siu ])s$/, '');

export const hasGraph = ({ db }: Library): boolean => db.get('SELECT 1 FROM mentions LIMIT 1') !== undefined;

/** Widens a ranking with the chunks that mention `entities`, and then with those one shared entity away. */
export function widen(
  found: readonly Hit[],
  entities: readonly string[],
  { db }: Library,
  accepts: (id: number) => boolean,
): Hit[] {
  /** Each entity shares its weight among its chunks, so a hub gives each of them little. */
  const spread = (weights: [entity: string, weight: number, from?: number][]): Hit[] => {
    const scores = new Map<number, number>();
    for (const [entity, weight, from] of weights) {
      const rows = db.all<{ chunk: number }>(
        'SELECT chunk FROM mentions WHERE entity = ? LIMIT ?',
        entity,
        MAX_MENTIONS + 1,
      );
      if (rows.length > MAX_MENTIONS) continue;
      for (const { chunk } of rows)
        if (chunk !== from) scores.set(chunk, (scores.get(chunk) ?? 0) + weight / rows.length);
    }
    return Array.from(scores, ([id, score]) => ({ id, score: score / (1 + score) }))
      .filter(({ id }) => accepts(id))
      .sort(bestFirst);
  };
  const named = spread(entities.map((entity) => [entity, 1]));
  const hopped = spread(
    [found, named].flatMap((ranking) =>
      ranking
        .slice(0, SEEDS)
        .flatMap(({ id }, location) =>
          db
            .all<{ entity: string }>('SELECT entity FROM mentions WHERE chunk = ?', id)
            .map(({ entity }): [string, number, number] => [entity, 1 / (1 + location), id]),
        ),
    ),
  );
  return fuse([found, named, hopped]);
}
