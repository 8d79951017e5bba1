import { headOf, sanitize } from '../../../util/index.ts';
import type { Block } from '../transcript/scrollback.ts';
import { Fence } from './fence.ts';
import { proseLine } from './prose.ts';
import { Table } from './table.ts';

/** A longer line is cut in two, so that no frame has to lay out more than this. */
const MAX_PROSE_CHARS = 3000;
const MAX_CODE_CHARS = 20_000;

export interface Sheet {
  add(block: Block): void;
  /** The line that is still being written. */
  setTail(block: Block | undefined): void;
}

/**
 * Markdown that is still arriving. It is taken line by line, and a finished line is never looked at again, so the cost
 * of a frame does not grow with the answer. The price is that emphasis can't span lines.
 */
export class MarkdownStream {
  readonly #sheet: Sheet;
  #partial = '';
  #isJoined = false;
  #fence: Fence | undefined;
  #table: Table | undefined;

  constructor(sheet: Sheet) {
    this.#sheet = sheet;
  }

  push(text: string): void {
    const lines = (this.#partial + text).split('\n');
    const rest = lines.pop() ?? '';
    for (const line of lines) this.#accept(this.#shortened(line));
    this.#partial = this.#shortened(rest);
    this.#sheet.setTail(this.#preview(sanitize(this.#partial)));
  }

  end(text = ''): void {
    this.push(text);
    if (this.#partial) this.push('\n');
    if (this.#fence) this.#add(this.#fence.closing());
    this.#fence = undefined;
    this.#endTable();
  }

  /** Takes the start of an overlong line as lines of its own, and gives the rest. */
  #shortened(line: string): string {
    const limit = this.#fence ? MAX_CODE_CHARS : MAX_PROSE_CHARS;
    let rest = line;
    while (rest.length > limit) {
      const head = headOf(rest, limit);
      const cut = head.lastIndexOf(' ') > limit / 2 ? head.lastIndexOf(' ') + 1 : head.length;
      this.#accept(rest.slice(0, cut));
      rest = rest.slice(cut);
    }
    return rest;
  }

  #preview(line: string): Block | undefined {
    // Until it is whole, such a line could turn out to be a fence or the row of a table.
    if (/^\s*(?:$|```|~~~|`{1,2}$)/.test(line)) return undefined;
    if (this.#fence) return this.#fence.preview(line);
    return /^\s*\|/.test(line) ? undefined : proseLine(line, this.#isJoined);
  }

  #accept(raw: string): void {
    const line = sanitize(raw);
    if (this.#fence) {
      const isEnd = this.#fence.isClosedBy(line);
      this.#add(isEnd ? this.#fence.closing() : this.#fence.line(line));
      if (isEnd) this.#fence = undefined;
      return;
    }
    if (/^\s*\|/.test(line)) {
      this.#addRow(line);
      return;
    }
    this.#endTable();
    this.#fence = Fence.openedBy(line);
    if (this.#fence) this.#add(this.#fence.opening(this.#isJoined));
    else if (line.trim() === '') this.#isJoined = false;
    else this.#add(proseLine(line, this.#isJoined));
  }

  #addRow(line: string): void {
    if (!this.#table || this.#table.isFull) {
      const next = this.#table?.continued() ?? new Table(this.#isJoined);
      this.#endTable();
      this.#table = next;
      this.#add(next);
    }
    this.#table.add(line);
  }

  #endTable(): void {
    this.#table?.close();
    this.#table = undefined;
  }

  #add(block: Block): void {
    this.#sheet.add(block);
    this.#isJoined = true;
  }
}
