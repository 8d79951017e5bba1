import { symlinkSync } from 'node:fs';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { drive, edit, failure, numbered, read, session } from './drive.ts';

/** Each case is a file, the old and new strings, and the file afterwards. All run in one session. */
async function expectEdits(cases, encodingOf = () => 'utf8') {
  const files = Object.fromEntries(cases.map(([before], at) => [`f${at}`, iconv.encode(before, encodingOf(at))]));
  const { p, results } = await session(files, [
    cases.map((_, at) => read(`f${at}`)),
    cases.map(([, from, to], at) => edit(`f${at}`, from, to)),
  ]);
  expect(results.slice(cases.length)).toEqual(cases.map((_, at) => `Edited f${at}.`));
  expect(cases.map((_, at) => p.read(`f${at}`, 'latin1'))).toEqual(
    cases.map(([, , , wanted], at) => iconv.encode(wanted, encodingOf(at)).toString('latin1')),
  );
}

test('an edit written with LF matches any ending; new lines take the nearby one and others keep theirs', () =>
  expectEdits([
    ['a\r\nb\r\nc\r\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\nc\r\n'],
    ['a\nb\r\nc\n', 'b', 'b\nx', 'a\nb\r\nx\r\nc\n'],
    ['a\nb\r\nc\nd\r\n', 'a\nb\nc\nd', 'a\nB\nc\nd', 'a\nB\r\nc\nd\r\n'],
    ['a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
    ['a\r\nb\r\nc\r\n', 'b\n', '', 'a\r\nc\r\n'],
  ]));

test('the start and the end of a file are left as they were', () =>
  expectEdits([
    ['\ufeffa\n', 'a', 'b', '\ufeffb\n'],
    ['a', 'a', 'b', 'b'],
    ['a\n\n\n', 'a', 'b', 'b\n\n\n'],
    ['x\na', 'a\n', 'b\n', 'x\nb'],
  ]));

test('a file keeps its encoding, and new text is written in it', () => {
  const texts = [
    ['utf16le', '\ufeff// 😀', 'é'],
    ['utf16be', '\ufeff// 😀', 'é'],
    ['utf16le', '// no mark', 'é'],
    ['latin1', '// déjà vu', 'ñ'],
    ['latin1', '// hétérogénéité, päätös', 'ñ'],
    ['windows-1252', '// “déjà” vu', '€'],
    ['shift_jis', '// これは日本語のコメントです。表示します。', '日本'],
    ['gbk', '// 这是一个中文的注释，我们在这里读取文件的内容。', '中文'],
    ['windows-1250', '// Nie udało się odczytać pliku, proszę spróbować później', 'błąd'],
    ['windows-1251', '// Это комментарий на русском языке, который мы читаем', 'мир'],
  ];
  return expectEdits(
    texts.map(([, line, word]) => [`${line}\nx = 1\n`, '1', word, `${line}\nx = ${word}\n`]),
    (at) => texts[at][0],
  );
});

test('text that the encoding cannot hold is refused', async () => {
  const { p, results } = await session({ a: Buffer.from('café = 1\n', 'latin1') }, [read('a'), edit('a', '1', '日')]);
  expect(results[1]).toEqual(failure('cannot hold "日"'));
  expect(p.read('a', 'latin1')).toBe('café = 1\n');
});

test('a stray byte in UTF-8 survives an edit of its own line', async () => {
  const withStray = (end) => Buffer.concat([Buffer.from('é ü '), Buffer.of(0xff), Buffer.from(end)]);
  const { p } = await session({ a: withStray(' one\n') }, [read('a'), edit('a', 'ü \ufffd one', 'ü \ufffd two')]);
  expect(p.read('a', null)).toEqual(withStray(' two\n'));
});

test('a match that differs only in indentation is applied in the style of the file', () =>
  expectEdits([
    [
      'f {\n\tif (a) {\n\t\tb\n\t}\n}\n',
      '    if (a) {\n        b\n    }',
      '    if (a) {\n        if (c) {\n            b\n        }\n    }',
      'f {\n\tif (a) {\n\t\tif (c) {\n\t\t\tb\n\t\t}\n\t}\n}\n',
    ],
    ['f:\n  a\n  b\n', '\ta\n\tb', '\ta\n\t\tc\n\tb', 'f:\n  a\n    c\n  b\n'],
    ['f:\n    a\n    b\n', 'a\nb', 'a\nc\nb', 'f:\n    a\n    c\n    b\n'],
  ]));

test('lines that are nested differently are refused, and the real white space is shown', async () => {
  const { results } = await session({ a: 'if a:\n\tb \nc\n' }, [read('a'), edit('a', 'if a:\n  b\n  c', 'x')]);
  expect(results[1]).toEqual(failure('1|if a:\n2|→b·\n3|c'));
});

test('look-alike characters help to find the place, but are never rewritten or spread', () =>
  expectEdits([
    ['“a” — 1\n‘b’\n', '"a" - 1', '"a" - 2', '“a” — 2\n‘b’\n'],
    ['it’s\u00a0so\n', "it's so", "it's so\nsay('x')", "it’s\u00a0so\nsay('x')\n"],
    ['“a” "a"\n', '"a"', '"b"', '“a” "b"\n'],
    ['“a”\n', '“a”', '"a"', '"a"\n'],
  ]));

test('dollar patterns go in literally, in the file and in the diff that people see', async () => {
  const text = "$& $1 $$ $` $' \\1";
  const { p } = await session({ a: 'x old y\n' }, [read('a'), edit('a', 'old', text)]);
  expect(p.read('a')).toBe(`x ${text} y\n`);
  expect(p.events().findLast(({ view }) => view).view.files).toMatchObject([
    { path: 'a', added: 1, removed: 1, patch: `@@ -1,1 +1,1 @@\n-x old y\n+x ${text} y` },
  ]);
});

test('an unclear or empty edit is refused with what is needed to mend it', async () => {
  const before = 'x\n“q”\nx\n„q“\naaa\n';
  const { p, results } = await session({ a: before }, [
    read('a'),
    [edit('a', 'x', 'y'), edit('a', '"q"', 'y'), edit('a', 'aa', 'y'), edit('a', 'absent', 'y')],
    [edit('a', 'aaa', 'aaa'), edit('a', '', 'y'), edit('b', 'x', 'y')],
  ]);
  expect(results.slice(1)).toEqual([
    failure('occurs 2 times (lines 1, 3)'),
    failure('occurs 2 times (lines 2, 4)'),
    failure('occurs 2 times'),
    failure('not found'),
    failure('the same'),
    failure('old_string is empty'),
    failure('b does not exist'),
  ]);
  expect(p.read('a')).toBe(before);
});

test('replace_all replaces each occurrence once, and counts them', async () => {
  const { p, results } = await session({ a: 'x x\r\nx\n' }, [read('a'), edit('a', 'x', 'xx', { replace_all: true })]);
  expect([results[1], p.read('a')]).toEqual(['Edited a in 3 places.', 'xx xx\r\nxx\n']);
});

test('an empty old_string creates a file', async () => {
  expect((await session({}, [edit('new', '', 'x\n')])).p.read('new')).toBe('x\n');
});

test('edits of one file in one reply all land, under any of its names', async () => {
  const p = await project({ files: { a: numbered(12, (n) => `<${n}>`) } });
  symlinkSync('a', p.path('link'));
  const edits = Array.from({ length: 12 }, (_, at) => edit(at % 2 ? 'a' : 'link', `<${at + 1}>`, `[${at + 1}]`));
  await drive(p, [[read('a'), ...edits]]);
  expect(p.read('a')).toBe(numbered(12, (n) => `[${n}]`));
});
