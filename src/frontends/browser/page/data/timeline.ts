import type { PublicEvent, Remark } from '../../../../service/http/protocol.ts';
import { type Item, isShown, Transcript, textOf } from '../../../../service/portable.ts';

/** One thing on the page. It is replaced, never changed, so that only what is new is drawn again. */
export type Block = Item | Remark;

export const keyOf = (block: Block): string => ('id' in block ? block.id : String(block.index));

const seqOf = (block: Block): number => ('id' in block ? block.after : block.seq);

/** A session's transcript, with the remarks that are no part of its log. */
export class Timeline {
  /** Of the latest event. */
  seq = 0;
  lastAnswer = '';
  readonly #transcript = new Transcript();
  readonly #remarks = new Map<string, Remark>();
  #blocks: Block[] | undefined;

  /** Less what was taken back. */
  get blocks(): Block[] {
    const isLeftOut = (block: Block): boolean =>
      this.#transcript.isTakenBack({ seq: seqOf(block) }) || (!('id' in block) && !isShown(block));
    this.#blocks ??= [...this.#transcript.items, ...this.#remarks.values()]
      .filter((block) => !isLeftOut(block))
      .sort((a, b) => seqOf(a) - seqOf(b));
    return this.#blocks;
  }

  addRemark(remark: Remark): void {
    if (this.#remarks.has(remark.id)) return;
    this.#remarks.set(remark.id, remark);
    this.#blocks = undefined;
  }

  /** Says whether it adds a block. */
  add(event: PublicEvent): boolean {
    this.seq = event.seq;
    if (event.type === 'assistant') this.lastAnswer = textOf(event.message.content);
    const hasChanged = this.#transcript.apply(event).some(isShown);
    if (hasChanged) this.#blocks = undefined;
    return hasChanged && event.type !== 'result';
  }
}
