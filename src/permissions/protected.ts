import { basename, join, relative, sep } from 'node:path';
import type { Places } from '../config/places.ts';
import { isWithin } from '../core/paths.ts';

const FOLDERS = new Set(['.git', '.agents', '.claude', '.harness-code', '.vscode', '.ssh']);
const FILES = new Set([
  '.mcp.json',
  '.claude.json',
  '.gitconfig',
  '.profile',
  '.bashrc',
  '.bash_profile',
  '.bash_login',
  '.bash_logout',
  '.bash_aliases',
  '.zshrc',
  '.zshenv',
  '.zprofile',
  '.zlogin',
  '.zlogout',
]);

export const PROTECTED_NAMES: readonly string[] = [...FOLDERS, ...FILES];

/** Whether writing here could make something run later, or change what the agent may do. */
export function isProtected(path: string, { cwd, home, state, claude }: Places): boolean {
  // A project may itself live in such a folder, as worktrees under .claude/ do.
  const below = isWithin(cwd, path) ? relative(cwd, path) : path;
  // Compared without case, since many file systems are.
  const segments = below.toLowerCase().split(sep);
  return (
    segments.some((segment) => FOLDERS.has(segment)) ||
    FILES.has(basename(path).toLowerCase()) ||
    (isWithin(claude, path) && !(isWithin(claude, cwd) && isWithin(cwd, path))) ||
    [state, join(home, '.ssh'), join(home, '.config', 'fish')].some((folder) => isWithin(folder, path))
  );
}
