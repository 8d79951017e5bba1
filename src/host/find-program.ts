import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The folders of a PATH. A relative one is left out, since it would let a project supply a program. */
export const pathFolders = (path = ''): string[] => path.split(delimiter).filter((folder) => folder.startsWith('/'));

export const findProgram = (name: string, folders: readonly string[]): string | undefined =>
  folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
