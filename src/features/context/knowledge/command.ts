import { type Location, locate, notFound } from '../../../plugin/files.ts';
import type { Context, Tone } from '../../../plugin/index.ts';
import { displayPath, isWithin, plural, UsageError } from '../../../util/index.ts';
import { embedAll, extractAll } from './enrich.ts';
import help from './help.md';
import { ingest, removeAll } from './ingest.ts';
import { withLibrary } from './open.ts';
import { EMPTY, showDocuments, showSources, showStats } from './overview.ts';
import { type Passage, warningFor, whereIs } from './passage.ts';
import { existingLibraries, type LibraryPaths, libraryPathsOf } from './places.ts';
import { type Request, requestIn } from './request.ts';
import { search } from './search.ts';
import { settingsOf } from './settings.ts';
import { ownerOf } from './sources.ts';

const VERBS: Record<Request['verb'], (request: Request, context: Context) => Promise<void>> = {
  ingest: runIngest,
  search: runSearch,
  delete: runDelete,
  async list(request, context) {
    const locations = await librariesFor(request, context);
    if (request.words.length === 0) return showSources(locations, context);
    for (const word of request.words) await showDocuments((await locateNamed(word, context)).path, locations, context);
  },
  stats: async (request, context) => showStats(await librariesFor(request, context), context),
  help: async (_request, { ui }) => ui.show(help.trim()),
};

export async function runKnowledge(args: string, context: Context, argv?: readonly string[]): Promise<void> {
  const request = requestIn(args, argv);
  try {
    await VERBS[request.verb](request, context);
  } finally {
    context.ui.progress(undefined);
  }
}

const librariesFor = async ({ scope }: Request, context: Context): Promise<LibraryPaths[]> =>
  (await existingLibraries(context)).filter((location) => !scope || location.scope === scope);

/** The terminal completes a path after an `@`, and leaves that in place. */
async function locateNamed(word: string, context: Context): Promise<Location> {
  const literal = await locate(word, context);
  if (!/^@./.test(word) || (await context.workspace.stat(literal.path))) return literal;
  const mentioned = await locate(word.slice(1), context);
  return (await context.workspace.stat(mentioned.path)) ? mentioned : literal;
}

async function runIngest({ words, scope = 'project', wantsGraph }: Request, context: Context): Promise<void> {
  const location = await libraryPathsOf(scope, context);
  const named: string[] = [];
  for (const word of words) {
    if (word === '' || /^https?:\/\//.test(word)) throw new UsageError('Only files and folders can be ingested.');
    const location = await locateNamed(word, context);
    if (!(await context.workspace.stat(location.path)))
      throw new UsageError((await notFound(location, context)).message);
    named.push(location.path);
  }
  await withLibrary(location, context, async (library) => {
    const earlier = library.sources();
    // Naming a folder again brings back what was deleted from it.
    await library.changeSources(
      (sources) => [
        ...sources.filter(({ path, isExcluded }) => !isExcluded || !named.some((root) => isWithin(root, path))),
        ...named.map((path) => ({ path, isExcluded: false })),
      ],
      context,
    );
    const roots = named.length > 0 ? named : earlier.flatMap(({ path, isExcluded }) => (isExcluded ? [] : path));
    if (roots.length === 0) throw new UsageError('"knowledge ingest" needs a file or a folder.');
    const tally = await ingest(library, roots, context, named);
    const withoutDocuments = named.filter(
      (path) => !earlier.some((one) => one.path === path) && library.documentsIn(path).length === 0,
    );
    if (withoutDocuments.length > 0)
      await library.changeSources((sources) => sources.filter(({ path }) => !withoutDocuments.includes(path)), context);
    if (withoutDocuments.length === roots.length) throw new Error('Nothing was ingested.');
    const counts = Object.entries(tally).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
    context.ui.show(
      `Documents: ${counts.join(', ') || 'none'}.\nThe ${scope} library has ${plural(library.count('chunks'), 'passage')}.`,
    );
    await embedAll(library, context);
    if (wantsGraph || settingsOf(context).graph) await extractAll(library, context);
  });
}

async function runDelete(request: Request, context: Context): Promise<void> {
  const { words, scope = 'project' } = request;
  if (words.length === 0 || words.includes('')) throw new UsageError('"knowledge delete" needs a file or a folder.');
  const paths = await Promise.all(words.map(async (word) => (await locateNamed(word, context)).path));
  const isNamed = (path: string): boolean => paths.some((root) => isWithin(root, path));
  await withLibrary(await libraryPathsOf(scope, context), context, async (library) => {
    const documents = paths.flatMap((path) => library.documentsIn(path).map((document) => document.path));
    const held = [...documents, ...library.sources().map(({ path }) => path)];
    const unknown = paths.find((root) => !held.some((path) => isWithin(root, path)));
    if (unknown)
      throw new UsageError(
        `${displayPath(unknown, context.cwd)} is not in the ${scope} library. See "knowledge list".`,
      );
    const removed = await removeAll(library, documents, context);
    await library.changeSources((sources) => {
      const left = sources.filter(({ path }) => !isNamed(path));
      return [...left, ...paths.flatMap((path) => (ownerOf(path, left) ? { path, isExcluded: true } : []))];
    }, context);
    context.ui.show(`Took ${plural(removed, 'document')} out of the library. No file was touched.`);
  });
}

async function runSearch(request: Request, context: Context): Promise<void> {
  const { words, limit, mode, wantsJson } = request;
  const { ui } = context;
  const text = words.join(' ').trim();
  if (text === '') throw new UsageError('"knowledge search" needs some words.');
  const locations = await librariesFor(request, context);
  const passages = await search({ text, limit, mode }, locations, context);
  if (wantsJson) ui.show(asJson(passages));
  else if (passages.length === 0) ui.show(locations.length > 0 ? 'No passage matches.' : EMPTY);
  else {
    const lines = passages.flatMap(linesOf).slice(0, -1);
    ui.show({ kind: 'text', text: lines.map(([line]) => line).join('\n'), tones: lines.map(([, tone]) => tone) });
  }
}

function linesOf(passage: Passage): [string, Tone?][] {
  const warning = warningFor(passage);
  return [
    [whereIs(passage).replaceAll('\n', ' '), 'accent'],
    [passage.heading, 'muted'],
    ...(warning ? [[warning, 'warn'] satisfies [string, Tone]] : []),
    ...passage.text.split('\n').map((line): [string] => [line]),
    [''],
  ];
}

/** Front ends rewrite characters that can't be seen, so those are escaped. */
const asJson = (passages: readonly Passage[]): string =>
  JSON.stringify(passages).replace(/[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (character) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
