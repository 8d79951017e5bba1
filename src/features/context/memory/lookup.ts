// Finds memories by id or by words, and ranks them.

import type { Context } from '../../../plugin/index.ts';
import { embedderOf } from '../shared/embedder.ts';
import { wordsOf } from '../shared/search/terms.ts';
import type { Memory } from './memory.ts';
import { SCOPES, type Scope } from './paths.ts';
import { openFolders, withIndex } from './search-index.ts';
import { readUses } from './uses.ts';

/** How many more hits than are wanted get weighed by all that is known of them. */
const SPARE_HITS = 20;
const HALF_LIFE_MS = 60 * 24 * 3600_000;
const WEIGHTS = { relevance: 0.7, recency: 0.08, use: 0.07, project: 0.07, tags: 0.08 };

export interface Found {
  id: string;
  scope: Scope;
  memory: Memory;
  /** From 0 to 1. */
  score: number;
}

export interface Query {
  text: string;
  limit: number;
  scopes?: readonly Scope[];
  byWordsAlone?: boolean;
}

/** An id is `scope/name`, and the scope may be left out. */
export async function memoryNamed(id: string, context: Context): Promise<Found | undefined> {
  const byScope = await openFolders(context);
  const [, given, name = ''] = /^(?:(project|global|claude)\/)?(.*?)(?:\.md)?$/s.exec(id.trim()) ?? [];
  for (const scope of SCOPES.filter((one) => one === (given ?? one) && name.length <= 200)) {
    const memory = await byScope[scope].read(name);
    if (memory) return { id: `${scope}/${name}`, scope, memory, score: 1 };
  }
  return undefined;
}

export async function lookUp(query: Query, context: Context): Promise<Found[]> {
  const { text, limit, scopes = SCOPES, byWordsAlone } = query;
  const { ui, signal } = context;
  const byScope = await openFolders(context);
  const hits = await withIndex(byScope, context, async (corpus) => {
    const idOf = (entry: number): string =>
      corpus.db.get<{ id: string }>('SELECT id FROM files WHERE entry = ?', entry)?.id ?? '';
    const found = await corpus
      .search(text, {
        limit: limit + SPARE_HITS,
        embedder: byWordsAlone ? undefined : await embedderOf(context),
        accepts: (entry) => scopes.some((scope) => idOf(entry).startsWith(`${scope}/`)),
        signal,
        onProgress: (done, all) => ui.progress(`Embedding memories: ${done} of ${all}`),
        onDegraded: (why) => ui.warnOnce(why),
      })
      .finally(() => byWordsAlone || ui.progress(undefined));
    // Another process may have dropped an entry while the embedder was at work.
    return found.map(({ id, score }) => ({ id: idOf(id), score })).filter(({ id }) => id !== '');
  });

  const [uses, words] = [await readUses(context), new Set(wordsOf(text))];
  const ranked: Found[] = [];
  for (const { id, score } of hits) {
    const scope = id.slice(0, id.indexOf('/')) as Scope;
    const [memory] = await byScope[scope].readAll([id.slice(scope.length + 1)]);
    if (!memory) continue;
    const factors: typeof WEIGHTS = {
      relevance: 1,
      recency: 0.5 ** (Math.max(0, Date.now() - memory.updatedAt) / HALF_LIFE_MS),
      use: 1 - 1 / (1 + (uses.get(id) ?? 0) / 3),
      project: Number(scope !== 'global'),
      tags: Number(memory.tags.some((tag) => wordsOf(tag).every((word) => words.has(word)))),
    };
    // A share of its relevance, so that nothing else can lift a memory that does not answer.
    const weight = Object.entries(WEIGHTS).reduce(
      (sum, [name, share]) => sum + share * factors[name as keyof typeof WEIGHTS],
      0,
    );
    ranked.push({ id, scope, memory, score: score * weight });
  }
  return ranked.sort((a, b) => b.score - a.score).slice(0, limit);
}
