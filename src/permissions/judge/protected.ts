import type { Places } from '../../config/places.ts';
import { hostPath, isWithin, pathBelow } from '../../util/index.ts';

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
/** Those that take effect in a project's folder. The others do so only in the home folder. */
export const PROJECT_SETTINGS: readonly string[] = [
  '.git',
  '.agents',
  '.claude',
  '.harness-code',
  '.vscode',
  '.mcp.json',
];

/** Whether writing here could make something run later, or change what the agent may do. */
export function isProtected(path: string, { cwd, home, state, claude }: Places): boolean {
  // A project may itself live in such a folder, as worktrees under .claude/ do.
  const below = isWithin(cwd, path) ? hostPath.relative(cwd, path) : pathBelow('', path);
  // Compared without case, since many file systems are.
  const segments = below.toLowerCase().split('/');
  return (
    segments.some((segment) => FOLDERS.has(segment)) ||
    FILES.has(hostPath.basename(path).toLowerCase()) ||
    (isWithin(claude, path) && !(isWithin(claude, cwd) && isWithin(cwd, path))) ||
    [state, hostPath.resolve(home, '.ssh'), hostPath.resolve(home, '.config/fish')].some((folder) =>
      isWithin(folder, path),
    )
  );
}
