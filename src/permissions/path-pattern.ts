import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../core/paths.ts';

export interface PathPattern {
  matches(path: string): boolean;
  /** All that it matches is this file, or lies in this folder. Absent when only a search can tell. */
  fixed?: string;
  /** The folders that a search must cover. */
  roots: string[];
}

interface Anchors {
  cwd: string;
  root: string;
  home: string;
  /** What a single leading slash means in the file that the rule is from. */
  base: string;
}

/** A pattern as in .gitignore, anchored as Claude Code anchors it. One that stops things is read more widely. */
export function compilePathPattern(
  specifier: string,
  { cwd, root, home, base }: Anchors,
  isRestrictive: boolean,
): PathPattern {
  const [, lead = '', rest = ''] = /^(\/\/|~\/|\.\/|\/|)(.*)$/s.exec(specifier) ?? [];
  const isRelative = lead === '' || lead === './';
  const anchors = isRelative
    ? [...new Set([cwd, ...(isRestrictive ? [root] : [])])]
    : [lead === '//' ? '/' : lead === '~/' ? home : base];

  const glob = posix.normalize(rest || '.').replace(/\/(?:\*\*)?$/, '');
  const segments = glob.split('/');
  const climbs = segments.lastIndexOf('..') + 1;
  const roots = anchors.map((anchor) => posix.resolve(anchor, ...segments.slice(0, climbs)));
  const below = segments.slice(climbs).join('/').replace(/^\.$/, '') || '**';
  const isAtAnyDepth = lead === '' && climbs === 0 && (isRestrictive || !rest.replace(/\/$/, '').includes('/'));

  const pattern = (isAtAnyDepth ? `**/${below}` : below).replace(/[()|!+@]/g, (character, at, whole) =>
    character === '!' && whole[at - 1] === '[' ? character : `\\${character}`,
  );
  const nocase = isRestrictive && process.platform !== 'linux';
  const fits = picomatch([pattern, `${pattern}/**`], {
    dot: true,
    nobrace: true,
    noextglob: true,
    posix: true,
    nocase,
  });
  const isFixed = !isAtAnyDepth && roots.length === 1 && !/[*?[\\]/.test(below);
  return {
    roots,
    fixed: isFixed ? posix.join(roots[0] ?? '', below) : undefined,
    matches: (path) =>
      roots.some(
        (folder) => isWithin(folder, path) && (path === folder ? below === '**' : fits(posix.relative(folder, path))),
      ),
  };
}
