import { headOf } from '../../../util/index.ts';
import { MarkdownStream, type Sheet } from '../markdown/stream.ts';
import { Reasoning } from './reasoning.ts';

/** Each beat shows this share of the text that waits, which evens out bursts and never falls far behind. */
const SHARE_PER_BEAT = 0.25;
const MIN_CHARS_PER_BEAT = 6;

/** Writes the model's words into the transcript at an even pace. */
export class Reply {
  readonly #sheet: Sheet;
  #markdown: MarkdownStream | undefined;
  #reasoning: Reasoning | undefined;
  #waiting = '';

  constructor(sheet: Sheet) {
    this.#sheet = sheet;
  }

  add(kind: 'text' | 'reasoning', text: string): void {
    if (kind === 'text') {
      this.#endReasoning();
      this.#waiting += text;
      return;
    }
    if (!this.#reasoning) {
      this.end();
      this.#reasoning = new Reasoning();
      this.#sheet.add(this.#reasoning);
    }
    this.#reasoning.add(text);
  }

  beat(): void {
    this.#reveal(Math.max(MIN_CHARS_PER_BEAT, Math.ceil(this.#waiting.length * SHARE_PER_BEAT)));
  }

  end(): void {
    this.#endReasoning();
    this.#reveal(this.#waiting.length);
    this.#markdown?.end();
    this.#markdown = undefined;
  }

  #reveal(length: number): void {
    const text = headOf(this.#waiting, length);
    if (text === '') return;
    this.#waiting = this.#waiting.slice(text.length);
    this.#markdown ??= new MarkdownStream(this.#sheet);
    this.#markdown.push(text);
  }

  #endReasoning(): void {
    if (this.#reasoning) this.#reasoning.isDone = true;
    this.#reasoning = undefined;
  }
}
