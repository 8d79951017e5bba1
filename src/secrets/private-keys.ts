// Finds a private key line by line, so that masking it changes no line numbers. The lines may be quoted, escaped,
// numbered or prefixed with a path, and either end of the key may have been cut off.

import { isWords } from '../core/secrets.ts';
import type { Span } from './spans.ts';
import { looksRandom } from './values.ts';

const MARKER_OR_RUN =
  /-----(BEGIN|END) ?([A-Z\d ]{0,40})-----|Private-(Lines|MAC):|\\[nrt]|(?:[A-Za-z\d+/]|\\\/){16,}={0,2}/g;
/** What may lie between two lines of one key: quotes, a path, or the headers of an encrypted key. */
const MAX_GAP = 300;

const lineAt = (start: number, end: number): Span => ({ start, end, name: 'private key', isKeyLine: true });

export function privateKeyLines(text: string): Span[] {
  if (!text.includes('PRIVATE KEY') && !text.includes('Private-Lines:')) return [];
  const found: Span[] = [];
  /** The lines since the last marker or gap. They are a key's if a marker on either side says so. */
  let lines: Span[] = [];
  let [isOpen, isAdded, reached] = [false, false, 0];
  const settle = (isKey: boolean): void => {
    if (isKey) for (const line of lines) found.push(line);
    [lines, isOpen] = [[], false];
  };

  for (const { 0: whole, 1: side, 2: label = '', 3: putty, index } of text.matchAll(MARKER_OR_RUN)) {
    const isMarker = side !== undefined || putty !== undefined;
    if (!isMarker && (whole.length < 16 || !(whole.length < 40 ? looksRandom(whole) : !isWords(whole)))) continue;
    if (index - reached > MAX_GAP) settle(isOpen);
    if (isMarker) {
      const isKey = putty !== undefined || label.includes('PRIVATE KEY');
      const isEnd = isKey && (side === 'END' || putty === 'MAC');
      if (isEnd && (isOpen || lines.length > 0)) lines.push(...shortLines(text, reached, index, lines.length > 0));
      settle(isOpen || isEnd);
      [isOpen, isAdded] = [isKey && !isEnd, text[index - 1] === '+'];
    } else {
      // In a diff, the sign of an added line is no part of it.
      const sign = isAdded && whole[0] === '+' && text[index - 1] === '\n' ? 1 : 0;
      lines.push(lineAt(index + sign, index + whole.length));
    }
    reached = index + whole.length;
  }
  settle(isOpen);
  return found;
}

/** A key's last line may be of any length, so it is known only by standing just before the end marker. */
function shortLines(text: string, from: number, to: number, followsOthers: boolean): Span[] {
  const line = followsOthers
    ? /(?<=\n|\\n)(?:[^\n\\]*[^\n\\A-Za-z\d+/=])?\+?([A-Za-z\d+/]+=*)(?=[^\nA-Za-z\d\\]*(?:\\r)?(?:\n|\\n))/dg
    : /(?<=\n|\\n)([A-Za-z\d+/]+=*)(?=\r?\n|\\n)/dg;
  const matches = [...text.slice(from, to).matchAll(line)].filter(([, run = '']) => !/^X+$/i.test(run));
  return matches.map(({ indices }) => {
    const [start = 0, end = 0] = indices?.[1] ?? [];
    return lineAt(from + start, from + end);
  });
}
