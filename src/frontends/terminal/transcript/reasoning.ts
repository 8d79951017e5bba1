import { sanitize, tailOf } from '../../../util/index.ts';
import { clip, hang, plain, visibleWidth } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import type { Block } from './scrollback.ts';

const LIVE_ROWS = 3;
const KEPT_CHARS = 2000;

/** The model's reasoning: its latest rows while it streams, then its first line, and all of it when expanded. */
export class Reasoning implements Block {
  isDone = false;
  #text = '';
  /** Cut back in large steps, so that the rows don't shift with every word. */
  #recent = '';

  add(text: string): void {
    this.#text += text;
    this.#recent += text;
    if (this.#recent.length > KEPT_CHARS) this.#recent = tailOf(this.#recent, KEPT_CHARS / 2);
  }

  render(width: number, { theme, isExpanded }: Look): string[] {
    const dim = (row: string): string => theme.muted(theme.italic(row));
    if (this.#recent.trim() === '') return [];
    if (!this.isDone)
      return hang('  ', plain(this.#recent, KEPT_CHARS), width)
        .slice(-LIVE_ROWS)
        .map((row, at) => dim(at === 0 ? `~${row.slice(1)}` : row));
    if (isExpanded) return hang('~ ', sanitize(this.#text).trim(), width).map(dim);
    const line = `~ ${plain(this.#text.slice(0, KEPT_CHARS).replaceAll('**', ''))}`;
    const hint = ' (ctrl+o)';
    return [visibleWidth(line) <= width ? dim(line) : dim(clip(line, width - hint.length)) + theme.muted(hint)];
  }
}
