import { oneLine } from '../../../util/index.ts';
import type { Input } from './input.ts';
import { linesOf, type Position } from './protocol.ts';

/** Models miscount lines by a little, and edits move them. */
const NEARBY = [0, -1, 1, -2, 2, -3, 3];
const WORD = '[\\p{L}\\p{N}_$]';

/** The place in `text` that the model means. Throws with what it needs to try again. */
export function positionIn(text: string, { line, character, symbol }: Input): Position {
  const lines = linesOf(text);
  if (line !== undefined && line > lines.length) throw new Error(`The file ends before line ${line}.`);
  const column = Math.max(0, (character ?? 1) - 1);
  if (!symbol?.trim()) {
    if (line === undefined || character === undefined) throw new Error('Give a line, and the symbol on it.');
    return { line: line - 1, character: Math.min(column, lines[line - 1]?.length ?? 0) };
  }

  // Of `user.save()`, it is `save` that is meant.
  const name =
    symbol
      .replace(/\(.*/s, '')
      .match(new RegExp(`${WORD}+`, 'gu'))
      ?.at(-1) ?? symbol;
  const pattern = new RegExp(`(?<!${WORD})${name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}(?!${WORD})`, 'gu');
  const columnsOn = (at: number): number[] => Array.from(lines[at]?.matchAll(pattern) ?? [], ({ index }) => index);
  const everywhere = [...lines.keys()].filter((at) => columnsOn(at).length > 0);
  const candidates =
    line === undefined
      ? [...everywhere.filter((at) => !/^\s*(?:\/\/|\/\*|\*|#)/.test(lines[at] ?? '')), ...everywhere]
      : NEARBY.map((offset) => line - 1 + offset);
  const found = candidates.find((at) => everywhere.includes(at));
  if (found === undefined) {
    if (everywhere.length === 0 || line === undefined) throw new Error(`${name} is nowhere in this file.`);
    const elsewhere = everywhere.slice(0, 10).map((at) => at + 1);
    throw new Error(
      `${name} is not on line ${line} (${oneLine(lines[line - 1] ?? '')}), but on ${elsewhere.join(', ')}.`,
    );
  }

  const whole = lines[found]?.indexOf(symbol) ?? -1;
  const aim = character === undefined && whole >= 0 && symbol !== name ? whole + symbol.lastIndexOf(name) : column;
  const distance = (start: number): number => Math.max(start - aim, aim - (start + name.length - 1), 0);
  return { line: found, character: columnsOn(found).sort((a, b) => distance(a) - distance(b))[0] ?? 0 };
}
