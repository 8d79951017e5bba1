// Text files that Read shows and ripgrep misreads: source with a NUL in it, and text in a legacy encoding.
import { resolve } from 'node:path';
import type { Context } from '../../core/context.ts';
import { decodeText } from '../files/encoding.ts';
import type { Search } from './lines.ts';
import { ripgrep } from './ripgrep.ts';

const MAX_FILES = 1000;
const MAX_FILE_BYTES = 2 * 1024 * 1024;
const READ_AT_ONCE = 16;
const BINARY_TYPES = ['brotli', 'bzip2', 'gzip', 'lz4', 'lzma', 'pdf', 'xz', 'z', 'zstd'];

/** `args` are the filters of the search. */
type Scope = Omit<Search, 'onLine'> & { isWanted(file: string): boolean };

export interface OddFiles {
  /** By file, what `flagsFor` gives. */
  flags: Map<string, string[]>;
  /** There were too many to look at. */
  isCut: boolean;
}

/** Only kinds of file that ripgrep knows are looked at, so that pictures and data are not read through. */
export function filesWithNul(scope: Scope, context: Context): Promise<OddFiles> {
  const types = scope.args.some((arg) => arg.startsWith('--type=')) ? [] : ['--type=all'];
  const args = [...types, ...BINARY_TYPES.map((type) => `--type-not=${type}`), '--text', '--regexp=\\x00'];
  return find(args, scope, context);
}

/** Finds the files that are not UTF-8 by their lines that `.*` can't match. */
export const filesNotInUtf8 = (scope: Scope, context: Context): Promise<OddFiles> =>
  find(['--invert-match', '--regexp=^.*$'], scope, context);

/** The flags that make ripgrep read a file as Read does. None for one that is binary or large. */
export async function flagsFor(path: string, { workspace }: Context): Promise<string[]> {
  if (((await workspace.stat(path))?.size ?? Infinity) > MAX_FILE_BYTES) return [];
  const encoding = (await workspace.readFile(path).then(decodeText, () => undefined))?.encoding;
  if (!encoding) return [];
  return encoding.startsWith('UTF') ? ['--text'] : ['--text', `--encoding=${encoding.replace('Latin-1', 'latin1')}`];
}

async function find(args: string[], { isWanted, ...scope }: Scope, context: Context): Promise<OddFiles> {
  const files: string[] = [];
  const onLine = (file: string): boolean => !isWanted(file) || files.push(file) < MAX_FILES;
  const listing = ['--files-with-matches', `--max-filesize=${MAX_FILE_BYTES}`];
  await ripgrep({ ...scope, args: [...scope.args, ...args, ...listing], onLine }, context);
  const flags = new Map<string, string[]>();
  for (let at = 0; at < files.length; at += READ_AT_ONCE) {
    scope.signal.throwIfAborted();
    const look = async (file: string): Promise<void> => {
      const needed = await flagsFor(resolve(scope.cwd, file), context);
      if (needed.length > 0) flags.set(file, needed);
    };
    await Promise.all(files.slice(at, at + READ_AT_ONCE).map(look));
  }
  return { flags, isCut: files.length === MAX_FILES };
}
