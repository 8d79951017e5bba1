import { isUtf8 } from 'node:buffer';
import { sniffUnicode } from '../../util/index.ts';
import type { Codec } from './legacy-encoding.ts';

export interface DecodedText {
  /** Without its byte-order mark. Bytes that belong to no character are lone surrogates. */
  text: string;
  encoding: string;
  hasBom: boolean;
  /** Encodes changed text as the original was. Throws when the encoding can't hold it. */
  encode(text: string): Buffer;
}

const UNICODE: Record<'utf-8' | 'utf-16le' | 'utf-16be', Codec> = {
  'utf-8': { name: 'UTF-8', decode: (bytes) => bytes.toString('utf8'), encode: (text) => Buffer.from(text) },
  'utf-16le': {
    name: 'UTF-16',
    decode: (bytes) => bytes.toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le'),
  },
  'utf-16be': {
    name: 'UTF-16',
    decode: (bytes) => Buffer.from(bytes).swap16().toString('utf16le'),
    encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  },
};

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Text may hold the odd NUL or escape, but not many controls. */
export function looksBinary(bytes: Uint8Array): boolean {
  const sample = bytes.subarray(0, 8192);
  const controls = sample.filter((byte) => byte < 7 || (byte > 13 && byte < 32 && byte !== 27)).length;
  return controls > sample.length * 0.3 || (sample.includes(0) && controls > 1 && !isUtf8(bytes));
}

/** The first of these marks starts as that of UTF-16 does. */
const UTF32_BY_BOM: Record<string, string> = { fffe0000: 'UTF-32LE', '0000feff': 'UTF-32BE' };

async function codecOf(bytes: Buffer): Promise<{ codec: Codec; bomLength: number } | undefined> {
  const wide = UTF32_BY_BOM[bytes.toString('hex', 0, 4)];
  if (wide) {
    const { codecNamed, isLossless } = await import('./legacy-encoding.ts');
    const codec = codecNamed(wide);
    return isLossless(codec, bytes) ? { codec, bomLength: 4 } : undefined;
  }
  const form = sniffUnicode(bytes);
  if (!form && looksBinary(bytes)) return undefined;
  const { encoding = 'utf-8', bomLength = 0 } = form ?? {};
  const body = bytes.subarray(bomLength);
  if (encoding !== 'utf-8' || isUtf8(body)) return { codec: UNICODE[encoding], bomLength };
  return { codec: (await import('./legacy-encoding.ts')).guessCodec(body, bomLength > 0), bomLength };
}

/** `undefined` for binary data. */
export async function decodeText(input: Uint8Array): Promise<DecodedText | undefined> {
  const bytes = asBuffer(input);
  const found = await codecOf(bytes);
  if (!found) return undefined;
  const { codec, bomLength } = found;
  const [bom, body] = [bytes.subarray(0, bomLength), bytes.subarray(bomLength)];

  return {
    text: codec.decode(body),
    encoding: codec.name,
    hasBom: bom.length > 0,
    encode(text) {
      const encoded = codec.encode(text);
      if (codec.decode(encoded) === text) return Buffer.concat([bom, encoded]);
      const misfit = [...new Set(text)].find((character) => codec.decode(codec.encode(character)) !== character);
      throw new Error(
        `The file is in ${codec.name}, which cannot hold ${JSON.stringify(misfit ?? 'that text')}. Nothing was changed.`,
      );
    },
  };
}
