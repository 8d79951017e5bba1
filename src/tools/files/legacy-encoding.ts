import { analyse } from 'chardet';
import iconv from 'iconv-lite';
import type { Codec } from './encoding.ts';

const SAMPLE_BYTES = 64 * 1024;
const MULTI_BYTE = new Set(['Shift_JIS', 'GB18030', 'EUC-JP', 'EUC-KR', 'Big5']);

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

/** Such as the middle of "référé", or "déjà" in curly quotes: a run of high bytes that is Western all the same. */
const isAccentedWord = (run: string): boolean =>
  /^[\x91\x93]?[a-z\xc0-\xff]+[\x85\x92\x94]?$/i.test(run) && /[a-z]/i.test(run) && !/[\xc0-\xff]{3}/.test(run);

/** The likeliest encoding of bytes that are not UTF-8. The guess may be wrong, but it always gives the same bytes back. */
export function guessCodec(bytes: Buffer, claimsUtf8: boolean): Codec {
  const raw = bytes.toString('latin1');
  const units = raw.match(NON_ASCII_UNIT) ?? [];
  const strays = units.filter((unit) => unit.length === 1).length;
  if (claimsUtf8 || units.length - strays >= strays) return DAMAGED_UTF8;

  // Detectors need far more text than source files give them, so only the lines that tell are sampled.
  const telling = raw
    .split('\n')
    .filter((line) => /[\x80-\xff]/.test(line))
    .join('\n')
    .slice(0, SAMPLE_BYTES);
  // In Western text the high bytes stand alone among ASCII letters. In other scripts they come in runs.
  const inRuns = (telling.match(/[\x80-\xff](?:[\x40-\x7e]?[\x80-\xff]){2,}/g) ?? [])
    .filter((run) => !isAccentedWord(run))
    .join('')
    .replace(/[^\x80-\xff]/g, '').length;
  const isWestern = inRuns * 2 < telling.replace(/[^\x80-\xff]/g, '').length;

  const words = isWestern ? [] : (telling.match(/(?:[\x80-\xff][\x40-\x7e]?)+/g) ?? []);
  const detected = (words.length > 0 ? analyse(Buffer.from(words.join(' '), 'latin1')) : [])
    .filter(({ name, lang }) => MULTI_BYTE.has(name) || ['ru', 'el', 'he', 'ar'].includes(lang ?? ''))
    .map(({ name }) => (name === 'GB18030' ? ['GBK', name] : name));
  const candidates = [...detected.flat(), 'windows-1252'].filter((name) => iconv.encodingExists(name)).map(codecNamed);
  return candidates.find((codec) => codec.encode(codec.decode(bytes)).equals(bytes)) ?? LATIN1;
}
