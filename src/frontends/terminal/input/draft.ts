import { Editor } from '@earendil-works/pi-tui/dist/components/editor.js';
import type { TUI } from '@earendil-works/pi-tui/dist/tui.js';
import { escaped, isShell } from '../../../service/message.ts';
import { countLines, sanitize } from '../../../util/index.ts';
import { clip } from '../look/layout.ts';
import type { Look } from '../look/look.ts';

/** The editor turns tabs into spaces, which ruins a pasted Makefile. So it is given this non-character instead. */
const TAB = '\ufdd0';
const MARGIN = 2;
/** Stands before a paste while it goes in, or the editor would put a space between `src` and a pasted `/a.ts`. */
const SHIELD = '\ufdd1';

/** The editor takes a paste apart character by character, and copies it for each undo. A larger one is kept from it. */
const LARGE_PASTE_CHARS = 100_000;
/** Encloses the number that the editor holds in place of such a paste. */
const LARGE = '\ufdd2';

const cleaned = (text: string): string => sanitize(text.replace(/\r\n?/g, '\n'));
const toEditor = (text: string): string => cleaned(text).replaceAll('\t', TAB);

/** What the editor keeps private, and has no other way to. */
interface Internals {
  state: { lines: string[]; cursorLine: number; cursorCol: number };
  undoStack: { pop(): unknown };
  pushUndoSnapshot(): void;
  exitHistoryBrowsing(): void;
  undo(): void;
  /** The text behind each fold, by its number. */
  pastes: Map<number, string>;
  pasteCounter: number;
}

/** The text being typed: pi-tui's editor, with a prompt sign, tabs that survive, and edits by offset. */
export class Draft {
  readonly #editor: Editor;
  readonly #large: string[] = [];

  constructor(tui: TUI) {
    const asIs = (text: string): string => text;
    const selectList = { selectedPrefix: asIs, selectedText: asIs, description: asIs, scrollInfo: asIs, noMatch: asIs };
    this.#editor = new Editor(tui, { borderColor: asIs, selectList }, { paddingX: MARGIN });
    this.#editor.disableSubmit = true;
  }

  /** As it is shown, with large pastes folded. Offsets count in this. */
  get text(): string {
    return this.#editor.getText();
  }

  /** With pastes unfolded. A start that was hidden in one is no command, whatever it is. */
  get fullText(): string {
    const text = this.#editor
      .getExpandedText()
      .replaceAll(TAB, '\t')
      .replace(/\ufdd2(\d+)\ufdd2/g, (whole, at: string) => this.#large[Number(at)] ?? whole);
    return this.text.trimStart().startsWith('[paste #') ? escaped(text) : text;
  }

  get hasFolds(): boolean {
    return this.text.includes('[paste #') && this.#editor.getExpandedText() !== this.text;
  }

  get cursor(): number {
    const { line, col } = this.#editor.getCursor();
    return this.#editor
      .getLines()
      .slice(0, line)
      .reduce((offset, above) => offset + above.length + 1, col);
  }

  set(text: string): void {
    this.#editor.setText(toEditor(text));
  }

  insert(text: string): void {
    this.#editor.insertTextAtCursor(toEditor(text));
  }

  paste(text: string): void {
    if (text.length > LARGE_PASTE_CHARS) this.#fold(cleaned(text));
    else this.#pasteIntoEditor(text);
  }

  #pasteIntoEditor(text: string): void {
    this.#editor.insertTextAtCursor(SHIELD);
    this.#editor.handleInput(`\x1b[200~${toEditor(text)}\x1b[201~`);
    const [pasted, cursor] = [this.text.replace(SHIELD, ''), this.cursor - 1];
    // One undo takes back the whole paste, and never shows the shield.
    (this.#editor as unknown as Internals).undoStack.pop();
    this.#put(pasted, cursor);
  }

  #fold(text: string): void {
    const internals = this.#editor as unknown as Internals;
    const id = internals.pasteCounter + 1;
    const lines = countLines(text);
    this.#editor.insertTextAtCursor(`[paste #${id} ${lines > 10 ? `+${lines} lines` : `${text.length} chars`}]`);
    internals.pastes.set(id, `${LARGE}${this.#large.push(text) - 1}${LARGE}`);
    internals.pasteCounter = id;
  }

  /** Changes the shown text and moves the cursor, keeping what is folded. */
  edit(text: string, cursor: number): void {
    const internals = this.#editor as unknown as Internals;
    if (text !== this.text) {
      internals.pushUndoSnapshot();
      internals.exitHistoryBrowsing();
    }
    this.#put(text, cursor);
  }

  #put(text: string, cursor: number): void {
    const above = text.slice(0, cursor).split('\n');
    const [cursorLine, cursorCol] = [above.length - 1, above.at(-1)?.length ?? 0];
    (this.#editor as unknown as Internals).state = { lines: text.split('\n'), cursorLine, cursorCol };
  }

  undo(): void {
    (this.#editor as unknown as Internals).undo();
  }

  remember(text: string): void {
    this.#editor.addToHistory(toEditor(text));
  }

  handleInput(data: string): void {
    this.#editor.handleInput(data);
  }

  render(
    width: number,
    { theme }: Look,
    { isFocused, placeholder }: { isFocused: boolean; placeholder: string },
  ): string[] {
    const isCommand = isShell(this.text);
    this.#editor.focused = isFocused;
    this.#editor.borderColor = isCommand ? theme.warn : theme.rule;
    const [top = '', first = '', ...rest] = this.#editor
      .render(width)
      .map((row) => row.trimEnd().replaceAll(TAB, theme.muted('⇥')));
    // The placeholder starts under the cursor, in place of the space that marks it.
    const text =
      this.text === ''
        ? first.slice(MARGIN).replace(/\x1b_pi:fc.*/, '') + theme.muted(clip(placeholder, width - MARGIN))
        : first.slice(MARGIN);
    return [top, (isCommand ? theme.warn : theme.accent)('› ') + text, ...rest];
  }
}
