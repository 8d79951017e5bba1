import { resolve } from 'node:path';
import { UsageError } from '../util/index.ts';
import { parseSettings, readSettingsFile, type SettingsText } from './file.ts';

/** The files that flags name, by path. Each is read once: it may be temporary, and no trust guards a change to it. */
export type GivenFiles = Map<string, SettingsText>;

/** The value of a flag that takes a path or JSON text. */
export async function readGiven(flag: string, source: string, cwd: string, known?: GivenFiles): Promise<SettingsText> {
  // `"$(cat file)"` keeps the file's byte-order mark.
  if (source.trimStart().startsWith('{')) return parseSettings(flag, source.replace(/^\ufeff/, ''));
  const path = resolve(cwd, source);
  const file = known?.get(path) ?? (await readSettingsFile(path));
  if (!file) throw new UsageError(`${flag}: there is no file ${source}.`);
  known?.set(path, file);
  return file;
}
