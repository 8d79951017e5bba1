import xterm, { type IBufferCell, type IBufferLine } from '@xterm/headless';
import type { TerminalSize } from '../../core/host.ts';
import { settledLength } from '../../secrets/shapes.ts';
import { Capture } from './capture.ts';
import type { Frame } from './takeover.ts';
import { UserKeys, WITHHELD } from './user-keys.ts';

/** Output is taken in pieces of this many bytes, so a scrollback of as many rows loses none. */
const PIECE = 2048;

/** What xterm.js keeps private. Its own `write` queues, and so could not hold back a program that floods it. */
interface Internals {
  _core: { writeSync(bytes: Uint8Array): void };
}

/** A terminal's screen, and all that has scrolled off it. The model is given each line once, and again if it changes. */
export class Screen {
  readonly userKeys: UserKeys;
  readonly #terminal: xterm.Terminal;
  readonly #scrolledOff = new Capture();
  /** The rows at the top of the screen, as the model was last given them. */
  #given: string[] = [];

  /** `answer` takes what the terminal says when a program asks, as for the cursor's place. */
  constructor({ columns, rows }: TerminalSize, answer: (keys: string) => void) {
    this.#terminal = new xterm.Terminal({
      cols: columns,
      rows,
      scrollback: PIECE,
      scrollOnEraseInDisplay: true,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.userKeys = new UserKeys(this.#terminal);
    this.#terminal.onData(answer);
    // `clear` would wipe the scrollback before it is kept.
    this.#terminal.parser.registerCsiHandler({ final: 'J' }, ([what]) => what === 3);
  }

  /** A program such as an editor draws the whole screen. */
  get isFullScreen(): boolean {
    return this.#terminal.buffer.active.type === 'alternate';
  }

  get hasApplicationCursor(): boolean {
    return this.#terminal.modes.applicationCursorKeysMode;
  }

  /** What stands before the cursor on its row. */
  get prompt(): string {
    const buffer = this.#terminal.buffer.active;
    return buffer.getLine(buffer.baseY + buffer.cursorY)?.translateToString(false, 0, buffer.cursorX) ?? '';
  }

  add(chunk: Uint8Array): void {
    this.userKeys.onOutput();
    for (let at = 0; at < chunk.length; at += PIECE) {
      (this.#terminal as unknown as Internals)._core.writeSync(chunk.subarray(at, at + PIECE));
      this.#keepScrollback();
    }
  }

  resize({ columns, rows }: TerminalSize): void {
    this.#terminal.resize(columns, rows);
    this.#keepScrollback();
  }

  /** What is new since the last call. If more may come, half a secret waits for it. */
  async take(mayGrow = false): Promise<string> {
    const rows = this.#rows();
    const fresh = this.#fresh(rows);
    const text = this.userKeys.hideIn((await this.#scrolledOff.take()) + fresh);
    const settled = mayGrow ? settledLength(text) : text.length;
    const held = text.slice(settled);
    // Text that is held back is either still on the screen, or is put back in the scrollback.
    if (held.length > fresh.length) this.#scrolledOff.add(Buffer.from(held.slice(0, held.length - fresh.length)));
    if (!held) this.#given = rows;
    else if (held.length < fresh.length) this.#given = rowsWithin(rows, rows.join('').length - held.length);
    return text.slice(0, settled);
  }

  /** As `take`, but it stays unread, and lacks the prompt that the model has seen at its start. */
  async peek(): Promise<string> {
    const rows = this.#rows();
    const seen = this.#given[this.#firstChanged(rows)] ?? '';
    const fresh = this.#fresh(rows);
    return this.userKeys.hideIn(
      (await this.#scrolledOff.peek()) + fresh.slice(fresh.startsWith(seen) ? seen.length : 0),
    );
  }

  frame(): Frame {
    const { buffer, rows, modes } = this.#terminal;
    const { baseY, cursorX, cursorY } = buffer.active;
    return {
      rows: Array.from({ length: rows }, (_, row) => coloured(buffer.active.getLine(baseY + row))),
      cursor: { row: cursorY, column: cursorX },
      hasApplicationCursor: modes.applicationCursorKeysMode,
      hasBracketedPaste: modes.bracketedPasteMode,
    };
  }

  #firstChanged(rows: string[]): number {
    let first = rows.findIndex((row, at) => row !== this.#given[at]);
    if (first === -1) return rows.length;
    while (first > 0 && !rows[first - 1]?.endsWith('\n')) first -= 1;
    return first;
  }

  /** A full screen is drawn over the other one, and makes sense only whole. */
  #fresh(rows: string[]): string {
    const lines = rows.slice(this.#firstChanged(rows)).join('');
    if (!this.isFullScreen) return lines;
    const { active } = this.#terminal.buffer;
    const screen = Array.from({ length: active.length }, (_, row) =>
      active.getLine(row)?.translateToString().trimEnd(),
    );
    return `${lines}${lines && '\n'}${this.userKeys.isOnFullScreen ? WITHHELD : screen.join('\n').trimEnd()}`;
  }

  /** Those of the ordinary screen, down to the last that holds anything. */
  #rows(): string[] {
    const { length, cursorY } = this.#terminal.buffer.normal;
    const rows = this.#rowsAbove(length);
    rows.length =
      Math.max(
        cursorY,
        rows.findLastIndex((row) => row.trim() !== ''),
      ) + 1;
    return rows.with(-1, rows.at(-1)?.trimEnd() ?? '');
  }

  /** Each ends in a newline, unless its line goes on in the next. */
  #rowsAbove(end: number): string[] {
    const buffer = this.#terminal.buffer.normal;
    const goesOn = (row: number): boolean => row + 1 < buffer.length && buffer.getLine(row + 1)?.isWrapped === true;
    const hidden = new Set<number>();
    for (const line of this.userKeys.rows) for (let row = line; hidden.add(row) && goesOn(row); ) row += 1;
    return Array.from({ length: end }, (_, row) => {
      if (hidden.has(row)) return goesOn(row) ? '' : `${WITHHELD}\n`;
      const text = buffer.getLine(row)?.translateToString(true) ?? '';
      return goesOn(row) ? text : `${text.trimEnd()}\n`;
    });
  }

  #keepScrollback(): void {
    const { baseY } = this.#terminal.buffer.normal;
    if (baseY === 0) return;
    const rows = this.#rowsAbove(baseY);
    const first = this.#firstChanged(rows);
    this.#scrolledOff.add(Buffer.from(rows.slice(first).join('')));
    this.#given = first < rows.length ? [] : this.#given.slice(baseY);
    // Shrinking the scrollback empties it.
    for (const size of [0, PIECE]) this.#terminal.options.scrollback = size;
  }
}

/** The first rows, as many as fit in `length` characters. */
function rowsWithin(rows: string[], length: number): string[] {
  return rows.filter((_, at) => rows.slice(0, at + 1).join('').length <= length);
}

function coloured(line: IBufferLine | undefined): string {
  let [text, last] = ['', '0'];
  for (let column = 0; line && column < line.length; column += 1) {
    const cell = line.getCell(column);
    if (!cell || cell.getWidth() === 0) continue;
    const style = styleOf(cell);
    text += (style === last ? '' : `\x1b[${style}m`) + (cell.getChars() || ' ');
    last = style;
  }
  return last === '0' ? text.trimEnd() : `${text}\x1b[0m`;
}

function styleOf(cell: IBufferCell): string {
  const colour = (base: number, isRgb: boolean, value: number): string =>
    isRgb ? `${base};2;${value >> 16};${(value >> 8) & 255};${value & 255}` : `${base};5;${value}`;
  return [
    '0',
    cell.isBold() && '1',
    cell.isDim() && '2',
    cell.isItalic() && '3',
    cell.isUnderline() && '4',
    cell.isInverse() && '7',
    !cell.isFgDefault() && colour(38, cell.isFgRGB(), cell.getFgColor()),
    !cell.isBgDefault() && colour(48, cell.isBgRGB(), cell.getBgColor()),
  ]
    .filter(Boolean)
    .join(';');
}
