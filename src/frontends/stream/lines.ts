/** Room for a few photographs in base64. */
export const MAX_LINE_BYTES = 32 * 1024 * 1024;
const NEWLINE = 10;

/** Enough to tell what a message is. */
const HEAD_BYTES = 512;

export interface Line {
  /** Only its start, when it is too long. */
  text: string;
  isTooLong: boolean;
}

/** Each line of `input`, the last with or without its end. */
export async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  let pieces: Buffer[] = [];
  let size = 0;
  const add = (piece: Buffer): void => {
    size += piece.length;
    pieces.push(piece);
    if (size > MAX_LINE_BYTES) pieces = [Buffer.concat(pieces, HEAD_BYTES)];
  };
  const take = (): Line => {
    // The decoder also drops a byte order mark.
    const line = { text: new TextDecoder().decode(Buffer.concat(pieces)), isTooLong: size > MAX_LINE_BYTES };
    [pieces, size] = [[], 0];
    return line;
  };

  for await (const chunk of input) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      start = end + 1;
      yield take();
    }
    add(chunk.subarray(start));
  }
  if (size > 0) yield take();
}
