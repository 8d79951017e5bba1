import type { Draft } from './draft.ts';
import { isKey, typedBy } from './keys.ts';
import {
  after,
  before,
  firstWord,
  lineEnd,
  lineStart,
  move,
  type Span,
  startOfLine,
  textObject,
} from './vim-motions.ts';

const MAX_COUNT = 1000;
/** A count, an operator with its own count, and the rest. */
const COMMAND = /^([1-9]\d*)?(?:([dcy])([1-9]\d*)?)?(.*)$/su;
const SHORTHANDS: Record<string, string> = { x: 'dl', X: 'dh', D: 'd$', C: 'c$', s: 'cl', S: 'cc', Y: 'yy' };
const ARROWS: Record<string, string> = { j: '\x1b[B', k: '\x1b[A' };

/** Normal mode for the draft: counts, the common motions and text objects, d, c, y, p, r and u. */
export class Vim {
  isNormal = false;
  readonly #draft: Draft;
  #typed = '';
  #register = { text: '', isLines: false };

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  /** Says whether the key is used up. Enter, arrows and control keys keep their meaning in both modes. */
  handleInput(data: string): boolean {
    if (isKey(data, 'escape')) {
      const isUsed = !this.isNormal || this.#typed !== '';
      if (!this.isNormal) this.#put(this.#draft.text, before(this.#draft.text, this.#draft.cursor));
      [this.isNormal, this.#typed] = [true, ''];
      return isUsed;
    }
    // Esc and a quick key after it arrive as one, as Alt and that key would.
    if (/^\x1b[\w$^]$/.test(data)) {
      this.handleInput('\x1b');
      return this.handleInput(data.slice(1));
    }
    if (!this.isNormal) return false;
    const key = isKey(data, 'backspace') ? 'h' : typedBy(data);
    // With nothing to edit, these start what they always start.
    if (this.#draft.text === '' && /^[/!@]$/.test(key ?? '')) this.isNormal = false;
    if (key === undefined || !this.isNormal) return false;

    this.#typed += /^\d*$/.test(this.#typed) ? (SHORTHANDS[key] ?? key) : key;
    const [, outer, operator, inner, rest = ''] = COMMAND.exec(this.#typed) ?? [];
    if (rest === '' || (operator ? /^[fFtTgia]$/ : /^[fFtTgr]$/).test(rest)) return true;
    this.#typed = '';
    const count = (outer ?? inner) ? Math.min(MAX_COUNT, Number(outer ?? 1) * Number(inner ?? 1)) : undefined;
    if (operator) this.#operate(operator, rest, count);
    else this.#act(rest, count);
    return true;
  }

  #act(command: string, count: number | undefined): void {
    const { text, cursor } = this.#draft;
    const [start, end] = [lineStart(text, cursor), lineEnd(text, cursor)];
    const insertAt = { i: cursor, a: after(text, cursor), I: firstWord(text, cursor), A: end }[command];
    const arrow = ARROWS[command];
    if (insertAt !== undefined) this.#insert(text, insertAt);
    else if (command === 'o') this.#insert(spliced(text, end, end, '\n'), end + 1);
    else if (command === 'O') this.#insert(spliced(text, start, start, '\n'), start);
    else if (command === 'p' || command === 'P') this.#paste(command === 'p', count ?? 1);
    else if (command.startsWith('r')) this.#replace(command.slice(1), count ?? 1);
    else if (arrow || command === 'u') {
      for (let step = 0; step < (count ?? 1); step += 1) {
        if (arrow) this.#draft.handleInput(arrow);
        else this.#draft.undo();
      }
      this.#put(this.#draft.text, this.#draft.cursor);
    } else this.#put(text, this.#moved(command, count) ?? cursor);
  }

  #replace(character: string, count: number): void {
    const { text, cursor } = this.#draft;
    const last = this.#moved('l', count - 1) ?? cursor;
    if (last === lineEnd(text, cursor)) return;
    const end = cursor + character.length * (count - 1);
    this.#put(spliced(text, cursor, after(text, last), character.repeat(count)), end);
  }

  #operate(operator: string, motion: string, count: number | undefined): void {
    const { text, cursor } = this.#draft;
    const span = this.#spanOf(operator, motion, count);
    if (!span) return;
    const { start, end, isLines = false } = span;
    if (isLines || end > start) this.#register = { text: text.slice(start, end), isLines };
    if (operator === 'y') this.#put(text, isLines ? cursor : start);
    else if (operator === 'c') this.#insert(spliced(text, start, end, ''), start);
    else if (!isLines) this.#put(spliced(text, start, end, ''), start);
    else {
      const rest = end < text.length ? spliced(text, start, end + 1, '') : text.slice(0, Math.max(0, start - 1));
      this.#put(rest, lineStart(rest, Math.min(start, rest.length)));
    }
  }

  #spanOf(operator: string, motion: string, count: number | undefined): Span | undefined {
    const { text, cursor } = this.#draft;
    if (/^[ia]./.test(motion)) return textObject(motion, text, cursor);
    const to = motion === operator ? (this.#moved('j', (count ?? 1) - 1) ?? text.length) : this.#moved(motion, count);
    if (to === undefined) return undefined;
    const [start, end] = [Math.min(cursor, to), Math.max(cursor, to)];
    if (motion === operator || /^[jkgG]/.test(motion))
      return { start: lineStart(text, start), end: lineEnd(text, end), isLines: true };
    if (!/^[wW]$/.test(motion)) return { start, end: /^[eEft]/.test(motion) ? after(text, end) : end };
    // A word's motion stops at the end of its line, and `cw` leaves the space after it.
    const covered = text.slice(start, end).replace(operator === 'c' ? /(?<=\S)\s+$/ : /\n\s*$/, '');
    return { start, end: start + covered.length };
  }

  #moved(motion: string, count: number | undefined): number | undefined {
    if (count && /^(?:G|gg)$/.test(motion)) return startOfLine(this.#draft.text, count);
    let at: number | undefined = this.#draft.cursor;
    for (let step = 0; step < (count ?? 1) && at !== undefined; step += 1) at = move(motion, this.#draft.text, at);
    return at;
  }

  #paste(isAfter: boolean, count: number): void {
    const { text, cursor } = this.#draft;
    const { isLines } = this.#register;
    const held = Array.from({ length: count }, () => this.#register.text).join(isLines ? '\n' : '');
    const at = isLines ? (isAfter ? lineEnd : lineStart)(text, cursor) : isAfter ? after(text, cursor) : cursor;
    const pasted = spliced(text, at, at, !isLines ? held : isAfter ? `\n${held}` : `${held}\n`);
    this.#put(pasted, isLines ? at + Number(isAfter) : before(pasted, at + held.length));
  }

  #insert(text: string, cursor: number): void {
    this.isNormal = false;
    this.#draft.edit(text, cursor);
  }

  /** In normal mode the cursor is on a character, never after the last. */
  #put(text: string, cursor: number): void {
    this.#draft.edit(text, cursor === lineEnd(text, cursor) ? before(text, cursor) : cursor);
  }
}

const spliced = (text: string, start: number, end: number, inserted: string): string =>
  text.slice(0, start) + inserted + text.slice(end);
