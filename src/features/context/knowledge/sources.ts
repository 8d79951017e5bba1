// What the user has asked to have in a library. A copy is kept beside the index, which can be rebuilt from it.
import type { Context } from '../../../plugin/index.ts';
import { hostPath, isObject, isWithin, tryParseJson } from '../../../util/index.ts';
import type { LibraryPaths } from './places.ts';

const VERSION = 1;

export interface Source {
  /** Of a file or a folder. */
  path: string;
  /** It was deleted from within another source, and stays out of that. */
  isExcluded: boolean;
}

/** A path belongs to the innermost source that it is in. */
export const ownerOf = (path: string, sources: readonly Source[]): Source | undefined =>
  sources.filter((source) => isWithin(source.path, path)).sort((a, b) => b.path.length - a.path.length)[0];

/** `undefined` when the file is damaged. */
export async function readSources({ sources: path }: LibraryPaths, { local }: Context): Promise<Source[] | undefined> {
  if (!(await local.stat(path))) return [];
  const stored = tryParseJson(new TextDecoder().decode(await local.readFile(path)));
  if (!isObject(stored)) return undefined;
  if (Number(stored.version) > VERSION) throw new Error(`${path} was written by a newer harness.`);
  const { sources, excluded = [] } = stored;
  if (!isPaths(sources) || !isPaths(excluded)) return undefined;
  return [
    ...sources.map((path) => ({ path, isExcluded: false })),
    ...excluded.map((path) => ({ path, isExcluded: true })),
  ];
}

const isPaths = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((path) => typeof path === 'string' && hostPath.isAbsolute(path));

/** An empty library has no such file. */
export async function writeSources(
  all: readonly Source[],
  { sources: path }: LibraryPaths,
  { local }: Context,
): Promise<void> {
  const paths = (isExcluded: boolean): string[] =>
    all.flatMap((one) => (one.isExcluded === isExcluded ? one.path : []));
  const text = JSON.stringify({ version: VERSION, sources: paths(false), excluded: paths(true) }, null, 2);
  if (all.length > 0) await local.writeFile(path, Buffer.from(`${text}\n`), 0o600);
  else if (await local.stat(path)) await local.remove(path);
}
