// Fits text to a number of cells. What goes in must already be sanitised; it may carry our own colours.
import { visibleWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui/dist/utils.js';
import { headOf, oneLine, sanitize, spellHidden } from '../../../util/index.ts';

export { visibleWidth };

/** A colour code, or a character with what is attached to it. */
const UNIT = /\x1b\[[\d;]*m|.(?:[\u0300-\u036f\ufe0f\u{1f3fb}-\u{1f3ff}]|\u200d.)*/gsu;

const withoutTabs = (text: string): string => text.replaceAll('\t', '    ');

/** Text that others wrote, as one safe line. */
export function plain(text: string, length = 400): string {
  return oneLine(sanitize(text), length);
}

/** Text that a person is to approve. Whatever `sanitize` would take out is shown instead, so that nothing can hide. */
export function revealed(text: string): string {
  return spellHidden(text, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

export function clip(line: string, width: number): string {
  const flat = withoutTabs(line);
  return visibleWidth(flat) <= width
    ? flat
    : `${breakAtEdge(headOf(flat, width * 32), width - 1)[0]}…${flat.includes('\x1b') ? '\x1b[0m' : ''}`;
}

export function pad(line: string, width: number): string {
  return line + ' '.repeat(Math.max(0, width - visibleWidth(line)));
}

/** Breaks between words. */
export function wrap(text: string, width: number): string[] {
  return wrapTextWithAnsi(withoutTabs(text), Math.max(2, width));
}

/** Wraps `text` after `prefix`. Further rows start with `indent`, by default as many spaces. */
export function hang(prefix: string, text: string, width: number, indent = ' '.repeat(visibleWidth(prefix))): string[] {
  return wrap(text, width - visibleWidth(prefix)).map((row, at) => (at === 0 ? prefix : indent) + row);
}

/** Breaks one line at the edge, as a terminal would, keeping every space. */
export function breakAtEdge(line: string, width: number): string[] {
  const flat = withoutTabs(line);
  if (flat.length <= width * 8 && visibleWidth(flat) <= width) return [flat];
  const rows = [''];
  let [used, colour] = [0, ''];
  for (const [unit] of flat.matchAll(UNIT)) {
    if (unit.startsWith('\x1b')) colour = unit;
    const cells = visibleWidth(unit);
    if (used > 0 && used + cells > width) {
      rows.push(colour);
      used = 0;
    }
    rows[rows.length - 1] += unit;
    used += cells;
  }
  return rows;
}

/** As many of `items` as `height` allows, placed so that `selected` is among them. */
export function windowAround<T>(items: readonly T[], selected: number, height: number): { start: number; shown: T[] } {
  const start = Math.max(0, Math.min(selected - Math.floor(height / 2), items.length - height));
  return { start, shown: items.slice(start, start + height) };
}
