import { clip } from '../look/layout.ts';
import type { Block } from '../transcript/scrollback.ts';
import type { Highlighted } from './highlight.ts';
import { highlighterFor } from './languages.ts';

/** How far back a comment or string may have begun and still colour a line. */
const MAX_CONTEXT_LINES = 100;
const MAX_HIGHLIGHTED_CHARS = 1000;

/** A block of code. Its lines have no margin and are never wrapped by us, so that they can be copied as they are. */
export class Fence {
  readonly #indent: number;
  readonly #marker: string;
  readonly #language: string;
  readonly #lines: string[] = [];
  readonly #highlighted: Highlighted[] = [];
  /** The first line of the comment or string that the next line may be part of. */
  #contextStart = 0;

  static openedBy(line: string): Fence | undefined {
    const [, indent = '', marker, language = ''] = /^(\s*)(`{3,}(?!.*`)|~{3,})\s*([\w+#-]*)/.exec(line) ?? [];
    return marker ? new Fence(indent.length, marker, language) : undefined;
  }

  constructor(indent: number, marker: string, language: string) {
    this.#indent = indent;
    this.#marker = marker;
    this.#language = language;
  }

  /** A marker that is indented well beyond the opening one is part of the code, as in a docstring. */
  isClosedBy(line: string): boolean {
    return line.trim().startsWith(this.#marker) && /^ {0,3}(?:`+|~+)\s*$/.test(this.#outdented(line));
  }

  opening(isJoined: boolean): Block {
    const label = this.#language && ` ${this.#language}`;
    return {
      isDone: true,
      isJoined,
      render: (width, { theme }) => [clip(theme.rule('───') + theme.muted(label), width)],
    };
  }

  closing(): Block {
    return { isDone: true, isJoined: true, render: (_width, { theme }) => [theme.rule('───')] };
  }

  line(text: string): Block {
    const index = this.#lines.push(this.#outdented(text)) - 1;
    return this.#block(this.#outdented(text), () => this.#highlightUpTo(index));
  }

  preview(text: string): Block {
    return this.#block(this.#outdented(text), () => {
      this.#highlightUpTo(this.#lines.length - 1);
      return this.#highlight(this.#lines.length, this.#outdented(text));
    });
  }

  #block(code: string, highlight: () => Highlighted | undefined): Block {
    const language = this.#language;
    return {
      isJoined: true,
      get isDone() {
        return highlighterFor(language) !== 'loading';
      },
      render: (_width, { theme }) => [
        highlight()
          ?.spans.map(({ text, colour }) => (colour ? theme[colour](text) : text))
          .join('') ?? code,
      ],
    };
  }

  #highlightUpTo(index: number): Highlighted | undefined {
    for (let next = this.#highlighted.length; next <= index; next += 1) {
      const line = this.#highlight(next, this.#lines[next] ?? '');
      if (!line) return undefined;
      this.#highlighted.push(line);
      if (!line.isOpen || next - this.#contextStart >= MAX_CONTEXT_LINES) this.#contextStart = next + 1;
    }
    return this.#highlighted[index];
  }

  #highlight(index: number, text: string): Highlighted | undefined {
    const highlighter = highlighterFor(this.#language);
    if (typeof highlighter !== 'function') return undefined;
    if (text.length > MAX_HIGHLIGHTED_CHARS) return { spans: [{ text }], isOpen: false };
    return highlighter([...this.#lines.slice(this.#contextStart, index), text]);
  }

  #outdented(line: string): string {
    return line.slice(Math.min(this.#indent, line.length - line.trimStart().length));
  }
}
