// BM25 over FTS5's postings. Its own ranking is no use for small collections, where it weighs most words at nothing.
import type { Database } from './database.ts';
import { bestFirst, type Hit } from './hits.ts';
import { isUnspaced, termsOf } from './terms.ts';

/** The rarest words are scored first, and the rest only while the postings last: one for every eight entries, within these bounds. */
const [MIN_POSTINGS, MAX_POSTINGS] = [3000, 12_000];
/** A hit that scores less than this share of the best is taken for chance. */
const MIN_SHARE = 0.25;
/** A word that no entry has is more often filler than the point of the question. */
const ABSENT_WEIGHT = 0.3;
/** From this size on, a word that no entry has says that the question is about something else. */
const TELLING_SIZE = 200;
const MIN_COVERAGE_IF_FOREIGN = 0.4;
/** The most that repeats of a word add up to in FTS5's formula. */
const SATURATION = 2.2;

interface Term {
  phrase: string;
  entries: number;
}

export interface WordHit extends Hit {
  /** The share of the question's words that the entry has, the rare ones counting for more. */
  coverage: number;
}

/** Any word may match. Gives the best `limit` of those that are accepted. */
export function keywordHits(query: string, db: Database, limit: number, accepts: (id: number) => boolean): WordHit[] {
  const total = db.get<{ entries: number }>('SELECT entries FROM totals')?.entries ?? 0;
  const count = (phrase: string): number =>
    db.get<{ entries: number }>('SELECT count(*) AS entries FROM words WHERE words MATCH ?', phrase)?.entries ?? 0;
  const terms = termsOf(query)
    .map((word): Term => ({ phrase: `"${word}"`, entries: count(`"${word}"`) }))
    .sort((a, b) => a.entries - b.entries);
  const oddsOf = ({ entries }: Term): number => (total - entries + 0.5) / (entries + 0.5);
  const rarity = (term: Term): number => Math.log(1 + oddsOf({ ...term, entries: Math.max(1, term.entries) }));
  /** FTS5's own factor, which is divided out of its scores. */
  const theirRarity = (term: Term): number => Math.max(1e-6, Math.log(oddsOf(term)));

  const present = terms.filter(({ entries }) => entries > 0);
  const budget = Math.min(MAX_POSTINGS, Math.max(MIN_POSTINGS, Math.floor(total / 8)));
  const affordable = present.filter(
    (_term, at) => sum(present.slice(0, at + 1).map(({ entries }) => entries)) <= budget,
  );
  const scores = new Map<number, number>();
  const matched = new Map<number, number>();
  const add = (group: Term[]): void => {
    const worth = sum(group.map(rarity));
    const weight = worth / sum(group.map(theirRarity));
    for (const [id, score] of postings(group.map(({ phrase }) => phrase).join(' AND '), budget, db)) {
      scores.set(id, (scores.get(id) ?? 0) + score * weight);
      matched.set(id, (matched.get(id) ?? 0) + worth);
    }
  };
  for (const term of affordable) add([term]);
  // When every word is everywhere, the entries that have them all are the ones worth ranking.
  for (let size = Math.min(3, present.length); scores.size === 0 && size > 0; size -= 1) add(present.slice(0, size));

  const scored = affordable.length > 0 ? affordable : present.slice(0, 3);
  const [findable, absent] = [sum(scored.map(rarity)), sum(terms.filter(({ entries }) => entries === 0).map(rarity))];
  const whole = findable + ABSENT_WEIGHT * absent;
  // Pairs of characters often span two words, so their absence says nothing.
  const foreign = sum(terms.filter(({ entries, phrase }) => entries === 0 && !isUnspaced(phrase)).map(rarity));
  const minCoverage = total >= TELLING_SIZE && foreign >= findable ? MIN_COVERAGE_IF_FOREIGN : 0;

  const hits: WordHit[] = [];
  let best = 0;
  for (const { id, score } of Array.from(scores, ([id, score]) => ({ id, score })).sort(bestFirst)) {
    if (hits.length === limit || score < best * MIN_SHARE) break;
    const coverage = (matched.get(id) ?? 0) / (findable + absent);
    if (coverage < minCoverage || !accepts(id)) continue;
    best ||= score;
    hits.push({ id, score: Math.min(1, Math.sqrt(score / whole / SATURATION)), coverage });
  }
  return hits;
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** As one JSON text, which is several times quicker to fetch than as many rows. A title counts for three. */
function postings(match: string, limit: number, db: Database): [id: number, score: number][] {
  const { list = '[]' } =
    db.get<{ list: string }>(
      `WITH found AS MATERIALIZED (SELECT rowid AS id, -bm25(words, 3, 1) AS score FROM words WHERE words MATCH ? LIMIT ?)
       SELECT json_group_array(json_array(id, CAST(score * 1e12 AS INTEGER))) AS list FROM found`,
      match,
      BigInt(limit),
    ) ?? {};
  return (JSON.parse(list) as [number, number][]).map(([id, score]) => [id, score / 1e12]);
}
