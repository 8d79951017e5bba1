// The SQLite index of the three folders, which follows their files.

import type { Context, PathStatus } from '../../../plugin/index.ts';
import { messageOf } from '../../../util/index.ts';
import { type Corpus, withCorpus } from '../shared/search/corpus.ts';
import { MemoryFolder } from './folder.ts';
import { folderPathsOf, housekeeping, SCOPES, type Scope } from './paths.ts';
import { memoryStateOf } from './session-state.ts';
import { MemoryStore } from './store.ts';

const SCHEMA = `CREATE TABLE files (id TEXT PRIMARY KEY, stamp TEXT NOT NULL, entry INTEGER UNIQUE, flaw TEXT)`;
/** Files that go into the index in one transaction. */
const BATCH = 200;

export async function openFolders(context: Context): Promise<Record<Scope, MemoryFolder>> {
  const claude = new MemoryFolder((await folderPathsOf(context)).claude, context.local);
  return {
    project: await MemoryStore.open('project', context),
    global: await MemoryStore.open('global', context),
    claude,
  };
}

/** Each file that is left out or only partly understood, as a sentence. */
export async function flawsIn(context: Context): Promise<{ id: string; flaw: string }[]> {
  return withIndex(await openFolders(context), context, ({ db }) =>
    db.all('SELECT id, flaw FROM files WHERE flaw IS NOT NULL'),
  );
}

export function withIndex<T>(
  byScope: Record<Scope, MemoryFolder>,
  context: Context,
  work: (corpus: Corpus) => Promise<T> | T,
): Promise<T> {
  const path = housekeeping(byScope.project.folder, 'index-1.db');
  return withCorpus({ path, version: 1, schema: SCHEMA }, context.signal, async (corpus) => {
    if (corpus.wasReset)
      context.ui.warn('The index of memories was damaged, and has been made again from their files.');
    // A file that is edited in place leaves its folder as it was, so each turn looks at them all once.
    const last = memoryStateOf(context);
    const stamps = await context.local.inspect(SCOPES.map((scope) => byScope[scope].folder));
    const now = stamps.map((status) => status?.changedAt).join();
    if (last.indexedStamps !== now || !corpus.db.get('SELECT 1 FROM files LIMIT 1'))
      await syncIndex(byScope, corpus, context);
    last.indexedStamps = now;
    return work(corpus);
  });
}

const stampOf = ({ changedAt, size, inode }: PathStatus): string => `${changedAt} ${size} ${inode}`;

async function syncIndex(byScope: Record<Scope, MemoryFolder>, corpus: Corpus, { ui, signal }: Context): Promise<void> {
  const { db } = corpus;
  const indexed = new Map(
    db.all<{ id: string; stamp: string }>('SELECT id, stamp FROM files').map(({ id, stamp }) => [id, stamp]),
  );
  const drop = (id: string): void => {
    const entry = db.get<{ entry: number | null }>('DELETE FROM files WHERE id = ? RETURNING entry', id)?.entry;
    if (entry) corpus.remove(entry);
  };

  for (const scope of SCOPES) {
    const memoryFolder = byScope[scope];
    const listed = (await memoryFolder.list()).map(({ name, status }) => ({
      name,
      id: `${scope}/${name}`,
      stamp: stampOf(status),
    }));
    const changed = listed.filter(({ id, stamp }) => indexed.get(id) !== stamp);
    for (const { id } of listed) indexed.delete(id);
    for (let at = 0; at < changed.length; at += BATCH) {
      const rows = await Promise.all(
        changed.slice(at, at + BATCH).map(({ name, id, stamp }) =>
          memoryFolder.read(name).then(
            (memory) => ({ id, stamp, memory, flaw: memory?.flaw && `${memoryFolder.pathOf(name)}: ${memory.flaw}.` }),
            (error: unknown) => ({ id, stamp, memory: undefined, flaw: messageOf(error) }),
          ),
        ),
      );
      await db.transaction(() => {
        for (const { id, stamp, memory, flaw } of rows) {
          // Another process may have indexed it meanwhile, and be about to look up the entry that it made.
          if (db.get('SELECT 1 FROM files WHERE id = ? AND stamp = ?', id, stamp)) continue;
          drop(id);
          const entry =
            memory &&
            corpus.add(
              [memory.title, ...memory.tags].join(', '),
              [memory.description, memory.content].join('\n').trim(),
            );
          db.run('INSERT INTO files VALUES (?, ?, ?, ?)', id, stamp, entry ?? null, flaw ?? null);
        }
      });
      for (const { flaw } of rows) if (flaw) ui.warnOnce(flaw);
      // Yield, so that the terminal stays responsive.
      await new Promise(setImmediate);
      signal.throwIfAborted();
    }
  }
  if (indexed.size > 0) await db.transaction(() => [...indexed.keys()].forEach(drop));
}
