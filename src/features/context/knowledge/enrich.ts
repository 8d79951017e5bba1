// What is added to chunks once they are stored. Either step may be cut short, and the next ingest does the rest.

import type { Context } from '../../../plugin/index.ts';
import { messageOf, plural } from '../../../util/index.ts';
import { embedderOf } from '../shared/embedder.ts';
import { isDamaged } from '../shared/search/database.ts';
import { extract, isSlow } from './ask.ts';
import { hiddenTest, visibleIn } from './files.ts';
import type { Library } from './library.ts';

const AT_ONCE = 4;
const MAX_FAILURES_IN_A_ROW = 5;

export async function embedAll(library: Library, context: Context): Promise<void> {
  const { ui, signal } = context;
  try {
    const embedder = await embedderOf(context);
    if (!embedder) return;
    const onProgress = (done: number, all: number): void =>
      ui.progress(`Embedding ${done} of ${plural(all, 'passage')}`);
    await (await library.corpus.vectors(embedder)).catchUp({
      signal,
      onProgress,
      maySend: visibleIn(library, context),
    });
  } catch (error) {
    if (signal.aborted || isDamaged(error)) throw error;
    ui.warn(`Some passages have no vector yet, and are found by their words. ${messageOf(error)}`);
  }
}

/** Rejects if any passage is left, after storing all that were done. */
export async function extractAll(library: Library, context: Context): Promise<void> {
  const { ui, signal, smallModel } = context;
  const { db } = library;
  const isHidden = hiddenTest(context);
  // Those that have failed come last, so that they can't keep the rest waiting for ever.
  const pending = db
    .all<{ id: number }>('SELECT id FROM chunks WHERE event IS NULL ORDER BY failures, id')
    .map(({ id }) => id)
    .filter((id) => {
      const document = library.documentOf(id);
      return document && !isHidden(document);
    });
  if (pending.length === 0) return;
  ui.show(`Extracting entities takes ${plural(pending.length, 'request')} to ${smallModel.id || 'the small model'}.`);

  const queue = pending.values();
  let [done, failuresInARow] = [0, 0];
  let fault: string | undefined;
  const work = async (): Promise<void> => {
    for (const id of queue) {
      const limit = context.turns.limitReached();
      if (limit) fault = limit.error;
      if (limit || signal.aborted || failuresInARow >= MAX_FAILURES_IN_A_ROW) return;
      ui.progress(`Extracting entities: ${done} of ${pending.length}`);
      const chunk = library.chunk(id);
      // Another process may have done it, or removed it.
      const found = chunk?.event === null && (await extract(chunk, context).catch(messageOf));
      if (typeof found !== 'string') {
        if (found) await store(id, found, library);
        [done, failuresInARow] = [done + 1, 0];
      } else if (!signal.aborted) {
        [fault, failuresInARow] = [found, failuresInARow + 1];
        await db.transaction(() => db.run('UPDATE chunks SET failures = failures + 1 WHERE id = ?', id));
      }
    }
  };
  // All must have ended before the index is closed.
  const workers = await Promise.allSettled(Array.from({ length: isSlow(smallModel) ? 1 : AT_ONCE }, work));
  signal.throwIfAborted();
  for (const worker of workers) if (worker.status === 'rejected') throw worker.reason;
  if (done < pending.length)
    throw new Error(
      `Entities were extracted from ${done} of ${plural(pending.length, 'passage')}; "knowledge ingest --graph" does the rest. ${fault ?? ''}`.trim(),
    );
  ui.show(`Extracted entities from ${plural(done, 'passage')}.`);
}

function store(id: number, { event, entities }: { event: string; entities: string[] }, { db }: Library): Promise<void> {
  return db.transaction(() => {
    if (!db.get('UPDATE chunks SET event = ? WHERE id = ? AND event IS NULL RETURNING id', event, id)) return;
    for (const entity of entities) db.run('INSERT INTO mentions VALUES (?, ?)', entity, id);
  });
}
