import type { Context } from '../../../plugin/index.ts';
import { plural } from '../../../util/index.ts';
import { withCorpus } from '../shared/search/corpus.ts';
import { Library, SCHEMA, VERSION } from './library.ts';
import type { LibraryPaths } from './places.ts';
import type { Source } from './sources.ts';
import { readSources } from './sources.ts';

/** Opens a library for `work` alone. An index that is damaged or missing is first rebuilt from its sources. */
export async function withLibrary<T>(
  location: LibraryPaths,
  context: Context,
  work: (library: Library) => Promise<T> | T,
): Promise<T> {
  const { ui, local } = context;
  // Read before the index is, so that a library that another process is just beginning is not taken for a lost one.
  const listed = await readSources(location, context);
  if (!listed) {
    await local.writeFile(`${location.sources}.damaged`, await local.readFile(location.sources), 0o600);
    ui.warn(`${location.sources} is damaged. It is kept as sources.json.damaged, and written again from the index.`);
  }
  return withCorpus({ path: location.index, version: VERSION, schema: SCHEMA }, context.signal, async (corpus) => {
    const library = new Library(location, corpus);
    if (corpus.wasReset)
      ui.warn(`The ${location.scope} library's index was damaged. It is kept as ${location.index}.damaged`);
    if (!library.isFilled)
      await refill(library, corpus.wasReset ? await readSources(location, context) : listed, context);
    if (!listed || (listed.length === 0 && library.sources().length > 0))
      await library.changeSources((all) => all, context);
    return work(library);
  });
}

/** If it is cut short, it goes on the next time that the library is opened. */
async function refill(library: Library, listed: Source[] | undefined, context: Context): Promise<void> {
  if (listed?.length) {
    const { ingest } = await import('./ingest.ts');
    await library.changeSources((known) => [...listed, ...known], context);
    const roots = listed.flatMap(({ path, isExcluded }) => (isExcluded ? [] : path));
    const { added, unchanged } = await ingest(library, roots, context);
    context.ui.warn(
      `The ${library.location.scope} library was rebuilt from its sources: ${plural(added + unchanged, 'document')}.`,
    );
  }
  await library.markFilled();
}
