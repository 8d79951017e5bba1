import * as fs from 'node:fs';
import { dirname } from 'node:path';
import type { PathStatus } from '../../core/host.ts';
import { attempt } from '../../util/index.ts';
import { realPathOf } from '../files.ts';
import { isPlaceholderAt } from '../placeholders.ts';

/** What the sandbox needs of a machine's files. What can't be looked at counts as absent. */
export interface Disk {
  /** Follows links. */
  kindOf(path: string): PathStatus['kind'] | undefined;
  realPath(path: string): string;
  /** What the link at `path` holds, if there is one. */
  linkAt(path: string): string | undefined;
  /** The text of `/proc/net/unix`. */
  socketTable(): string;
  isPlaceholder(path: string): boolean;
  /** Differs once something else is at `path`. */
  identityOf(path: string): string | undefined;
  /** Moves whatever is at `path` to `aside`, and makes it a link to `target`. */
  relink(path: string, target: string, aside: string): void;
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
  isPlaceholder: isPlaceholderAt,
  identityOf(path) {
    const stats = lstat(path);
    return stats && `${stats.ino} ${stats.birthtimeMs}`;
  },

  relink(path, target, aside) {
    const { mode } = fs.statSync(dirname(path));
    if ((mode & 0o300) !== 0o300) fs.chmodSync(dirname(path), mode | 0o300);
    if (lstat(path)) fs.renameSync(path, aside);
    fs.symlinkSync(target, path);
  },
};
