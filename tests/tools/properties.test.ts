import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { decodeText } from '../../src/tools/files/encoding.ts';
import { editNotebook } from '../../src/tools/files/notebook-editing.ts';
import { parsePatch } from '../../src/tools/files/patch-parser.ts';
import { applyHunks } from '../../src/tools/files/patch-text.ts';
import { replaceText } from '../../src/tools/files/replace-text.ts';

const textOf = (units, maxLength = 30) =>
  fc.array(fc.constantFrom(...units), { maxLength, size: 'max' }).map((parts) => parts.join(''));
const PLAIN = ['a', 'word ', ' ', '\t', '\n', '\r\n', '"', '$&'];
const ALPHABETS = {
  utf8: ['é', '😀', '“', '\u00a0'],
  utf16le: ['é', '😀'],
  utf16be: ['é', '😀'],
  latin1: ['é', 'ÿ', '\x81'],
  shift_jis: ['日本語', '表', 'ソ'],
  gbk: ['中文', '乗'],
  'euc-kr': ['한국어'],
  'koi8-r': ['привет'],
};

async function edited(bytes, from, to) {
  const { text, encode } = await decodeText(bytes);
  return encode(replaceText(text, from, to, false).text);
}

test.each(Object.keys(ALPHABETS))('bytes outside an edit are identical in %s', (encoding) => {
  const around = textOf([...PLAIN, ...ALPHABETS[encoding]]);
  const marks = { utf8: ['', '\ufeff'], utf16le: ['\ufeff'], utf16be: ['\ufeff'] }[encoding] ?? [''];
  return fc.assert(
    fc.asyncProperty(fc.constantFrom(...marks), around, around, async (mark, head, tail) => {
      const file = (middle) => iconv.encode(`${mark}${head} ${middle} ${tail}`, encoding);
      expect((await edited(file('OLD'), 'OLD', 'NEWER')).toString('hex')).toBe(file('NEWER').toString('hex'));
    }),
  );
});

test('bytes outside an edit are identical even when they are in no encoding', () => {
  const noise = fc.array(fc.integer({ min: 0x50, max: 0xfd }), { maxLength: 40, size: 'max' });
  return fc.assert(
    fc.asyncProperty(noise, noise, async (head, tail) => {
      const file = (middle) => Buffer.from([...head, ...Buffer.from(` ${middle} `), ...tail]);
      expect((await edited(file('OLD'), 'OLD', 'NEWER')).toString('hex')).toBe(file('NEWER').toString('hex'));
    }),
  );
});

test('a replacement is literal, and takes the line ending of the file', () => {
  const text = textOf(['a', 'b', ' ', '\t', '\n', '$&', '$1', '$$', "$'", '\\', '“', '"', '😀'], 12);
  fc.assert(
    fc.property(text, text, text, text, fc.constantFrom('\n', '\r\n'), (head, old, tail, to, eol) => {
      const file = (middle) => `top\n${head}${middle}${tail}`.replaceAll('\n', eol);
      expect(replaceText(file(`<${old}>`), `<${old}>`, to, false).text).toBe(file(to));
    }),
  );
});

// Lines that repeat, or that look like parts of a patch.
const LINES = ['a', 'b', '', ' ', '\ta', '  a', '-- a', '++ b', '- ', '@@ -1 +1 @@', '\\ x', 'diff x', '```', 'EOF'];

test.each([
  ['LF', ['\n']],
  ['CRLF', ['\r\n']],
  ['mixed', ['\n', '\r\n']],
])('a diff of A to B applied to A gives B, with %s endings', (_, endings) => {
  const body = textOf(
    LINES.flatMap((line) => endings.map((eol) => line + eol)),
    14,
  );
  const file = fc.tuple(body, fc.constantFrom('', 'a', 'end')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(file, file, fc.integer({ min: 1, max: 3 }), (a, b, context) => {
      fc.pre(a !== b);
      const files = parsePatch(createTwoFilesPatch('a/f', 'b/f', a, b, '', '', { context }));
      expect(files.map(({ hunks }) => applyHunks(a, hunks))).toEqual([b]);
    }),
  );
});

test('a notebook stays valid and its other cells stay as they were, however it is laid out', () => {
  const modes = fc.constantFrom('replace', 'insert', 'delete');
  const indents = fc.constantFrom(0, 1, 2, '\t');
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), fc.nat(), modes, indents, (count, pick, edit_mode, indent) => {
      const cells = Array.from({ length: count }, (_, at) => ({ cell_type: 'markdown', id: `c${at}`, source: ['x'] }));
      const at = pick % count;
      const before = JSON.stringify({ cells, nbformat: 4, nbformat_minor: 5 }, null, indent);
      const { text } = editNotebook(before, { cell_id: `c${at}`, edit_mode, new_source: 'new' });
      const changed = expect.objectContaining({ source: ['new'] });
      const wanted = { replace: [changed], insert: [cells[at], changed], delete: [] }[edit_mode];
      expect(JSON.parse(text).cells).toEqual(cells.toSpliced(at, 1, ...wanted));
    }),
  );
});
