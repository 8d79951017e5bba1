// Undoes a response's `Content-Encoding`. Gateways compress whether or not they were asked to.
import type { Transform } from 'node:stream';
import { oneLine } from '../util/index.ts';

type Body = AsyncIterable<Buffer>;

const MAX_CODINGS = 3;
const READABLE = ['gzip', 'x-gzip', 'deflate', 'br'];
const UNREADABLE = ['zstd', 'compress'];

/** The body is damaged, or is in a coding that we can't read. Only in the first case is another try of any use. */
export class CompressionError extends Error {
  readonly isSupported: boolean;

  constructor(coding: string) {
    super(`its ${oneLine(coding, 40)} compression can't be read`);
    this.isSupported = READABLE.includes(coding);
  }
}

/** A header's codings, in the order of their use. Any other word, such as `identity` or a charset, changes nothing. */
export const codingsIn = (header = ''): string[] =>
  header
    .toLowerCase()
    .split(/\s*,\s*/, MAX_CODINGS)
    .filter((coding) => READABLE.includes(coding) || UNREADABLE.includes(coding));

/** Gives each piece as soon as it can be read, and expands no further ahead than its reader has asked for. */
export const expanded = (body: Body, codings: readonly string[]): Body => codings.reduceRight(expandedOnce, body);

async function* expandedOnce(body: Body, coding: string): Body {
  const pieces = body[Symbol.asyncIterator]();
  const first = await pieces.next();
  if (first.done) return;
  const decoder = decoderFor(coding, first.value);
  let failure: unknown;
  async function* packed(): Body {
    try {
      yield first.value;
      yield* { [Symbol.asyncIterator]: () => pieces };
    } catch (error) {
      // Ending the input lets the decoder hand over what came before the break.
      failure = error;
    }
  }
  process.getBuiltinModule('node:stream').pipeline(packed, decoder, () => {});
  try {
    yield* decoder;
  } catch {
    failure ??= new CompressionError(coding);
  }
  if (failure) throw failure;
}

function decoderFor(coding: string, [firstByte = 0]: Buffer): Transform {
  if (!READABLE.includes(coding)) throw new CompressionError(coding);
  const zlib = process.getBuiltinModule('node:zlib');
  if (coding === 'br') return zlib.createBrotliDecompress();
  // Some servers leave out the zlib header, whose first byte ends in 8.
  return coding === 'deflate' && firstByte % 16 !== 8 ? zlib.createInflateRaw() : zlib.createUnzip();
}
