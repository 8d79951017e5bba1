import { isAbsolute, relative, resolve, sep } from 'node:path';

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Makes a path absolute as a shell would, `~` included. */
export function absolutePath(path: string, cwd: string, home: string): string {
  if (path.includes('\0')) throw new Error('A path cannot hold a NUL character.');
  return path === '~' || path.startsWith('~/') ? resolve(home, path.slice(2)) : resolve(cwd, path);
}

/** Relative inside the project, absolute outside it. */
export function displayPath(path: string, cwd: string): string {
  return isAbsolute(path) && isWithin(cwd, path) ? relative(cwd, path) || '.' : path;
}
