const OPEN = '<think>';
const CLOSE = '</think>';

/** Parts streamed text from the `<think>` block that opens it on servers with no field for reasoning. */
export class InlineThought {
  readonly #emit: (kind: 'text' | 'reasoning', text: string) => void;
  #phase: 'start' | 'thought' | 'gap' | 'answer' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';

  constructor(emit: (kind: 'text' | 'reasoning', text: string) => void) {
    this.#emit = emit;
  }

  push(piece: string): void {
    let text = this.#held + piece;
    this.#held = '';
    if (this.#phase === 'start') {
      const start = text.trimStart();
      if (start.startsWith(OPEN)) [this.#phase, text] = ['thought', start.slice(OPEN.length)];
      else if (OPEN.startsWith(start)) [this.#held, text] = [text, ''];
      else this.#phase = 'answer';
    }
    if (this.#phase === 'thought') {
      const close = text.indexOf(CLOSE);
      const lastTag = text.lastIndexOf('<');
      const end =
        close !== -1 ? close : lastTag !== -1 && CLOSE.startsWith(text.slice(lastTag)) ? lastTag : text.length;
      if (end > 0) this.#emit('reasoning', text.slice(0, end));
      if (close === -1) [this.#held, text] = [text.slice(end), ''];
      else [this.#phase, text] = ['gap', text.slice(close + CLOSE.length)];
    }
    if (this.#phase === 'gap') text = text.trimStart();
    if (text === '') return;
    this.#phase = 'answer';
    this.#emit('text', text);
  }

  /** Gives up what was held. Answers whether the block was left open. */
  end(): boolean {
    const isOpen = this.#phase === 'thought';
    if (this.#held) this.#emit(isOpen ? 'reasoning' : 'text', this.#held);
    this.#held = '';
    return isOpen;
  }
}

export const withInlineThought = (thought: string, text: string): string => `${OPEN}${thought}${CLOSE}\n\n${text}`;
