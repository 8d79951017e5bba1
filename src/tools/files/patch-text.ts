import { reindenter } from './indent.ts';
import { findRuns, foldLookalikes, type Line, lineKey, splitLines } from './lines.ts';
import type { Hunk } from './patch-parser.ts';
import { nearestLines } from './replace-text.ts';

/** Ways to compare lines, from the strictest. */
const COMPARISONS: ((line: string) => string)[] = [(line) => line, (line) => foldLookalikes(line).trimEnd(), lineKey];

/**
 * Applies hunks in order. Context lines keep the file's own bytes, and so does its ending unless the patch says
 * otherwise. An error quotes the file only with `mayQuote`.
 */
export function applyHunks(text: string, hunks: readonly Hunk[], mayQuote = true): string {
  const original = splitLines(text);
  let endsWithNewline = original.at(-1)?.body === '';
  if (endsWithNewline) original.pop();
  const file = original.map((line) => line.body);

  const result: Line[] = [];
  const copyUpTo = (from: number, to: number): void => {
    for (const line of original.slice(from, to)) result.push(line);
  };
  let cursor = 0;
  let drift = 0;
  for (const [number, hunk] of hunks.entries()) {
    const written = hunk.lines.filter((line) => line.sign !== '+').map((line) => line.text);
    const added = hunk.lines.filter((line) => line.sign === '+').map((line) => line.text);
    const fail = (problem: string): Error => new Error(`Hunk ${number + 1} ${problem}`);
    const mismatch = (problem: string): Error =>
      fail(problem + (mayQuote ? nearestLines(file.join('\n'), written.join('\n')) : ' Read it first.'));
    const start = placeOf(hunk, written, file, cursor, drift, fail);
    if (start === undefined) throw mismatch('does not match the file.');
    const reindent = reindenter({ written, actual: file.slice(start, start + written.length), added, file });
    if (!reindent) throw mismatch('is not indented as the file is.');

    copyUpTo(cursor, start);
    cursor = start;
    drift = start - (hunk.expectedAt ?? start);
    let eol = original[start]?.eol || original[start - 1]?.eol;
    for (const { sign, text: body, eol: spelt } of hunk.lines) {
      const line = sign === '+' ? undefined : original[cursor++];
      eol = line?.eol || eol;
      if (sign !== '-') result.push(line ?? { body: reindent(body), eol: spelt ?? eol ?? '' });
    }
    endsWithNewline = hunk.endsWithNewline ?? endsWithNewline;
  }
  copyUpTo(cursor, original.length);

  const usualEol = original.findLast((line) => line.eol)?.eol ?? '\n';
  return result
    .map(({ body, eol }, at) => (at === result.length - 1 && !endsWithNewline ? body : body + (eol || usualEol)))
    .join('');
}

function placeOf(
  hunk: Hunk,
  written: string[],
  file: string[],
  cursor: number,
  drift: number,
  fail: (problem: string) => Error,
): number | undefined {
  let from = cursor;
  for (const anchor of hunk.anchors) {
    const isAnchor = (line: string): boolean => lineKey(line) === lineKey(anchor);
    const exact = file.findIndex((line, at) => at >= from && isAnchor(line));
    const found =
      exact === -1 ? file.findIndex((line, at) => at >= from && lineKey(line).startsWith(lineKey(anchor))) : exact;
    // Two hunks in one function both name it.
    if (found === -1 && !file.slice(0, from).some(isAnchor))
      throw fail(`names a line that is not in the file: ${JSON.stringify(anchor)}.`);
    from = Math.max(from, found);
  }
  const expected = hunk.expectedAt === undefined ? undefined : hunk.expectedAt + drift;
  if (written.length === 0) {
    const afterAnchor = hunk.anchors.length > 0 && !hunk.atEnd ? from + 1 : file.length;
    return Math.min(file.length, Math.max(cursor, expected ?? afterAnchor));
  }

  for (const compared of COMPARISONS) {
    const starts = findRuns(file.map(compared), written.map(compared), from);
    const [first] = starts;
    if (first === undefined) continue;
    if (hunk.atEnd && starts.includes(file.length - written.length)) return file.length - written.length;
    if (starts.length === 1 || hunk.anchors.length > 0) return first;
    const [best = first, next = first] =
      expected === undefined ? [] : starts.toSorted((a, b) => Math.abs(a - expected) - Math.abs(b - expected));
    if (expected !== undefined && Math.abs(best - expected) < Math.abs(next - expected)) return best;
    const lines = starts.slice(0, 10).map((start) => start + 1);
    throw fail(`fits ${starts.length} places (lines ${lines.join(', ')}). Give it more context.`);
  }
  return undefined;
}
