import { isObject, type JsonObject, tryParseJson } from '../../../util/index.ts';

const MAX_FRAME_BYTES = 512;
const MAX_MESSAGE_CHARS = 16 * 1024 * 1024;

/**
 * Parts the kernel's messages from what its code prints, which share one stream. A frame is NUL, the mark, `^` if it
 * is a message's first or else `-`, `$` if it is the last or else `-`, a piece of JSON in ASCII, and a line feed.
 */
export class FrameReader {
  readonly #start: Buffer;
  readonly #onOutput: (bytes: Uint8Array) => void;
  readonly #onMessage: (message: JsonObject) => void;
  #held = Buffer.alloc(0);
  #message = '';

  constructor(mark: string, onOutput: (bytes: Uint8Array) => void, onMessage: (message: JsonObject) => void) {
    this.#start = Buffer.from(`\0${mark}`);
    this.#onOutput = onOutput;
    this.#onMessage = onMessage;
  }

  add(chunk: Uint8Array): void {
    let rest = Buffer.concat([this.#held, chunk]);
    for (;;) {
      const at = this.#frameAt(rest);
      if (at > 0) this.#onOutput(rest.subarray(0, at));
      rest = rest.subarray(at);
      const end = rest.indexOf('\n');
      if (end === -1) break;
      this.#onFrame(rest.toString('latin1', this.#start.length, end));
      rest = rest.subarray(end + 1);
    }
    this.#held = rest.length > MAX_FRAME_BYTES ? Buffer.alloc(0) : rest;
  }

  /** Where a frame starts, or may be starting at the very end. Otherwise the length. */
  #frameAt(bytes: Buffer): number {
    const whole = bytes.indexOf(this.#start);
    if (whole !== -1) return whole;
    const last = bytes.lastIndexOf(0);
    const isBegun = last !== -1 && bytes.subarray(last).equals(this.#start.subarray(0, bytes.length - last));
    return isBegun ? last : bytes.length;
  }

  #onFrame(frame: string): void {
    const isAfresh = frame[0] === '^' || this.#message.length > MAX_MESSAGE_CHARS;
    this.#message = (isAfresh ? '' : this.#message) + frame.slice(2);
    const message = frame[1] === '$' ? tryParseJson(this.#message) : undefined;
    if (isObject(message)) this.#onMessage(message);
  }
}
