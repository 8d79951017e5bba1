import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { PathStatus } from '../../core/host.ts';
import { attempt, makeOwnFolder, realPathOf } from '../files.ts';

/** What the sandbox needs of a machine's files. What can't be looked at counts as absent. */
export interface Disk {
  /** Follows links. */
  kindOf(path: string): PathStatus['kind'] | undefined;
  realPath(path: string): string;
  /** What the link at `path` holds, if there is one. */
  linkAt(path: string): string | undefined;
  /** The text of `/proc/net/unix`. */
  socketTable(): string;
  /** Moves what is at `path` to `keptAt`, and puts back the link that belongs there. Gives where it is now. */
  takeAway(path: string, keptAt: string, link: string | undefined): string;
}

const lstat = (path: string): fs.Stats | undefined => attempt(() => fs.lstatSync(path, { throwIfNoEntry: false }));

export const localDisk: Disk = {
  kindOf(path) {
    const stats = attempt(() => fs.statSync(path, { throwIfNoEntry: false }));
    return stats && (stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'special');
  },
  realPath: (path) => attempt(() => realPathOf(path)) ?? path,
  linkAt: (path) => (lstat(path)?.isSymbolicLink() ? attempt(() => fs.readlinkSync(path)) : undefined),
  socketTable: () => attempt(() => fs.readFileSync('/proc/net/unix', 'utf8')) ?? '',

  takeAway(path, keptAt, link) {
    const folder = dirname(path);
    const aside = join(folder, basename(keptAt));
    // A new name is enough to disarm it, and needs no right to what the process has made.
    const { mode } = fs.statSync(folder);
    if ((mode & 0o300) !== 0o300) fs.chmodSync(folder, mode | 0o300);
    if (lstat(path)) fs.renameSync(path, aside);
    if (link !== undefined) fs.symlinkSync(link, path);
    const isMoved = attempt(() => {
      makeOwnFolder(dirname(keptAt));
      attempt(() => fs.renameSync(aside, keptAt));
      if (lstat(aside)) {
        fs.cpSync(aside, keptAt, { recursive: true, verbatimSymlinks: true });
        fs.rmSync(aside, { recursive: true });
      }
      return true;
    });
    return isMoved ? keptAt : aside;
  },
};
