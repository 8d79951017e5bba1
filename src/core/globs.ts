import { hostPath, isWithin } from './paths.ts';

/** The matcher throws on a very long one, which would take every other file's patterns with it. */
const MAX_PATTERN_CHARS = 4096;
/** Part of a name, as in `app/(shop)`, and neither an extended glob nor a choice. */
const PLAIN_PARENTHESES = /(?<![?*+@!\\])\(([^|()]*)\)/g;

/** Tells whether a relative path fits any of `patterns`, and none of `ignored`. Names that start with a dot count too. */
export async function globMatcher(
  patterns: readonly string[],
  ignored: readonly string[] = [],
): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import('picomatch');
  const escaped = (pattern: string): string => pattern.replace(PLAIN_PARENTHESES, '\\($1\\)');
  return picomatch(patterns.map(escaped), { dot: true, ignore: ignored.map(escaped) });
}

/** The `paths` field of a rule or a skill: a list, or one text with commas between its patterns. */
export function patternsIn(value: unknown): string[] {
  const texts = Array.isArray(value)
    ? value.map(String)
    : typeof value === 'string'
      ? (value.replace(/^\[(.*)\]$/, '$1').match(/(?:\{[^}]{0,500}\}|[^,])+/g) ?? [])
      : [];
  return texts
    .map((text) =>
      text
        .trim()
        .replace(/^["'](.*)["']$/, '$1')
        .replace(/^\.?\//, ''),
    )
    .filter((pattern) => pattern !== '' && pattern.length <= MAX_PATTERN_CHARS);
}

/** Whether any of the absolute `paths` fits the patterns, which start at `base`. */
export async function fitsAny(
  { base, patterns }: { base: string; patterns: readonly string[] },
  paths: readonly string[],
): Promise<boolean> {
  const widened = (pattern: string): string[] => [
    pattern,
    `${pattern.replace(/\/$/, '')}/**`,
    ...(pattern.includes('/') ? [] : [`**/${pattern}`]),
  ];
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const ignore = patterns.flatMap((pattern) => (/^!./.test(pattern) ? widened(pattern.slice(1)) : []));
  const matches = await globMatcher(wanted.length > 0 ? wanted.flatMap(widened) : ['**'], ignore);
  return paths.some((path) => isWithin(base, path) && path !== base && matches(hostPath.relative(base, path)));
}
