import { messageOf } from '../../../util/index.ts';
import { breakAtEdge, clip, plain } from '../look/layout.ts';
import type { Look } from '../look/look.ts';

/** A piece of the transcript. It is drawn only when it is needed, and again for each width and look. */
export interface Block {
  /** It will not change again. */
  readonly isDone: boolean;
  /** No blank line parts it from the block before. */
  readonly isJoined?: boolean;
  /** Only lines of code may be wider than `width`: the terminal wraps them itself, so they are copied whole. */
  render(width: number, look: Look): string[];
}

export function linesOf(block: Block, width: number, look: Look): string[] {
  let lines: string[];
  try {
    lines = block.render(width, look);
  } catch (error) {
    // A malformed view in a log would otherwise end the session each time that it was resumed.
    lines = [look.theme.warn(clip(`! ${look.t(`This can't be shown: ${plain(messageOf(error))}`)}`, width))];
  }
  return block.isJoined || lines.length === 0 ? lines : ['', ...lines];
}

export class Scrollback {
  blocks: Block[] = [];
  /** The line that is being written. It comes after every block. */
  #tail: Block | undefined;
  #printed = 0;
  #done = 0;
  #inPlaceOfSkipped: Block[] = [];

  /** Nothing in it will change by itself. */
  get isSettled(): boolean {
    this.#done = Math.max(this.#done, this.#printed);
    while (this.blocks[this.#done]?.isDone) this.#done += 1;
    return this.#done === this.blocks.length;
  }

  add(block: Block): void {
    this.blocks.push(block);
  }

  setTail(block: Block | undefined): void {
    this.#tail = block;
  }

  clear(): void {
    [this.blocks, this.#tail, this.#printed, this.#done] = [[], undefined, 0, 0];
  }

  /** Keeps all but the last `count` blocks out of the scrollback, and prints `instead` in their place. */
  printOnlyLast(count: number, instead: Block): void {
    if (this.blocks.length - count <= this.#printed) return;
    this.#printed = this.blocks.length - count;
    this.#inPlaceOfSkipped = [instead];
  }

  /** The lines of the blocks that have been finished, in order, since this was last called. */
  takeFinished(width: number, look: Look): string[] {
    const start = this.#printed;
    while (this.blocks[this.#printed]?.isDone) this.#printed += 1;
    return [...this.#inPlaceOfSkipped.splice(0), ...this.blocks.slice(start, this.#printed)].flatMap((block) =>
      linesOf(block, width, look),
    );
  }

  /** The same with what is unfinished too, for when nothing more will be drawn. */
  takeAll(width: number, look: Look): string[] {
    const finished = this.takeFinished(width, look);
    const rest = this.blocks.slice(this.#printed).concat(this.#tail ?? []);
    [this.#printed, this.#tail] = [this.blocks.length, undefined];
    return finished.concat(rest.flatMap((block) => linesOf(block, width, look)));
  }

  /** The last `height` rows of what comes from the block at `start` on. Blocks above those rows are not drawn. */
  live(width: number, height: number, look: Look, start = this.#printed): string[] {
    const rows: string[] = [];
    for (let at = this.blocks.length; at >= start && rows.length < height; at -= 1) {
      const block = this.blocks[at] ?? this.#tail;
      const lines = block ? linesOf(block, width, look) : [];
      for (const row of lines.flatMap((line) => breakAtEdge(line, width)).reverse()) rows.push(row);
    }
    return rows.slice(0, Math.max(0, height)).reverse();
  }
}
