// A path may be of this machine or of a far one, which is never Windows. So each is read in the style that it shows.
import { posix, win32 } from 'node:path';

const WINDOWS_ROOT = /^(?:[a-z]:[\\/]|\\\\)/i;

const isWindows = (path: string): boolean => process.platform === 'win32' && WINDOWS_ROOT.test(path);
const styleOf = (path: string): typeof posix => (isWindows(path) ? win32 : posix);

/** Git Bash calls `C:\dir` `/c/dir`. */
const withDrive = (path: string): string =>
  path.replace(/^\/([a-z])(?:\/|$)/i, (_all, drive) => `${drive.toUpperCase()}:/`);

/** Beside a Windows `folder`, a shell's spelling of a drive becomes the system's. Nothing else changes. */
export const fromShell = (path: string, folder: string): string => (isWindows(folder) ? withDrive(path) : path);

/** As `node:path`, for the paths of any host. */
export const hostPath = {
  basename: (path: string, ending?: string): string => styleOf(path).basename(path, ending),
  dirname: (path: string): string => styleOf(path).dirname(path),
  isAbsolute: (path: string): boolean => styleOf(path).isAbsolute(path),
  /** With forward slashes, as globs and git have them. */
  relative: (from: string, to: string): string =>
    isWindows(from) ? win32.relative(from, to).replaceAll('\\', '/') : posix.relative(from, to),
  resolve: (folder: string, ...paths: string[]): string =>
    styleOf(folder).resolve(folder, ...paths.map((path) => fromShell(path, folder))),
};

/** `folder`, and each one above it up to the root. */
export function foldersUp(folder: string): string[] {
  const parent = hostPath.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUp(parent)];
}

/** Windows takes either slash, and any case. */
const comparable = (path: string): string => (isWindows(path) ? path.replaceAll('\\', '/').toLowerCase() : path);

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  const [above, below] = [comparable(folder), comparable(path)];
  return below === above || below.startsWith(above.endsWith('/') ? above : `${above}/`);
}

/** What `path`, which is within `folder`, adds to it, with forward slashes. */
export function pathBelow(folder: string, path: string): string {
  const rest = path.slice(folder.length);
  return (isWindows(path) ? rest.replaceAll('\\', '/') : rest).replace(/^\//, '');
}

/** Makes a path absolute as a shell would, `~` included. */
export function absolutePath(path: string, cwd: string, home: string): string {
  if (path.includes('\0')) throw new Error('A path cannot hold a NUL character.');
  return path === '~' || path.startsWith('~/') ? hostPath.resolve(home, path.slice(2)) : hostPath.resolve(cwd, path);
}

/** Relative inside the project, absolute outside it. */
export function displayPath(path: string, cwd: string): string {
  return hostPath.isAbsolute(path) && isWithin(cwd, path) ? hostPath.relative(cwd, path) || '.' : path;
}

/** From just below the project's folder down to `path`, which may be a folder itself. Dependencies don't instruct. */
export function foldersDownTo(path: string, tops: readonly string[]): string[] {
  const isBelow = tops.some(
    (top) => top !== path && isWithin(top, path) && !path.slice(top.length).includes('/node_modules'),
  );
  return isBelow ? [...foldersDownTo(hostPath.dirname(path), tops), path] : [];
}
