const NOTHING = Buffer.alloc(0);

/** Parts a stream of bytes into data and the lines that follow a mark, wherever its chunks happen to end. */
export class MarkedStream {
  readonly #mark: Buffer;
  readonly #onData: (bytes: Buffer) => void;
  readonly #onLine: (line: string) => void;
  /** What may be the start of a marked line. */
  #held: Buffer = NOTHING;

  constructor(mark: string, onData: (bytes: Buffer) => void, onLine: (line: string) => void) {
    this.#mark = Buffer.from(mark);
    this.#onData = onData;
    this.#onLine = onLine;
  }

  push(chunk: Buffer): void {
    let rest = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    for (;;) {
      const found = rest.indexOf(this.#mark);
      const start = found === -1 ? this.#partialMarkIn(rest) : found;
      const end = found === -1 ? -1 : rest.indexOf('\n', start);
      if (start > 0) this.#onData(rest.subarray(0, start));
      if (end === -1) {
        this.#held = rest.subarray(start);
        return;
      }
      this.#onLine(rest.toString('latin1', start + this.#mark.length, end));
      rest = rest.subarray(end + 1);
    }
  }

  /** Where the end of `bytes` begins to look like the mark. */
  #partialMarkIn(bytes: Buffer): number {
    let at = Math.max(0, bytes.length - this.#mark.length + 1);
    while (at < bytes.length && this.#mark.compare(bytes, at, bytes.length, 0, bytes.length - at) !== 0) at += 1;
    return at;
  }
}

/** No file or output will hold it. Its first character is rare, so that little is ever held back. */
export const newMark = (): string => `\x1e${crypto.randomUUID()}`;
