// Texts in a SQLite file, found by their words and, with an embedder, by their meaning.
import { statSync } from 'node:fs';
import { withLock } from '../../../../plugin/files.ts';
import { messageOf } from '../../../../util/index.ts';
import type { Embedder } from '../embedder.ts';
import { Database, isDamaged, setAside } from './database.ts';
import { fuse, type Hit } from './hits.ts';
import { keywordHits, type WordHit } from './keywords.ts';
import { indexable } from './terms.ts';
import { type Embedding, Vectors } from './vectors.ts';

/** Of each ranking that is fused. */
const CANDIDATES = 50;
const TELLING_COVERAGE = 0.5;
const QUOTED_COVERAGE = 0.9;
/** A search first makes this many missing vectors, at most. */
const EMBEDDED_ON_THE_WAY = 512;

const SCHEMA = `
  CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, body TEXT NOT NULL);
  CREATE VIRTUAL TABLE words USING fts5(title, body, content='', contentless_delete=1,
    tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* M*'");
  CREATE TABLE totals (entries INTEGER NOT NULL);
  INSERT INTO totals VALUES (0);
  CREATE TABLE embedding (model TEXT NOT NULL, dimensions INTEGER NOT NULL, baseline REAL);
  CREATE TABLE unembedded (id INTEGER PRIMARY KEY);
  CREATE TABLE removed (id INTEGER PRIMARY KEY);`;

export interface CorpusFile {
  path: string;
  /** Of the whole file's format. */
  version: number;
  /** The owner's own tables. A row that refers to `entries (id) ON DELETE CASCADE` goes with its entry. */
  schema: string;
}

export interface Search extends Embedding {
  limit: number;
  embedder?: Embedder;
  accepts?(id: number): boolean;
  /** Is told why meaning was left out, or only partly used. The search goes on by words. */
  onDegraded(why: string): void;
}

export class Corpus {
  readonly db: Database;
  /** The file was damaged and has been set aside, so its owner must fill this one again. */
  readonly wasReset: boolean;
  #vectors: Promise<Vectors> | undefined;

  constructor(db: Database, wasReset: boolean) {
    this.db = db;
    this.wasReset = wasReset;
  }

  /** In a transaction. Gives an id that is never used again. */
  add(title: string, body: string): number {
    const { db } = this;
    const id = db.run('INSERT INTO entries (title, body) VALUES (?, ?)', title, body);
    db.run('INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)', id, indexable(title), indexable(body));
    db.run('INSERT INTO unembedded VALUES (?)', id);
    db.run('UPDATE totals SET entries = entries + 1');
    return id;
  }

  /** In a transaction. */
  remove(id: number): void {
    const { db } = this;
    if (!db.get('DELETE FROM entries WHERE id = ? RETURNING id', id)) return;
    db.run('DELETE FROM words WHERE rowid = ?', id);
    if (!db.get('DELETE FROM unembedded WHERE id = ? RETURNING id', id)) db.run('INSERT INTO removed VALUES (?)', id);
    db.run('UPDATE totals SET entries = entries - 1');
  }

  vectors(embedder: Embedder): Promise<Vectors> {
    this.#vectors ??= Vectors.open(this.db, embedder);
    return this.#vectors;
  }

  /** The best first. An entry may be gone by the time that its hit is looked up. */
  async search(query: string, search: Search): Promise<Hit[]> {
    const { limit, embedder, accepts = () => true, signal, onDegraded } = search;
    const wanted = embedder ? Math.max(limit, CANDIDATES) : limit;
    const byWords = keywordHits(query, this.db, wanted, accepts);
    if (!embedder || query.trim() === '') return byWords.slice(0, limit);
    try {
      const vectors = await this.vectors(embedder);
      const withheld = await vectors.catchUp(search, EMBEDDED_ON_THE_WAY);
      const missing = vectors.missing - withheld;
      if (missing > 0) onDegraded(`${missing} entries have no vector yet, and are found only by their words.`);
      const byMeaning = await vectors.hits(query, wanted, signal, accepts);
      return (missing > 0 ? fuse([byWords, byMeaning]) : weighed(byWords, byMeaning)).slice(0, limit);
    } catch (error) {
      if (signal.aborted || isDamaged(error)) throw error;
      onDegraded(`Searching by words alone. ${messageOf(error)}`);
      return byWords.slice(0, limit);
    }
  }
}

/** Meaning counts double, unless the question is all but quoted, as a name or an error message is. */
function weighed(byWords: readonly WordHit[], byMeaning: readonly Hit[]): Hit[] {
  // When nothing is near in meaning, a stray word in common is chance.
  if (byMeaning.length === 0) return byWords.filter(({ coverage }) => coverage >= TELLING_COVERAGE);
  return fuse([byWords, byMeaning], [1, (byWords[0]?.coverage ?? 0) >= QUOTED_COVERAGE ? 1 : 2]);
}

/** Opens the file for `work` alone. If it turns out damaged, it is set aside and `work` is run again on a new one. */
export async function withCorpus<T>(
  file: CorpusFile,
  signal: AbortSignal,
  work: (corpus: Corpus) => Promise<T> | T,
): Promise<T> {
  const identity = (): number | undefined => statSync(file.path, { throwIfNoEntry: false })?.ino;
  const opened = identity();
  try {
    return await attempt(file, false, signal, work);
  } catch (error) {
    if (!isDamaged(error)) throw error;
    // Another process may have found it so first.
    await withLock(`${file.path}.lock`, signal, async () => identity() === opened && setAside(file.path));
    return attempt(file, true, signal, work);
  }
}

async function attempt<T>(
  { path, version, schema }: CorpusFile,
  wasReset: boolean,
  signal: AbortSignal,
  work: (corpus: Corpus) => Promise<T> | T,
): Promise<T> {
  const db = await Database.open(path, signal);
  try {
    const stored = (): number => db.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
    if (stored() === 0)
      await db.transaction(() => stored() === 0 && db.exec(`${SCHEMA} ${schema}; PRAGMA user_version = ${version}`));
    if (stored() !== version) throw new Error(`${path} was written by a newer harness.`);
    return await work(new Corpus(db, wasReset));
  } finally {
    db.close();
  }
}
