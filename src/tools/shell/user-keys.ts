import type { IMarker, Terminal } from '@xterm/headless';

export const WITHHELD = '[typed by the user]';
/** A shorter entry, such as `y`, would be found all over, so its row is withheld instead. */
const MIN_ENTRY_CHARS = 4;
const KEY = /\x1b\[[0-?]*[@-~]|\x1bO.|./gsu;

/**
 * What the user has typed into a terminal, which its program may echo. An entry that was typed straight is known by its
 * text, wherever it shows. One that is short, edited or unfinished is known only by the rows that it was typed on.
 */
export class UserKeys {
  /** They have typed into a program that draws the whole screen, where no row can be told from another. */
  isOnFullScreen = false;
  readonly #terminal: Terminal;
  readonly #texts = new Set<string>();
  #marks: IMarker[] = [];
  #entry = { text: '', isStraight: true, marks: [] as IMarker[] };
  /** Marks that can go once the echo is whole. */
  #spent: IMarker[] = [];

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  get rows(): number[] {
    this.#marks = this.#marks.filter(({ isDisposed }) => !isDisposed);
    return this.#marks.map(({ line }) => line);
  }

  add(keys: string): void {
    this.isOnFullScreen ||= this.#terminal.buffer.active.type === 'alternate';
    // The ends of a paste are no keys.
    for (const [key] of keys.replace(/\x1b\[20[01]~/g, '').matchAll(KEY)) {
      if (/^[\r\n\x03\x04]/.test(key)) this.#endEntry();
      else if (/^[\x00-\x1f\x7f]/.test(key)) this.#edit(key);
      else this.#entry.text += key;
      if (this.#entry.text || !this.#entry.isStraight) this.#markRow();
    }
  }

  onOutput(): void {
    for (const mark of this.#spent.splice(0)) mark.dispose();
  }

  hideIn(text: string): string {
    const entries = [...this.#texts, this.#entry.text.trim()].filter(({ length }) => length >= MIN_ENTRY_CHARS);
    if (entries.length === 0) return text;
    const literals = [WITHHELD, ...entries]
      .sort((a, b) => b.length - a.length)
      .map((entry) => entry.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    return text.replace(new RegExp(literals.join('|'), 'g'), WITHHELD);
  }

  #edit(key: string): void {
    const entry = this.#entry;
    entry.isStraight = false;
    if (key === '\x7f' || key === '\b') entry.text = entry.text.slice(0, -1);
    else {
      this.#texts.add(entry.text.trim());
      entry.text = '';
    }
  }

  #endEntry(): void {
    const { text, isStraight, marks } = this.#entry;
    this.#texts.add(text.trim());
    if (isStraight && marks.length === 1 && text.trim().length >= MIN_ENTRY_CHARS) this.#spent.push(...marks);
    this.#entry = { text: '', isStraight: true, marks: [] };
  }

  #markRow(): void {
    const { type, baseY, cursorY } = this.#terminal.buffer.active;
    const { marks } = this.#entry;
    if (type === 'alternate' || marks.some(({ line }) => line === baseY + cursorY)) return;
    const mark = this.#terminal.registerMarker();
    for (const list of [marks, this.#marks]) if (mark) list.push(mark);
  }
}
