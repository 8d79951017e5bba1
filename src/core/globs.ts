// The `paths` field of rules and skills.
import { hostPath, isWithin } from './paths.ts';

/** The matcher throws on a very long one, which would take every other file's patterns with it. */
const MAX_PATTERN_CHARS = 4096;

/** A list, or one text with commas between its patterns. */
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
  const { default: picomatch } = await import('picomatch');
  const widened = (pattern: string): string[] => [
    pattern,
    `${pattern.replace(/\/$/, '')}/**`,
    ...(pattern.includes('/') ? [] : [`**/${pattern}`]),
  ];
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const ignore = patterns.flatMap((pattern) => (/^!./.test(pattern) ? widened(pattern.slice(1)) : []));
  const matches = picomatch(wanted.length > 0 ? wanted.flatMap(widened) : '**', { dot: true, ignore });
  return paths.some((path) => isWithin(base, path) && path !== base && matches(hostPath.relative(base, path)));
}
