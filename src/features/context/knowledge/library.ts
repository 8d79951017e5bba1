// A library's tables. Every change to a document is one transaction.

import { withLock } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { hashOf } from '../../../util/index.ts';
import type { Corpus } from '../shared/search/corpus.ts';
import type { Database } from '../shared/search/database.ts';
import type { Chunk } from './chunks.ts';
import type { Format } from './formats.ts';
import type { LibraryPaths } from './places.ts';
import { type Source, writeSources } from './sources.ts';

export const VERSION = 1;
export const SCHEMA = `
  CREATE TABLE sources (path TEXT PRIMARY KEY, isExcluded INTEGER NOT NULL);
  CREATE TABLE unfilled AS SELECT 1 AS yet;
  CREATE TABLE documents (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, realPath TEXT NOT NULL, projectPath TEXT,
    format TEXT NOT NULL, stamp TEXT NOT NULL, hash TEXT NOT NULL);
  CREATE TABLE chunks (id INTEGER PRIMARY KEY REFERENCES entries (id) ON DELETE CASCADE, document INTEGER NOT NULL,
    hash TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, event TEXT, failures INTEGER NOT NULL DEFAULT 0);
  CREATE INDEX chunks_by_document ON chunks (document);
  CREATE TABLE mentions (entity TEXT NOT NULL, chunk INTEGER NOT NULL REFERENCES chunks (id) ON DELETE CASCADE,
    PRIMARY KEY (entity, chunk)) WITHOUT ROWID;
  CREATE INDEX mentions_by_chunk ON mentions (chunk)`;

export interface Document {
  /** Absolute, as it was named. */
  path: string;
  realPath: string;
  /** From the top of the worktree that it was ingested in, if it lies there. */
  projectPath: string | null;
  format: Format;
  /** Changes when the file may have, and is cheaper to get than `hash`. */
  stamp: string;
  hash: string;
}

export interface StoredChunk extends Chunk {
  id: number;
  /** What the small model says it is about. */
  event: string | null;
  document: Document;
}

const COLUMNS = 'path, realPath, projectPath, format, stamp, documents.hash';
/** `0` follows `/`, so the range is all that lies under a folder. */
const WITHIN = "(path = ?1 OR (path >= rtrim(?1, '/') || '/' AND path < rtrim(?1, '/') || '0'))";

export class Library {
  readonly location: LibraryPaths;
  readonly corpus: Corpus;
  readonly db: Database;

  constructor(location: LibraryPaths, corpus: Corpus) {
    this.location = location;
    this.corpus = corpus;
    this.db = corpus.db;
  }

  /** False for a new index, until it has all that its list of sources names. */
  get isFilled(): boolean {
    return !this.db.get('SELECT 1 FROM unfilled');
  }

  async markFilled(): Promise<void> {
    await this.db.transaction(() => this.db.run('DELETE FROM unfilled'));
  }

  sources(): Source[] {
    return this.db
      .all<{ path: string; isExcluded: number }>('SELECT path, isExcluded FROM sources ORDER BY path')
      .map(({ path, isExcluded }) => ({ path, isExcluded: isExcluded === 1 }));
  }

  /** In the index, and in the file beside it. */
  changeSources(change: (sources: Source[]) => Source[], context: Context): Promise<void> {
    const { db, location } = this;
    return withLock(`${location.sources}.lock`, context.signal, async () => {
      await db.transaction(() => {
        const changed = change(this.sources());
        db.run('DELETE FROM sources');
        for (const { path, isExcluded } of changed)
          db.run('INSERT OR REPLACE INTO sources VALUES (?, ?)', path, Number(isExcluded));
      });
      await writeSources(this.sources(), location, context);
    });
  }

  document(path: string): Document | undefined {
    return this.db.get(`SELECT ${COLUMNS} FROM documents WHERE path = ?`, path);
  }

  documentsIn(path: string): (Document & { chunks: number })[] {
    return this.db.all(
      `SELECT ${COLUMNS}, (SELECT count(*) FROM chunks WHERE document = documents.id) AS chunks
       FROM documents WHERE ${WITHIN} ORDER BY path`,
      path,
    );
  }

  documentOf(chunk: number): Document | undefined {
    return this.db.get(
      `SELECT ${COLUMNS} FROM chunks JOIN documents ON documents.id = document WHERE chunks.id = ?`,
      chunk,
    );
  }

  chunk(id: number): StoredChunk | undefined {
    const row = this.db.get<Omit<StoredChunk, 'document'> & Document>(
      `SELECT title AS heading, body AS text, first, last, event, ${COLUMNS}
       FROM chunks JOIN entries USING (id) JOIN documents ON documents.id = document WHERE chunks.id = ?`,
      id,
    );
    if (!row) return undefined;
    const { heading, text, first, last, event, ...document } = row;
    return { id, heading, text, first, last, event, document };
  }

  /** A chunk that was there already keeps its entry, and so its vector and entities, wherever it has moved. */
  put({ path, realPath, projectPath, format, stamp, hash }: Document, chunks: readonly Chunk[]): Promise<void> {
    const { db, corpus } = this;
    return db.transaction(() => {
      const document = db.run(
        'INSERT OR REPLACE INTO documents VALUES ((SELECT id FROM documents WHERE path = ?1), ?1, ?2, ?3, ?4, ?5, ?6)',
        ...[path, realPath, projectPath, format, stamp, hash],
      );
      const spare = new Map<string, number[]>();
      for (const old of db.all<{ id: number; hash: string }>(
        'SELECT id, hash FROM chunks WHERE document = ?',
        document,
      ))
        if (!spare.get(old.hash)?.push(old.id)) spare.set(old.hash, [old.id]);
      for (const { heading, text, first, last } of chunks) {
        const hash = hashOf(`${heading}\n${text}`);
        const kept = spare.get(hash)?.pop();
        if (kept) db.run('UPDATE chunks SET first = ?, last = ? WHERE id = ?', first, last, kept);
        else
          db.run(
            'INSERT INTO chunks (id, document, hash, first, last) VALUES (?, ?, ?, ?, ?)',
            ...[corpus.add(heading, text), document, hash, first, last],
          );
      }
      for (const id of [...spare.values()].flat()) corpus.remove(id);
    });
  }

  /** For a file that has been touched, and reads as it did. */
  async restamp({ path, realPath, stamp, hash }: Document): Promise<void> {
    const sql = 'UPDATE documents SET stamp = ?, realPath = ? WHERE path = ? AND hash = ?';
    await this.db.transaction(() => this.db.run(sql, stamp, realPath, path, hash));
  }

  /** Resolves to whether it was there. */
  remove(path: string): Promise<boolean> {
    const { db, corpus } = this;
    return db.transaction(() => {
      const document = db.get<{ id: number }>('DELETE FROM documents WHERE path = ? RETURNING id', path);
      if (!document) return false;
      for (const { id } of db.all<{ id: number }>('SELECT id FROM chunks WHERE document = ?', document.id))
        corpus.remove(id);
      return true;
    });
  }

  count(from: string): number {
    return this.db.get<{ count: number }>(`SELECT count(*) AS count FROM ${from}`)?.count ?? 0;
  }
}
