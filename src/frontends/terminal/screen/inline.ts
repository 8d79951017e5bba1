import type { Terminal } from '@earendil-works/pi-tui/dist/terminal.js';
import { TuiBase } from '@earendil-works/pi-tui/dist/tui.js';
import { breakAtEdge } from '../look/layout.ts';

const RESET = '\x1b[0m';
/** Synchronised, with the cursor hidden. */
const BEGIN = '\x1b[?2026h\x1b[?25l';
const END = '\x1b[?2026l';
/** From the second column, since tmux copies the screen to its history when it is erased from the very corner. */
const ERASE_DOWN = '\r\x1b[2K\x1b[C\x1b[J\r';

/**
 * A frame drawn for a size that has already passed lands in the wrong rows, so none is drawn during a drag. tmux tells
 * of a new size only every 250 ms.
 */
const RESIZE_QUIET_MS = process.env.TMUX ? 300 : 80;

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
  #drawnAt = { width: 0, height: 0 };
  /** The size when a frame was last due, and whether it has changed since one was drawn. */
  #size = '';
  #wasResized = false;
  #resizing: NodeJS.Timeout | undefined;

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

  /** Prints what is finished and takes the live area away. */
  leave(): void {
    clearTimeout(this.#resizing);
    [this.#resizing, this.#size] = [undefined, ''];
    this.#draw([]);
    this.terminal.showCursor();
  }

  protected doRender(): void {
    if (this.stopped) return;
    const size = `${this.terminal.columns}x${this.terminal.rows}`;
    if (this.#size && size !== this.#size) {
      this.#wasResized = true;
      clearTimeout(this.#resizing);
      this.#resizing = setTimeout(() => {
        this.#resizing = undefined;
        this.requestRender();
      }, RESIZE_QUIET_MS);
    }
    this.#size = size;
    if (!this.#resizing) this.#draw();
  }

  protected override beforeTerminalStop(): void {
    this.leave();
  }

  #draw(instead?: string[]): void {
    const { columns: width, rows: height } = this.terminal;
    const finished = this.#content.takeFinished(width);
    const lines = this.resolveFakeCursors(instead ?? this.#content.live(width, height));
    const caret = this.extractCursorPosition(lines, height);
    const last = Math.max(0, lines.length - 1);
    const cursor = caret ?? { row: last, col: 0 };

    const isFresh = finished.length > 0 || lines.length === 0 || this.#shown.length === 0 || this.#wasResized;
    const before = isFresh ? [] : this.#shown;
    const isSame = !isFresh && lines.length === before.length && lines.every((line, row) => line === before[row]);
    if (isSame && cursor.row === this.#cursor.row && cursor.col === this.#cursor.col) return;

    const output = [
      BEGIN + up(this.#rowsAboveCursor(width, height)) + (isFresh ? ERASE_DOWN : '\r'),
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
    [this.#shown, this.#cursor, this.#drawnAt, this.#wasResized] = [lines, cursor, { width, height }, false];
  }

  /** When a window narrows, nearly every terminal but xterm wraps again what it is showing. */
  #rowsAboveCursor(width: number, height: number): number {
    const { row, col } = this.#cursor;
    const { TMUX, XTERM_VERSION, TERM_PROGRAM = '' } = process.env;
    if (width >= this.#drawnAt.width || (XTERM_VERSION && !TMUX)) return row;
    // A window that also gets shorter first drops rows from below the cursor.
    const kept = Math.max(row + 1, this.#shown.length - Math.max(0, this.#drawnAt.height - height));
    const gains = this.#shown.slice(0, kept).map((line) => breakAtEdge(line, width).length - 1);
    // xterm.js works upwards, skips whichever row the cursor is then on, and moves it down for every row gained.
    if (!TMUX && /^(?:vscode|Hyper|Tabby)$/.test(TERM_PROGRAM))
      return gains.reduceRight((cursor, gain, at) => (at === cursor ? cursor : cursor + gain), row);
    return gains.slice(0, row).reduce((sum, gain) => sum + gain, row + Math.floor(col / width));
  }
}
