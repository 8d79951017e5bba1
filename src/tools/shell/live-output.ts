import { StringDecoder } from 'node:string_decoder';
import { characterStart } from '../fit-output.ts';

const INTERVAL_MS = 50;
const MAX_PENDING_BYTES = 16 * 1024;

/** Passes output on to people a few times a second. Of a flood they get the latest part. */
export class LiveOutput {
  readonly #show: (text: string) => void;
  #decoder = new StringDecoder();
  #pending: Uint8Array[] = [];
  #pendingBytes = 0;
  #hasSkipped = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(show: (text: string) => void) {
    this.#show = show;
  }

  add(chunk: Uint8Array): void {
    this.#pending.push(chunk);
    this.#pendingBytes += chunk.length;
    if (this.#pendingBytes > MAX_PENDING_BYTES) {
      const bytes = chunk.length > MAX_PENDING_BYTES ? chunk : Buffer.concat(this.#pending);
      const latest = bytes.subarray(characterStart(bytes, bytes.length - MAX_PENDING_BYTES / 2));
      [this.#pending, this.#pendingBytes, this.#hasSkipped] = [[latest], latest.length, true];
    }
    this.#timer ??= setTimeout(() => this.flush(), INTERVAL_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#pending.length === 0) return;
    if (this.#hasSkipped) this.#decoder = new StringDecoder();
    const text = (this.#hasSkipped ? '\n…\n' : '') + this.#decoder.write(Buffer.concat(this.#pending));
    [this.#pending, this.#pendingBytes, this.#hasSkipped] = [[], 0, false];
    this.#show(text);
  }
}
