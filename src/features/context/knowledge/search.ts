import type { Context } from '../../../plugin/index.ts';
import { messageOf, UsageError } from '../../../util/index.ts';
import { type Embedder, embedderOf } from '../shared/embedder.ts';
import type { Hit } from '../shared/search/hits.ts';
import { entitiesOf, MAX_RERANKED, rerank } from './ask.ts';
import { visibleIn } from './files.ts';
import { hasGraph, widen } from './graph.ts';
import type { Library } from './library.ts';
import { withLibrary } from './open.ts';
import type { Found } from './passage.ts';
import { type Passage, passageOf } from './passage.ts';
import type { LibraryPaths } from './places.ts';

export const MODES = ['keyword', 'fused', 'graph'] as const;
export const DEFAULT_LIMIT = 5;

export interface Query {
  text: string;
  limit: number;
  /** By default, the most that the libraries and the settings allow. */
  mode?: (typeof MODES)[number];
}

export async function search(query: Query, locations: readonly LibraryPaths[], context: Context): Promise<Passage[]> {
  const { text, limit, mode } = query;
  const { ui, signal } = context;
  const orWarn =
    (instead: string) =>
    (error: unknown): undefined => {
      signal.throwIfAborted();
      ui.warn(`${instead} ${messageOf(error)}`);
    };
  const withoutGraph = orWarn('Searching without the graph.');
  if (mode === 'fused' && !(await embedderOf(context)))
    throw new UsageError('A fused search needs embeddings, which are off. See the setting "embeddings".');
  const embedder =
    mode === 'keyword' ? undefined : await embedderOf(context).catch(orWarn('Searching by words alone.'));
  const mayUseGraph = mode === undefined || mode === 'graph';
  let asked: Promise<string[] | undefined> | undefined;

  const plain: Found[] = [];
  const widened: Found[] = [];
  try {
    for (const location of locations) {
      const [own, wider] = await withLibrary(location, context, async (library) => {
        const usesGraph = mayUseGraph && hasGraph(library);
        const accepts = visibleIn(library, context);
        const hits = await hitsIn(library, text, Math.max(2 * limit, MAX_RERANKED), embedder, accepts, context);
        if (usesGraph) asked ??= entitiesOf(text, context).catch(withoutGraph);
        const entities = usesGraph && (await asked);
        const wider = entities ? widen(hits, entities, library, accepts).slice(0, MAX_RERANKED) : hits;
        return [foundIn(library, hits), entities ? foundIn(library, wider) : []];
      });
      plain.push(...own);
      widened.push(...(wider.length > 0 ? wider : own));
    }
  } finally {
    ui.progress(undefined);
  }
  if (mode === 'graph' && !asked) throw new UsageError('There is no graph yet. "knowledge ingest --graph" makes one.');

  const candidates = (await asked) ? distinct(byScore(widened)) : [];
  const picked = (candidates.length > 0 && (await rerank(text, candidates, context).catch(withoutGraph))) || [];
  // What only the graph led to is given only if the model picked it.
  const best = distinct([...picked, ...byScore(plain)]).slice(0, limit);
  return Promise.all(best.map((found) => passageOf(found, context)));
}

const hitsIn = (
  { corpus }: Library,
  text: string,
  limit: number,
  embedder: Embedder | undefined,
  accepts: (id: number) => boolean,
  { ui, signal }: Context,
): Promise<Hit[]> =>
  corpus.search(text, {
    limit,
    embedder,
    accepts,
    maySend: accepts,
    signal,
    onDegraded: (why) => ui.warnOnce(why),
    onProgress: (done, all) => ui.progress(`Embedding ${done} of ${all}`),
  });

const foundIn = (library: Library, hits: readonly Hit[]): Found[] =>
  hits.flatMap(({ id, score }) => {
    const chunk = library.chunk(id);
    return chunk ? { ...chunk, score, scope: library.location.scope } : [];
  });

const byScore = (found: readonly Found[]): Found[] => found.toSorted((a, b) => b.score - a.score);

/** A file may be in both libraries, or have been ingested in two worktrees. */
const distinct = (found: readonly Found[]): Found[] =>
  found.filter(
    (one, at) => found.findIndex(({ heading, text }) => heading === one.heading && text === one.text) === at,
  );
