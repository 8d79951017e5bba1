import type { Terminal } from '@earendil-works/pi-tui/dist/terminal.js';
import { TuiBase } from '@earendil-works/pi-tui/dist/tui.js';
import { visibleWidth } from '../look/layout.ts';

const RESET = '\x1b[0m';
/** Synchronised, with the cursor hidden. */
const BEGIN = '\x1b[?2026h\x1b[?25l';
const END = '\x1b[?2026l';
/** From the second column, since tmux copies the screen to its history when it is erased from the very corner. */
const ERASE_DOWN = '\r\x1b[2K\x1b[C\x1b[J\r';

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '');

export interface InlineContent {
  /** Lines that will not change again. Each is asked for once. They may be wider than the screen. */
  takeFinished(width: number): string[];
  /** The rest, which must fit. */
  live(width: number, height: number): string[];
}

/** Prints finished lines into the terminal's own scrollback, and redraws only the area below them. */
export class InlineScreen extends TuiBase {
  readonly mode = 'regular';
  readonly #content: InlineContent;
  #shown: string[] = [];
  #cursor = { row: 0, col: 0 };
  #size = { width: 0, height: 0 };

  constructor(terminal: Terminal, content: InlineContent) {
    super(terminal, true);
    this.#content = content;
  }

  /** Scrolls all that is finished off the top of the screen. */
  turnPage(): void {
    const { rows } = this.terminal;
    this.#draw([]);
    this.terminal.write('\n'.repeat(rows - 1) + up(rows - 1));
  }

  protected doRender(): void {
    if (!this.stopped) this.#draw();
  }

  protected override beforeTerminalStop(): void {
    this.#draw([]);
  }

  #draw(instead?: string[]): void {
    const { columns: width, rows: height } = this.terminal;
    const finished = this.#content.takeFinished(width);
    const lines = this.resolveFakeCursors(instead ?? this.#content.live(width, height));
    const caret = this.extractCursorPosition(lines, height);
    const last = Math.max(0, lines.length - 1);
    const cursor = caret ?? { row: last, col: 0 };

    const isFresh =
      finished.length > 0 || lines.length === 0 || width !== this.#size.width || height !== this.#size.height;
    const before = isFresh ? [] : this.#shown;
    const isSame = !isFresh && lines.length === before.length && lines.every((line, row) => line === before[row]);
    if (isSame && cursor.row === this.#cursor.row && cursor.col === this.#cursor.col) return;

    const output = [
      BEGIN + up(this.#rowsAboveCursor(width)) + (isFresh ? ERASE_DOWN : '\r'),
      ...finished.map((line) => `${line}${RESET}\r\n`),
      // Without wrapping, a terminal that measures some emoji differently can't put the rows out of step.
      '\x1b[?7l',
      lines
        .map((line, row) => (line === before[row] ? '' : `\x1b[2K${this.prepareTextLine(line)}${RESET}`))
        .join('\r\n'),
      '\x1b[?7h',
      lines.length < before.length ? `\n${ERASE_DOWN}${up(1)}` : '',
      `${up(last - cursor.row)}\x1b[${cursor.col + 1}G${caret ? '\x1b[?25h' : ''}${END}`,
    ];
    this.terminal.write(output.join(''));
    [this.#shown, this.#cursor, this.#size] = [lines, cursor, { width, height }];
  }

  /** When a window narrows, nearly every terminal but xterm wraps again what it is showing. */
  #rowsAboveCursor(width: number): number {
    const { row, col } = this.#cursor;
    if (width >= this.#size.width || (process.env.XTERM_VERSION && !process.env.TMUX)) return row;
    const rowsOf = (line: string): number => Math.max(1, Math.ceil(visibleWidth(line) / width));
    return this.#shown.slice(0, row).reduce((sum, line) => sum + rowsOf(line), Math.floor(col / width));
  }
}
