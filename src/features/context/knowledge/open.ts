import type { Context } from '../../../plugin/index.ts';
import { plural } from '../../../util/index.ts';
import { withCorpus } from '../shared/search/corpus.ts';
import { Library, SCHEMA, VERSION } from './library.ts';
import type { Place } from './places.ts';
import { readSources } from './sources.ts';

/** Opens a library for `work` alone. An index that is damaged or missing is first rebuilt from its sources. */
export async function withLibrary<T>(
  place: Place,
  context: Context,
  work: (library: Library) => Promise<T> | T,
): Promise<T> {
  const { ui, local } = context;
  // Read before the index is, so that a library that another process is just beginning is not taken for a lost one.
  const listed = await readSources(place, context);
  if (!listed) {
    await local.writeFile(`${place.sources}.damaged`, await local.readFile(place.sources), 0o600);
    ui.warn(`${place.sources} is damaged. It is kept as sources.json.damaged, and written again from the index.`);
  }
  return withCorpus({ path: place.index, version: VERSION, schema: SCHEMA }, context.signal, async (corpus) => {
    const library = new Library(place, corpus);
    if (corpus.wasReset)
      ui.warn(`The ${place.scope} library's index was damaged. It is kept as ${place.index}.damaged`);
    if (!library.isFilled) await refill(library, corpus.wasReset ? await readSources(place, context) : listed, context);
    if (!listed || (listed.length === 0 && library.sources().length > 0))
      await library.changeSources((all) => all, context);
    return work(library);
  });
}

/** If it is cut short, it goes on the next time that the library is opened. */
async function refill(
  library: Library,
  listed: Awaited<ReturnType<typeof readSources>>,
  context: Context,
): Promise<void> {
  if (listed?.length) {
    const { ingest } = await import('./ingest.ts');
    await library.changeSources((known) => [...listed, ...known], context);
    const { added, unchanged } = await ingest(
      library,
      listed.flatMap(({ path, isExcluded }) => (isExcluded ? [] : path)),
      context,
    );
    context.ui.warn(
      `The ${library.place.scope} library was rebuilt from its sources: ${plural(added + unchanged, 'document')}.`,
    );
  }
  await library.markFilled();
}
