import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { loadSqlite, makePrivateFolder } from '../../../../plugin/files.ts';
import { codeOf, messageOf, sleep } from '../../../../util/index.ts';

/** SQLite's wait blocks the thread, so it is short, and `transaction` does the rest of the waiting. */
const BLOCKING_WAIT_MS = 200;
const WAIT_LIMIT_MS = 60_000;

export type Value = string | number | bigint | Uint8Array | null;

/** Only SQLite's word counts: a server's complaint of a "malformed" request must not cost the index. */
export const isDamaged = (error: unknown): boolean =>
  codeOf(error) === 'ERR_SQLITE_ERROR' &&
  /not a database|malformed|corrupt|vtable constructor failed|no such table|fts5: /i.test(messageOf(error));

const isBusy = (error: unknown): boolean => /database (?:table )?is locked/.test(messageOf(error));

/** One connection to a file that several processes share. */
export class Database {
  readonly #connection: DatabaseSyncInstance;
  readonly #signal: AbortSignal;
  readonly #statements = new Map<string, ReturnType<DatabaseSyncInstance['prepare']>>();

  /** `signal` ends any wait for another process. */
  static async open(path: string, signal: AbortSignal): Promise<Database> {
    const { DatabaseSync } = await loadSqlite().catch((error: unknown) => {
      throw new Error(`SQLite could not be loaded on this machine: ${messageOf(error)}`);
    });
    makePrivateFolder(dirname(path));
    const database = new Database(new DatabaseSync(path, { allowExtension: true, timeout: BLOCKING_WAIT_MS }), signal);
    try {
      await patiently(signal, () =>
        database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON'),
      );
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  private constructor(connection: DatabaseSyncInstance, signal: AbortSignal) {
    this.#connection = connection;
    this.#signal = signal;
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#prepared(sql).get(...values) as Row | undefined;
  }

  /** Gives the id of the row that was last inserted. */
  run(sql: string, ...values: Value[]): number {
    const statement = this.#prepared(sql);
    // That id is read after any statement, and FTS5's deletions leave one that is too large for a number.
    statement.setReadBigInts(true);
    return Number(statement.run(...values).lastInsertRowid);
  }

  /** All of `work` or none of it, once no other process is writing. */
  async transaction<T>(work: () => T): Promise<T> {
    return patiently(this.#signal, () => {
      this.exec('BEGIN IMMEDIATE');
      try {
        const result = work();
        this.exec('COMMIT');
        return result;
      } catch (error) {
        if (this.#connection.isTransaction) this.exec('ROLLBACK');
        throw error;
      }
    });
  }

  loadExtension(path: string): void {
    this.#connection.enableLoadExtension(true);
    this.#connection.loadExtension(path);
    this.#connection.enableLoadExtension(false);
  }

  close(): void {
    this.#connection.close();
  }

  #prepared(sql: string): ReturnType<DatabaseSyncInstance['prepare']> {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

async function patiently<T>(signal: AbortSignal, attempt: () => T): Promise<T> {
  for (const deadline = Date.now() + WAIT_LIMIT_MS; ; await sleep(10 + Math.random() * 40, signal)) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error)) throw error;
      if (Date.now() > deadline)
        throw new Error('Another process has been writing to the index for a minute. Try again.');
    }
  }
}

/** Keeps a damaged file as `PATH.damaged`, so that a new one can take its place. */
export function setAside(path: string): void {
  for (const ending of ['', '-wal'])
    if (existsSync(path + ending)) renameSync(path + ending, `${path}.damaged${ending}`);
  rmSync(`${path}-shm`, { force: true });
}
