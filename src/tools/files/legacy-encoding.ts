import { analyse } from 'chardet';
import iconv from 'iconv-lite';

/** Turns bytes into text and back without loss, so that whatever an edit leaves alone keeps its bytes. */
export interface Codec {
  name: string;
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const SAMPLE_BYTES = 64 * 1024;

/** A well-formed UTF-8 sequence of two to four bytes, in text decoded as Latin-1. */
const UTF8_SEQUENCE =
  /[\xc2-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]{2}|\xed[\x80-\x9f][\x80-\xbf]|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf3][\x80-\xbf]{3}|\xf4[\x80-\x8f][\x80-\xbf]{2}/;
const NON_ASCII_UNIT = new RegExp(`${UTF8_SEQUENCE.source}|[\\x80-\\xff]`, 'g');

/** UTF-8 with stray bytes. Each stands in the text as a lone surrogate, which no real character can be. */
const DAMAGED_UTF8: Codec = {
  name: 'UTF-8',
  decode: (bytes) =>
    bytes
      .toString('latin1')
      .replace(NON_ASCII_UNIT, (unit) =>
        unit.length > 1 ? Buffer.from(unit, 'latin1').toString() : String.fromCharCode(0xdc00 + unit.charCodeAt(0)),
      ),
  encode: (text) =>
    Buffer.concat(
      text
        .split(/([\udc80-\udcff])/u)
        .map((piece, at) => (at % 2 ? Buffer.of(piece.charCodeAt(0) - 0xdc00) : Buffer.from(piece))),
    ),
};

const LATIN1: Codec = {
  name: 'Latin-1',
  decode: (bytes) => bytes.toString('latin1'),
  encode: (text) => Buffer.from(text, 'latin1'),
};

export const codecNamed = (name: string): Codec => ({
  name,
  decode: (bytes) => iconv.decode(bytes, name, { stripBOM: false }),
  encode: (text) => iconv.encode(text, name),
});

export const isLossless = (codec: Codec, bytes: Buffer): boolean => codec.encode(codec.decode(bytes)).equals(bytes);

/** The likeliest encoding of bytes that are not UTF-8. The guess may be wrong, but it always gives the same bytes back. */
export function guessCodec(bytes: Buffer, claimsUtf8: boolean): Codec {
  const raw = bytes.toString('latin1');
  const units = raw.match(NON_ASCII_UNIT) ?? [];
  const strays = units.filter((unit) => unit.length === 1).length;
  if (claimsUtf8 || units.length - strays >= strays) return DAMAGED_UTF8;

  // Source code is mostly ASCII, which would drown out the lines that tell.
  const lines = raw.split('\n').filter((line) => /[\x80-\xff]/.test(line));
  const guess = analyse(Buffer.from(lines.join('\n').slice(0, SAMPLE_BYTES), 'latin1'))
    // A few accents among ASCII letters fit any multi-byte encoding, which the detector rates at 10.
    .filter(({ confidence }) => confidence > 10 || /[\x80-\xff]{3}/.test(raw))
    .flatMap(({ name }) => (name === 'GB18030' ? ['GBK', name] : name))
    .filter((name) => !name.startsWith('UTF') && iconv.encodingExists(name))
    .map(codecNamed)
    .find((codec) => isLossless(codec, bytes));
  // Where both read the same, the commoner encoding is the better one for new text.
  const western = codecNamed('windows-1252');
  const isWestern = isLossless(western, bytes) && (!guess || guess.decode(bytes) === western.decode(bytes));
  return isWestern ? western : (guess ?? LATIN1);
}
