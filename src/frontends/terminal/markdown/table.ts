import { type Alignment, columnWidths, tableRow } from '../look/columns.ts';
import { wrap } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import type { Theme } from '../look/theme.ts';
import type { Block } from '../transcript/scrollback.ts';
import { inline } from './inline.ts';

/** A table is laid out afresh with each row, so a longer one goes on in another, under the same heads. */
const MAX_ROWS = 60;

const cellsOf = (line: string): string[] =>
  line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));

/** `<br>` is the only way to break a line in a cell. */
const painted = (cell: string, theme: Theme): string =>
  cell
    .split(/<br ?\/?>(?=[^`]*(?:`[^`]*`[^`]*)*$)/)
    .map((line) => inline(line.trim(), theme))
    .join('\n');

export class Table implements Block {
  readonly isJoined: boolean;
  isDone = false;
  readonly #lines: string[];
  #drawn = { key: '', rows: [] as string[] };

  constructor(isJoined: boolean, lines: string[] = []) {
    this.isJoined = isJoined;
    this.#lines = lines;
  }

  get isFull(): boolean {
    return this.#lines.length >= MAX_ROWS;
  }

  add(line: string): void {
    this.#lines.push(line);
  }

  close(): void {
    this.isDone = true;
  }

  continued(): Table {
    return this.#alignments() ? new Table(false, this.#lines.slice(0, 2)) : new Table(true);
  }

  render(width: number, look: Look): string[] {
    const key = `${width} ${look.revision} ${this.#lines.length}`;
    if (key !== this.#drawn.key) this.#drawn = { key, rows: this.#layOut(width, look) };
    return this.#drawn.rows;
  }

  /** `undefined` when the second line shows that this is no table after all. */
  #alignments(): Alignment[] | undefined {
    const cells = cellsOf(this.#lines[1] ?? '');
    if (!cells.every((cell) => /^:?-+:?$/.test(cell))) return undefined;
    return cells.map((cell) => (!cell.endsWith(':') ? 'left' : cell.startsWith(':') ? 'center' : 'right'));
  }

  #layOut(width: number, { theme }: Look): string[] {
    const alignments = this.#alignments();
    if (!alignments) return this.#lines.flatMap((line) => wrap(line, width));
    const [head = [], , ...body] = this.#lines.map((line) => cellsOf(line).map((cell) => painted(cell, theme)));
    const widths = columnWidths([head, ...body], width, 3);
    if (!widths) {
      const record = (row: string[]): string[] =>
        row.flatMap((cell, column) => wrap(`${theme.bold(head[column] ?? '')}: ${cell}`, width));
      if (body.length === 0) return wrap(head.map(theme.bold).join(' · '), width);
      return body.flatMap((row, at) => (at === 0 ? record(row) : ['', ...record(row)]));
    }
    const draw = (row: string[]): string[] => tableRow(row, widths, ` ${theme.rule('│')} `, alignments);
    return [
      ...draw(head.map(theme.bold)),
      theme.rule(widths.map((cells) => '─'.repeat(cells)).join('─┼─')),
      ...body.flatMap(draw),
    ];
  }
}
