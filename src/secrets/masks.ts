import { createHmac } from 'node:crypto';

export const MASK = /\[secret:[\da-f]{12}\]/g;
/** Takes in a mask that was copied wrongly, and what stands for a secret in a memory. */
export const MASK_LOOKALIKE = /\[secret[: ][^\]\n]{0,40}\]/g;

const MASK_CHARS = '[secret:]'.length + 12;

/** What would be a mask that `offset` falls inside, or else nothing. */
export function maskAround(text: string, offset: number): string {
  const from = Math.max(0, offset - MASK_CHARS + 1);
  const start = text.slice(from, offset).lastIndexOf('[');
  return start === -1 ? '' : text.slice(from + start, from + start + MASK_CHARS);
}

/**
 * Makes and recognises masks. The first eight digits are a keyed hash of the value, so a guess can't be tested without
 * the key. The last four are one of those eight, which tells a real mask from an example with no list to keep.
 */
export class Masks {
  readonly #loadKey: () => string;
  #key: string | undefined;

  constructor(loadKey: () => string) {
    this.#loadKey = loadKey;
  }

  of(value: string): string {
    const id = this.#hash(`value ${value}`).slice(0, 8);
    return `[secret:${id}${this.#check(id)}]`;
  }

  /** The real masks in `text`, even those whose brackets were escaped or dropped. */
  in(text: string): string[] {
    if (!text.includes('secret:')) return [];
    const found = new Set(text.match(/(?<=secret:)[\da-f]{12}/g));
    return [...found].flatMap((digits) =>
      digits.endsWith(this.#check(digits.slice(0, 8))) ? `[secret:${digits}]` : [],
    );
  }

  #check(id: string): string {
    return this.#hash(`id ${id}`).slice(0, 4);
  }

  #hash(text: string): string {
    this.#key ??= this.#loadKey();
    // UTF-8 would make all lone surrogates the same.
    return createHmac('sha256', this.#key).update(text, 'utf16le').digest('hex');
  }
}
