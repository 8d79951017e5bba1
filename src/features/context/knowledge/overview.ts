// `list` and `stats`.

import type { Context } from '../../../plugin/index.ts';
import { displayPath, formatBytes, plural, UsageError } from '../../../util/index.ts';
import { hiddenTest, stalenessOf } from './files.ts';
import type { Document, Library } from './library.ts';
import { withLibrary } from './open.ts';
import { pacer } from './pace.ts';
import type { LibraryPaths } from './places.ts';

export const EMPTY = 'The library is empty. "knowledge ingest PATH" fills it.';

const TITLES = { project: 'Project library', global: 'Global library' };

/** A table for each library that has rows. Resolves to whether any had. */
async function showTables(
  locations: readonly LibraryPaths[],
  context: Context,
  rowsOf: (library: Library) => Promise<string[][]>,
): Promise<boolean> {
  let hasShown = false;
  for (const location of locations) {
    const rows = await withLibrary(location, context, rowsOf);
    context.ui.progress(undefined);
    if (rows.length > 0) context.ui.show({ kind: 'table', title: TITLES[location.scope], rows });
    hasShown ||= rows.length > 0;
  }
  return hasShown;
}

/** Tells what is amiss with a document, if anything. */
function stalenessChecker(context: Context): (document: Document) => Promise<string | undefined> {
  const [isHidden, pace] = [hiddenTest(context), pacer(context)];
  return async (document) => {
    await pace('Looking for changes');
    return isHidden(document) ? 'hidden' : stalenessOf(document, context);
  };
}

export async function showSources(locations: readonly LibraryPaths[], context: Context): Promise<void> {
  const stateOf = stalenessChecker(context);
  const hasShown = await showTables(locations, context, async (library) => {
    const rows: string[][] = [];
    for (const { path, isExcluded } of library.sources()) {
      const documents = library.documentsIn(path);
      const states = new Map<string, number>();
      for (const document of documents) {
        const state = await stateOf(document);
        if (state) states.set(state, (states.get(state) ?? 0) + 1);
      }
      const facts = [
        plural(documents.length, 'document'),
        ...Array.from(states, ([state, count]) => `${count} ${state}`),
      ];
      rows.push([displayPath(path, context.cwd), isExcluded ? 'left out' : facts.join(', ')]);
    }
    return rows;
  });
  if (!hasShown) context.ui.show(EMPTY);
}

export async function showDocuments(path: string, locations: readonly LibraryPaths[], context: Context): Promise<void> {
  const stateOf = stalenessChecker(context);
  const hasShown = await showTables(locations, context, async (library) => {
    const rows: string[][] = [];
    for (const document of library.documentsIn(path)) {
      const facts = [plural(document.chunks, 'passage'), await stateOf(document)];
      rows.push([displayPath(document.path, context.cwd), facts.filter(Boolean).join(', ')]);
    }
    return rows;
  });
  if (!hasShown) throw new UsageError(`${displayPath(path, context.cwd)} is not in the library. See "knowledge list".`);
}

export async function showStats(locations: readonly LibraryPaths[], context: Context): Promise<void> {
  const hasShown = await showTables(locations, context, async (library) => {
    if (library.sources().length === 0) return [];
    const { index } = library.location;
    const passages = library.count('chunks');
    const extracted = library.count('chunks WHERE event IS NOT NULL');
    const entities = library.count('(SELECT DISTINCT entity FROM mentions)');
    const model = library.db.get<{ model: string }>('SELECT model FROM embedding')?.model;
    const files = await context.local.inspect([index, `${index}-wal`]);
    return [
      ['Documents', String(library.count('documents'))],
      ['Passages', String(passages)],
      ['Vectors', model ? `${passages - library.count('unembedded')}, from ${model}` : 'none'],
      ['Entities', extracted > 0 ? `${entities}, from ${plural(extracted, 'passage')}` : 'none'],
      ['Size', formatBytes(files.reduce((sum, file) => sum + (file?.size ?? 0), 0))],
      ['Index', index],
    ];
  });
  if (!hasShown) context.ui.show(EMPTY);
}
