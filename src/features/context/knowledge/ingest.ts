import type { Context } from '../../../plugin/index.ts';
import {
  codeOf,
  displayPath,
  formatBytes,
  hashOf,
  hostPath,
  isWithin,
  messageOf,
  oneLine,
} from '../../../util/index.ts';
import type { Chunk } from './chunks.ts';
import { hiddenTest, stampOf } from './files.ts';
import { chunksIn, formatOf, maxBytesOf } from './formats.ts';
import type { Document, Library } from './library.ts';
import { pacer } from './pace.ts';
import { ownerOf } from './sources.ts';
import { documentsUnder } from './walk.ts';

const MAX_NAMED = 100;

export type Tally = Record<'added' | 'updated' | 'unchanged' | 'removed' | 'skipped', number>;

/** An unchanged file has no `chunks`. After a temporary failure, the library keeps what it has of the file. */
type ReadResult = { document: Document; chunks?: Chunk[] } | { skipReason: string; isTemporary: boolean };

/** Brings the library into line with what is now at these paths, each of which is in one of its sources. `named` are those that the user has just given. */
export async function ingest(
  library: Library,
  roots: readonly string[],
  context: Context,
  named: readonly string[] = [],
): Promise<Tally> {
  const { ui, cwd } = context;
  const tally: Tally = { added: 0, updated: 0, unchanged: 0, removed: 0, skipped: 0 };
  const skip = (path: string, why: string): void => {
    tally.skipped += 1;
    if (tally.skipped <= MAX_NAMED) ui.warn(`Skipped ${displayPath(path, cwd)}: ${why}.`);
  };
  const pace = pacer(context);
  try {
    const { present, vanished } = await survey(library, roots, skip, context);
    for (const [at, path] of present.entries()) {
      await pace(`Ingesting ${at + 1} of ${present.length}: ${displayPath(path, cwd)}`);
      const known = library.document(path);
      const isNamed = named.some((root) => isWithin(root, path));
      const reading = await read(path, known, isNamed, library, context);
      context.signal.throwIfAborted();
      if ('skipReason' in reading) {
        skip(path, reading.skipReason);
        if (known && !reading.isTemporary) vanished.push(path);
      } else if (reading.chunks) {
        await library.put(reading.document, reading.chunks);
        tally[known ? 'updated' : 'added'] += 1;
      } else {
        if (reading.document.stamp !== known?.stamp) await library.restamp(reading.document);
        tally.unchanged += 1;
      }
    }
    tally.removed = await removeAll(library, vanished, context);
    return tally;
  } finally {
    ui.progress(undefined);
  }
}

export async function removeAll(library: Library, paths: readonly string[], context: Context): Promise<number> {
  const pace = pacer(context);
  let removed = 0;
  for (const [at, path] of paths.entries()) {
    await pace(`Removing ${at + 1} of ${paths.length}`);
    if (await library.remove(path)) removed += 1;
  }
  return removed;
}

/** Sources that lie within a root are looked at by themselves, since a walk of the root may ignore them. */
async function survey(
  library: Library,
  roots: readonly string[],
  skip: (path: string, why: string) => void,
  context: Context,
): Promise<{ present: string[]; vanished: string[] }> {
  const { workspace, ui, cwd } = context;
  const sources = library.sources();
  const present = new Set<string>();
  const unseen: string[] = [];
  for (const { path, isExcluded } of sources) {
    if (isExcluded || !roots.some((root) => isWithin(root, path))) continue;
    ui.progress(`Looking through ${displayPath(path, cwd)}`);
    try {
      const info = await workspace.stat(path);
      if (!info) ui.warn(`${displayPath(path, cwd)} is gone. It stays a source until you delete it from the library.`);
      // Outside the project, it may be on a disk that is not mounted.
      if (!info && !isWithin(context.setup.root, path)) unseen.push(path);
      const files = info?.kind === 'folder' ? await documentsUnder(path, context) : info ? [path] : undefined;
      if (files?.length === 0)
        ui.warn(`${displayPath(path, cwd)} has no markdown, text, HTML or PDF file that is not ignored.`);
      for (const file of files ?? []) present.add(file);
    } catch (error) {
      context.signal.throwIfAborted();
      skip(path, reasonFor(error));
      unseen.push(path);
    }
  }
  const excluded = sources.some(({ isExcluded }) => isExcluded);
  if (excluded) for (const path of present) if (ownerOf(path, sources)?.isExcluded) present.delete(path);
  const known = new Set(roots.flatMap((root) => library.documentsIn(root).map(({ path }) => path)));
  // Another process may have added a source meanwhile.
  const newer = library.sources().filter(({ path }) => !sources.some((source) => source.path === path));
  const spared = [...unseen, ...newer.map(({ path }) => path)];
  return {
    present: [...present],
    vanished: [...known].filter((path) => !present.has(path) && !spared.some((folder) => isWithin(folder, path))),
  };
}

async function read(
  path: string,
  known: Document | undefined,
  isNamed: boolean,
  { location }: Library,
  context: Context,
): Promise<ReadResult> {
  const { workspace, setup } = context;
  try {
    const realPath = await workspace.realPath(path);
    const projectPath =
      location.scope === 'project' && isWithin(setup.root, path)
        ? hostPath.relative(setup.root, path)
        : (known?.projectPath ?? null);
    // The rule may be this project's alone.
    if (hiddenTest(context)({ path, realPath, projectPath }))
      return { skipReason: 'a Read rule hides it', isTemporary: location.scope === 'global' };
    // A pull can turn a document, or its folder, into a link to anything.
    if (!isNamed && projectPath !== null && realPath !== known?.realPath && !isWithin(setup.root, realPath))
      throw new Error('it now leads out of the project; name it to ingest it');
    const [status] = await workspace.inspect([realPath]);
    if (status?.kind !== 'file') throw new Error(status ? 'it is not a regular file' : 'it is gone');
    const stamp = stampOf(status);
    if (known?.stamp === stamp) return { document: known };
    const format = formatOf(path) ?? 'text';
    if (status.size > maxBytesOf(format))
      throw new Error(`it has ${formatBytes(status.size)}, and the limit is ${formatBytes(maxBytesOf(format))}`);
    const bytes = await workspace.readFile(realPath);
    const document = { path, realPath, projectPath, format, stamp, hash: hashOf(bytes) };
    return document.hash === known?.hash
      ? { document }
      : { document, chunks: await chunksIn(bytes, path, format, context) };
  } catch (error) {
    return { skipReason: reasonFor(error), isTemporary: codeOf(error) !== undefined };
  }
}

const reasonFor = (error: unknown): string =>
  codeOf(error) === 'EACCES' ? 'you may not read it' : oneLine(messageOf(error)).replace(/\.$/, '');
