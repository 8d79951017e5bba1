import { sqliteVecPath } from '../../../../plugin/files.ts';
import type { Embedder } from '../embedder.ts';
import { measureBaseline } from './baseline.ts';
import type { Database } from './database.ts';
import type { Hit } from './hits.ts';

const BATCH = 32;
const MAX_NEIGHBOURS = 1000;
/** On a scale from the model's baseline to 1. */
const MIN_SCORE = 0.25;

export interface Embedding {
  signal: AbortSignal;
  onProgress?(done: number, all: number): void;
  /** The text of an entry that this turns down is never sent to the model. */
  maySend?(id: number): boolean;
}

/** The entries' vectors. They are made after the entries, so a failure or a kill leaves only some still to make. */
export class Vectors {
  readonly #db: Database;
  readonly #embedder: Embedder;

  static async open(db: Database, embedder: Embedder): Promise<Vectors> {
    db.loadExtension(await sqliteVecPath());
    return new Vectors(db, embedder);
  }

  private constructor(db: Database, embedder: Embedder) {
    this.#db = db;
    this.#embedder = embedder;
  }

  /** How many entries have no vector from this model. */
  get missing(): number {
    const sql = this.#isCurrent ? 'SELECT count(*) AS count FROM unembedded' : 'SELECT entries AS count FROM totals';
    return this.#db.get<{ count: number }>(sql)?.count ?? 0;
  }

  /** Makes the missing vectors, at most `limit` of them. After a change of model that is all of them. Gives how many were withheld. */
  async catchUp({ signal, onProgress, maySend = () => true }: Embedding, limit = Infinity): Promise<number> {
    const db = this.#db;
    const all = Math.min(limit, this.missing);
    let withheld = 0;
    for (let [done, after] = [0, 0]; done < all; ) {
      signal.throwIfAborted();
      onProgress?.(done, all);
      const from = this.#isCurrent ? 'unembedded JOIN entries USING (id)' : 'entries';
      const next = db.all<{ id: number; title: string; body: string }>(
        `SELECT id, title, body FROM ${from} WHERE id > ? ORDER BY id LIMIT ?`,
        after,
        BATCH,
      );
      if (next.length === 0) break;
      const rows = next.filter(({ id }) => maySend(id));
      [done, after] = [done + rows.length, next.at(-1)?.id ?? after];
      withheld += next.length - rows.length;
      if (rows.length === 0) continue;
      const vectors = await this.#embedder.embed(
        rows.map(({ title, body }) => `${title}\n${body}`),
        'passage',
        signal,
      );
      await db.transaction(() => {
        this.#renewUnlessFor(vectors[0]?.length ?? 0);
        for (const [at, { id }] of rows.entries()) {
          // Another process may have embedded or removed it meanwhile.
          if (!db.get('DELETE FROM unembedded WHERE id = ? RETURNING id', id)) continue;
          db.run('INSERT INTO vectors (rowid, vector) VALUES (?, vec_int8(?))', BigInt(id), quantised(vectors[at]));
        }
      });
    }
    return withheld;
  }

  async hits(query: string, limit: number, signal: AbortSignal, accepts: (id: number) => boolean): Promise<Hit[]> {
    const db = this.#db;
    if (!this.#isCurrent) return [];
    const [vector] = await this.#embedder.embed([query], 'query', signal);
    if (db.get('SELECT 1 FROM removed LIMIT 1') || vector?.length !== this.#state?.dimensions)
      await db.transaction(() => this.#renewUnlessFor(vector?.length ?? 0));
    const { minSimilarity } = this.#embedder;
    const baseline = minSimilarity === undefined ? await this.#baseline(signal) : 0;
    const nearest = (count: number): Hit[] =>
      db
        .all<{ id: number; distance: number | null }>(
          'SELECT rowid AS id, distance FROM vectors WHERE vector MATCH vec_int8(?) AND k = ? ORDER BY distance',
          quantised(vector),
          BigInt(count),
        )
        // A vector of zeros has no distance.
        .map(({ id, distance }) => ({ id, score: Math.min(1, 1 - (distance ?? 2) / (1 - baseline)) }))
        .filter(({ score }) => score >= (minSimilarity ?? MIN_SCORE));
    const near = nearest(Math.min(limit, MAX_NEIGHBOURS));
    const accepted = near.filter(({ id }) => accepts(id));
    // A wider scan is slower, so it is made only when most of the places went to entries that are not accepted.
    if (near.length < limit || accepted.length >= limit / 2) return accepted;
    return nearest(MAX_NEIGHBOURS)
      .filter(({ id }) => accepts(id))
      .slice(0, limit);
  }

  async #baseline(signal: AbortSignal): Promise<number> {
    const stored = this.#state?.baseline;
    if (typeof stored === 'number') return stored;
    const baseline = await measureBaseline(this.#embedder, signal);
    await this.#db.transaction(() =>
      this.#db.run('UPDATE embedding SET baseline = ? WHERE model = ?', baseline, this.#embedder.id),
    );
    return baseline;
  }

  get #state(): { model: string; dimensions: number; baseline: number | null } | undefined {
    return this.#db.get('SELECT model, dimensions, baseline FROM embedding');
  }

  get #isCurrent(): boolean {
    return this.#state?.model === this.#embedder.id;
  }

  /** Also drops the vectors of removed entries, which a process without the extension can only list. */
  #renewUnlessFor(dimensions: number): void {
    const db = this.#db;
    if (dimensions === 0) throw new Error('The embedding model gave an empty vector.');
    if (!this.#isCurrent || this.#state?.dimensions !== dimensions) {
      db.exec(`DROP TABLE IF EXISTS vectors; DELETE FROM embedding; DELETE FROM removed;
        CREATE VIRTUAL TABLE vectors USING vec0(vector int8[${dimensions}] distance_metric=cosine);
        INSERT OR IGNORE INTO unembedded SELECT id FROM entries`);
      db.run('INSERT INTO embedding (model, dimensions) VALUES (?, ?)', this.#embedder.id, dimensions);
    }
    for (const { id } of db.all<{ id: number }>('DELETE FROM removed RETURNING id'))
      db.run('DELETE FROM vectors WHERE rowid = ?', BigInt(id));
  }
}

/** A byte for each dimension, which is a quarter as much to scan. The cosine takes no notice of the scale. */
function quantised(vector: Float32Array = new Float32Array()): Uint8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return new Uint8Array(Int8Array.from(vector, (value) => Math.round((127 * value) / largest)).buffer);
}
