// A mount can't cover a path that is not there, so an empty folder stands in its place while a confined process runs.
// Sessions share a placeholder by each keeping a hold inside it: the system refuses to remove a folder that has any.
import { chmodSync, lstatSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../core/errors.ts';
import { HOLD_PREFIX, isPlaceholder, PLACEHOLDER_MODE } from '../core/transients.ts';
import { runIfKilled } from './janitor.ts';

/** Where these stop us, they stop a confined process too. */
const UNWRITABLE = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR'];

let count = 0;

/** Gives the paths that now have something in their place, and the way to let go of them. */
export function holdPlaces(paths: readonly string[]): { held: string[]; release(): void } {
  if (paths.length === 0) return { held: [], release() {} };
  const name = `${HOLD_PREFIX}${process.pid}-${++count}`;
  const callOff = runIfKilled(['rmdir', ...paths.flatMap((path) => [join(path, name), path])]);
  const release = (): void => {
    for (const path of paths) letGo(path, name);
    callOff();
  };
  try {
    return { held: paths.filter((path) => hold(path, name)), release };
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
  for (const name of namesIn(path)) removeIfEmpty(join(path, name));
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

function letGo(path: string, name: string): void {
  if (!removeIfEmpty(join(path, name))) return;
  // The folders above it may have been made only to reach it.
  for (let folder = path; folder === path || isPlaceholderAt(folder); folder = dirname(folder)) {
    if (removeIfEmpty(folder)) continue;
    const holds = namesIn(folder).filter(isHold);
    if (!holds.every((other) => isAbandoned(other) && removeIfEmpty(join(folder, other)))) return;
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

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}
