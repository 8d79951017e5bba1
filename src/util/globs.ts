import { hostPath, isWithin } from './paths.ts';

/** The matcher throws on a very long one, which would take every other file's patterns with it. */
const MAX_PATTERN_CHARS = 4096;
/** Part of a name, as in `app/(shop)`, and neither an extended glob nor a choice. */
const PLAIN_PARENTHESES = /(?<![?*+@!\\])\(([^|()]*)\)/g;

const BRACKETS = /\\.|\[\[[^/\]]*\]\]|\[[^/\]]+\]/g;
const MAX_READINGS = 16;

/** A class can't hold a range that runs backwards, as `r-i` does in `[user-id]`. */
export const hasBackwardRange = (brackets: string): boolean =>
  Array.from(brackets.slice(1, -1).matchAll(/(.)-(.)/gu)).some(([, from = '', to = '']) => from > to);

/**
 * Brackets are a class in `*.[jt]s`, and part of a name in `app/[id]`. Gives a pattern for each way of reading them, so
 * that what fits either is found.
 */
export function bracketReadings(pattern: string): string[] {
  let [readings, end] = [[''], 0];
  for (const { 0: token, index } of pattern.matchAll(BRACKETS)) {
    if (token.startsWith('\\')) continue;
    const asName = token.replace(/[[\]]/g, '\\$&');
    const isName = hasBackwardRange(token) || readings.length >= MAX_READINGS;
    const before = pattern.slice(end, index);
    readings = readings.flatMap((start) => (isName ? [asName] : [asName, token]).map((way) => start + before + way));
    end = index + token.length;
  }
  return readings.map((start) => start + pattern.slice(end));
}

/** Tells whether a relative path fits any of `patterns`, and none of `ignored`. Names that start with a dot count too. */
export async function globMatcher(
  patterns: readonly string[],
  ignored: readonly string[] = [],
): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import('picomatch');
  const readings = (pattern: string): string[] => bracketReadings(pattern.replace(PLAIN_PARENTHESES, '\\($1\\)'));
  return picomatch(patterns.flatMap(readings), { dot: true, ignore: ignored.flatMap(readings) });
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
