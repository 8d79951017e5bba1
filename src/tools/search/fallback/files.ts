import { posix } from 'node:path';
import type { Host } from '../../../core/host.ts';
import { QUIET_LISTING } from '../../../permissions/git/quiet.ts';
import { streamLines } from '../lines.ts';
import script from './files.sh';
import { type Pattern, patternOf, pruning } from './filters.ts';
import { needsRipgrep } from './query.ts';

const MAX_FILES = 1_000_000;
const MAX_IGNORE_CHARS = 4_000_000;
const NOT_FOUND = 127;
/** Each outranks those before it. */
const IGNORE_FILES = ['.gitignore', '.ignore', '.rgignore'];

/** The files under a folder, relative to it, in ripgrep's order. */
export async function listFiles(
  path: string,
  { heedsIgnoreFiles, follows }: { heedsIgnoreFiles: boolean; follows?: boolean },
  signal: AbortSignal,
  host: Host,
): Promise<{ names: string[]; timedOut: boolean }> {
  const cwd = await host.realPath(path);
  const found = new Set<string>();
  const onLine = (name: string): boolean => found.add(name.replace(/^\.\/+/, '')).size <= MAX_FILES;
  const argv = ['sh', '-c', script, 'sh', heedsIgnoreFiles ? 'yes' : '', follows ? '-L' : ''];
  const { code, complaint, timedOut } = await streamLines({ argv, cwd, env: QUIET_LISTING, signal, onLine }, host, {
    separator: '\0',
    maxComplaint: MAX_IGNORE_CHARS,
  });
  if (code === NOT_FOUND) throw needsRipgrep('Without find and xargs, listing files');
  if (found.size > MAX_FILES) throw needsRipgrep(`A search of over ${MAX_FILES} files`, 'narrow the path');
  const isIgnored = ignoredBy(heedsIgnoreFiles ? complaint : '', cwd);
  // Folder by folder: a slash sorts before every other character.
  const keys = [...found].filter((name) => !isIgnored(name)).map((name) => name.replaceAll('/', '\0'));
  return { names: keys.sort().map((key) => key.replaceAll('\0', '/')), timedOut };
}

/** `told` has the path and the text of each ignore file. The nearest that speaks of a path decides. */
function ignoredBy(told: string, cwd: string): (name: string) => boolean {
  const texts = new Map(
    Array.from(told.matchAll(/([^\0]*)\0([^\0]*)\0/g), ([, path = '', text = '']) => [posix.resolve(cwd, path), text]),
  );
  const inForce = new Map<string, Pattern[]>();
  const patternsIn = (folder: string): Pattern[] => {
    const patterns = inForce.get(folder) ?? [
      ...(folder === '/' ? [] : patternsIn(posix.dirname(folder))),
      ...IGNORE_FILES.flatMap((name) => patternsOf(texts.get(posix.join(folder, name)) ?? '', folder)),
    ];
    inForce.set(folder, patterns);
    return patterns;
  };
  return pruning((name, isFolder) => {
    const path = posix.join(cwd, name);
    return patternsIn(posix.dirname(path)).findLast(({ matches }) => matches(path, isFolder))?.isNegated === false;
  });
}

function patternsOf(text: string, folder: string): Pattern[] {
  const start = folder === '/' ? 1 : folder.length + 1;
  return text
    .split(/\r?\n/)
    .map((line) => (line.endsWith('\\ ') ? line : line.trimEnd()))
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map(patternOf)
    .map(({ isNegated, matches }) => ({
      isNegated,
      matches: (path, isFolder) => matches(path.slice(start), isFolder),
    }));
}
