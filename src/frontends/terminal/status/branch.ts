import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** Read from the repository's files, since starting git would cost more than the rest of the first screen. */
export function branchOf(folder: string): string | undefined {
  try {
    const marker = join(folder, '.git');
    const stats = statSync(marker, { throwIfNoEntry: false });
    if (!stats) return dirname(folder) === folder ? undefined : branchOf(dirname(folder));
    const store = stats.isFile() ? resolve(folder, readFileSync(marker, 'utf8').replace('gitdir:', '').trim()) : marker;
    const head = statSync(join(store, 'HEAD')).isFile() ? readFileSync(join(store, 'HEAD'), 'utf8').trim() : '';
    return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? head.slice(0, 7);
  } catch {
    return undefined;
  }
}
