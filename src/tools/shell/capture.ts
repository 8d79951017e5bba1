import { settledLength } from '../../secrets/shapes.ts';
import { foldRedraws, formatBytes } from '../../util/index.ts';
import { decodeText } from '../files/encoding.ts';
import { characterStart } from '../fit-output.ts';
import { LiveOutput } from './live-output.ts';

const HEAD_BYTES = 4 * 1024 * 1024;
const TAIL_BYTES = 1024 * 1024;
const MAX_WORD_BYTES = 4096;
const UNSETTLED_BYTES = 32 * 1024;

/** A command's output in bounded memory: its start and its end. */
export class Capture {
  #head: Uint8Array[] = [];
  #tail: Uint8Array[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  #dropped = 0;
  #peeked: Promise<string> | undefined;
  #live: LiveOutput | undefined;

  /** Also passes what arrives on to `show`, until the function that it returns is called. */
  showLive(show: (text: string) => void): () => void {
    this.#live = new LiveOutput(show);
    return () => {
      this.#live?.flush();
      this.#live = undefined;
    };
  }

  add(chunk: Uint8Array): void {
    this.#live?.add(chunk);
    this.#keep(chunk);
  }

  #keep(chunk: Uint8Array): void {
    this.#peeked = undefined;
    if (this.#headBytes < HEAD_BYTES) {
      this.#head.push(chunk);
      this.#headBytes += chunk.length;
      return;
    }
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    while (this.#tailBytes > TAIL_BYTES && this.#tail.length > 1) {
      const { length = 0 } = this.#tail.shift() ?? {};
      this.#tailBytes -= length;
      this.#dropped += length;
    }
  }

  /** What has arrived since the last call, as a terminal would be left showing it. If more may come, half a character or secret waits for it. */
  async take(mayGrow = false): Promise<string> {
    const all = Buffer.concat([...this.#head, ...this.#tail]);
    const bytes = mayGrow ? all.subarray(0, Math.min(wholeLength(all), settledBytes(all))) : all;
    const [seam, dropped] = [this.#headBytes, this.#dropped];
    [this.#head, this.#tail, this.#headBytes, this.#tailBytes, this.#dropped] = [[], [], 0, 0, 0];
    this.#peeked = undefined;
    if (bytes.length < all.length) this.#keep(Buffer.from(all.subarray(bytes.length)));
    return asText(bytes, seam, dropped);
  }

  /** The same, which stays to be taken. */
  peek(): Promise<string> {
    if (!this.#peeked) {
      const all = Buffer.concat([...this.#head, ...this.#tail]);
      this.#peeked = asText(all.subarray(0, wholeLength(all)), this.#headBytes, this.#dropped);
    }
    return this.#peeked;
  }
}

async function asText(bytes: Buffer, seam: number, dropped: number): Promise<string> {
  const decoded = await decodeText(dropped > 0 ? withGap(bytes, seam, dropped) : bytes);
  return decoded
    ? foldRedraws(decoded.text.toWellFormed())
    : `[${formatBytes(bytes.length + dropped)} of binary output]`;
}

/** The length of `bytes` without a UTF-8 character that has only begun. */
function wholeLength(bytes: Buffer): number {
  const start = characterStart(bytes, Math.max(0, bytes.length - 1));
  const first = bytes[start] ?? 0;
  const size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 0;
  return start + size > bytes.length ? start : bytes.length;
}

/** The length of `bytes` without what may be the start of a secret. */
function settledBytes(bytes: Buffer): number {
  const from = Math.max(0, bytes.length - UNSETTLED_BYTES);
  return from + settledLength(bytes.toString('latin1', from));
}

/** Marks the gap, and takes out the two words that it may have cut, since half a secret can't be recognised. */
function withGap(bytes: Buffer, seam: number, dropped: number): Buffer {
  let [end, resume] = [seam - 1, seam];
  while (seam - end < MAX_WORD_BYTES && (bytes[end] ?? 0) > 0x20) end -= 1;
  while (resume - seam < MAX_WORD_BYTES && (bytes[resume] ?? 0) > 0x20) resume += 1;
  const marker = Buffer.from(`\n[${formatBytes(dropped)} of output were not kept]\n`);
  return Buffer.concat([
    bytes.subarray(0, characterStart(bytes, end)),
    marker,
    bytes.subarray(characterStart(bytes, resume)),
  ]);
}
