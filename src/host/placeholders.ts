// A mount can't cover a path that is not there, so an empty folder stands in its place while a confined process runs.
// Sessions share a placeholder by each keeping a hold inside it: the system refuses to remove a folder that has any.
import { chmodSync, lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, codeOf } from '../util/index.ts';
import { runIfKilled } from './janitor.ts';
import { HOLD_PREFIX, isPlaceholder, PLACEHOLDER_MODE } from './transients.ts';

/** Where these stop us, they stop a confined process too. */
const UNWRITABLE = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR'];

/** Git leaves a folder that holds an ignored file, and this one ignores itself. */
const ANCHOR = '.gitignore';

let count = 0;

export interface Holding {
  /** The paths that now have something in their place. */
  held: string[];
  /** Keeps `git clean` and `git stash -u` from sweeping them away, which is worth its cost once a process lasts. */
  anchor(): void;
  release(): void;
}

export function holdPlaces(paths: readonly string[]): Holding {
  if (paths.length === 0) return { held: [], anchor() {}, release() {} };
  const name = `${HOLD_PREFIX}${process.pid}-${++count}`;
  const removal = ['rmdir', ...paths.flatMap((path) => [join(path, name), path])];
  let cleanups = [runIfKilled(removal)];
  const anchor = (): void => {
    if (cleanups.length !== 1) return;
    const files = paths.map((path) => join(path, name, ANCHOR));
    const [earlier] = cleanups;
    cleanups = [runIfKilled(['rm', '-f', ...files]), runIfKilled(removal)];
    earlier?.();
    for (const file of files) attempt(() => writeFileSync(file, '*\n'));
  };
  const release = (): void => {
    for (const path of paths) releaseHold(path, name);
    for (const cancel of cleanups.splice(0)) cancel();
  };
  try {
    return { held: paths.filter((path) => hold(path, name)), anchor, release };
  } catch (error) {
    release();
    throw new Error(`The sandbox could not protect the project's settings: ${codeOf(error)}.`);
  }
}

/** Whether `path` is a placeholder that nobody has put anything in. It then counts as not being there. */
export function isVacant(path: string): boolean {
  return isPlaceholderAt(path) && namesIn(path).every((name) => isHold(name) || isVacant(join(path, name)));
}

/** Makes way for a file, if a vacant placeholder is at `path`. */
export function vacate(path: string): void {
  if (!isVacant(path)) return;
  for (const name of namesIn(path)) removeHold(join(path, name));
  removeIfEmpty(path);
}

export function isPlaceholderAt(path: string): boolean {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats?.isDirectory() === true && isPlaceholder({ kind: 'folder', mode: stats.mode });
  } catch {
    return false;
  }
}

function hold(path: string, name: string, isRetry = false): boolean {
  try {
    const isNew = mkdirSync(path, { recursive: true, mode: PLACEHOLDER_MODE }) !== undefined;
    if (isNew || isPlaceholderAt(path)) mkdirSync(join(path, name));
    return true;
  } catch (error) {
    // The last session that held it has just let go.
    if (codeOf(error) === 'ENOENT' && !isRetry) return hold(path, name, true);
    if (UNWRITABLE.includes(codeOf(error) ?? '')) return false;
    if (codeOf(error) === 'EEXIST') return true;
    throw error;
  }
}

function releaseHold(path: string, name: string): void {
  if (!removeHold(join(path, name))) return;
  // The folders above it may have been made only to reach it.
  for (let folder = path; folder === path || isPlaceholderAt(folder); folder = dirname(folder)) {
    if (removeIfEmpty(folder)) continue;
    const holds = namesIn(folder).filter(isHold);
    if (!holds.every((other) => isAbandoned(other) && removeHold(join(folder, other)))) return;
    if (removeIfEmpty(folder)) continue;
    // Someone has moved in, so it becomes a folder like any other.
    if (isPlaceholderAt(folder) && !isVacant(folder)) chmodSync(folder, lstatSync(folder).mode & 0o6777);
    return;
  }
}

const isHold = (name: string): boolean => name.startsWith(HOLD_PREFIX);

function isAbandoned(hold: string): boolean {
  try {
    return !process.kill(Number.parseInt(hold.slice(HOLD_PREFIX.length), 10), 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

function removeHold(folder: string): boolean {
  if (removeIfEmpty(folder)) return true;
  attempt(() => rmSync(join(folder, ANCHOR)));
  return removeIfEmpty(folder);
}

function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}
