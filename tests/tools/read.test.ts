import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';
import { after, containing, drive, edit, failure, numbered, read, session, write } from './drive.ts';

test('lines are numbered with a gutter that cannot pass for indentation', async () => {
  const { results } = await session({ a: '\tone\n\n  three', empty: '' }, [[read('a'), read('empty')]]);
  expect(results).toEqual(['1|\tone\n2|\n3|  three', '(empty)']);
});

test('a long file comes in pages that say where to go on', async () => {
  const { results } = await session({ a: numbered(2500) }, [
    [read('a'), read('a', { offset: 2499 }), read('a', { offset: 7, limit: 2 }), read('a', { offset: 2501 })],
  ]);
  expect(results).toEqual([
    expect.stringMatching(/^1\|line 1\n.*\n2000\|line 2000\n\[Lines 1-2000 of 2500\. Continue with offset 2001\.\]$/s),
    '2499|line 2499\n2500|line 2500',
    '7|line 7\n8|line 8\n[Lines 7-8 of 2500. Continue with offset 9.]',
    failure('past the end: there are 2500 lines'),
  ]);
});

test('neither one huge line nor many wide ones flood the context', async () => {
  const files = { 'min.js': `${'😀'.repeat(500_000)}\nnext\n`, wide: numbered(1000, () => 'é'.repeat(900)) };
  const { results } = await session(files, [[read('min.js'), read('wide')]]);
  expect(results[0]).toMatch(/^1\|(?:😀){1000}… \[998000 more characters\]\n2\|next\n\[Long lines were cut.*Grep/);
  expect(Buffer.byteLength(results[1])).toBeLessThan(42_000);
  expect(results[1]).toMatch(/Continue with offset \d+\.\]$/);
});

test('a file too big to hold is still read page by page', async () => {
  const { results } = await session({ log: `${`${'x'.repeat(99)}\n`.repeat(350_000)}last` }, [
    [read('log', { limit: 1 }), read('log', { offset: 350_001 })],
  ]);
  expect(results).toEqual([containing('[Lines 1-1. Continue with offset 2.]'), '350001|last']);
});

test('text is shown without its byte-order mark or carriage returns, whatever its encoding', async () => {
  const texts = {
    utf8: '\ufeffcafé',
    utf16le: '\ufeffcafé',
    utf16be: '\ufeffcafé',
    latin1: 'un café, déjà',
    shift_jis: 'これは日本語のコメントです。ファイルを読みます。',
    gbk: '这是一个中文的注释，我们在这里读取文件的内容。',
  };
  const files = Object.entries(texts).map(([name, text]) => [name, iconv.encode(`${text}\r\nend\r\n`, name)]);
  const { results } = await session(Object.fromEntries(files), [files.map(([name]) => read(name))]);
  expect(results).toEqual(Object.values(texts).map((text) => `1|${text.replace('\ufeff', '')}\n2|end`));
});

test('a folder is listed in order, in pages, with folders and links marked', async () => {
  const p = await project({ files: { 'd/b': '', 'd/a/x': '', 'd/.hidden': '' } });
  symlinkSync('b', p.path('d/c'));
  expect(await drive(p, [[read('d'), read('d', { offset: 2, limit: 1 })]])).toEqual([
    '.hidden\na/\nb\nc@',
    'a/\n[4 entries in all. Continue with offset 3.]',
  ]);
});

test('what cannot be read as text is refused with the reason, and never waited on', async () => {
  const p = await project({ files: { 'a.bin': Uint8Array.from({ length: 256 }, (_, at) => at), 'index.ts': '' } });
  execFileSync('mkfifo', [p.path('pipe')]);
  symlinkSync('loop', p.path('loop'));
  const paths = ['pipe', '/dev/zero', 'a.bin', 'indx.ts', 'a\0b', 'loop'];
  expect(await drive(p, [paths.map((path) => read(path))])).toEqual([
    failure('device, pipe or socket'),
    failure('device, pipe or socket'),
    failure('binary file of 256 bytes'),
    failure('indx.ts does not exist. Did you mean index.ts?'),
    failure('NUL'),
    failure('loop'),
  ]);
});

test('a path with a folder too many in front is pointed to the file', async () => {
  const p = await project({ files: { 'src/a.ts': '' } });
  await drive(p, [call('Read', { file_path: 'project/src/a.ts' })]);
  expect(p.results()).toEqual(['project/src/a.ts does not exist. Did you mean src/a.ts?']);
});

test('a page that is still in context comes back as a marker, until the file changes', async () => {
  const p = await project({ files: { a: numbered(30) } });
  const results = await drive(p, [
    read('a'),
    read('a'),
    read('a', { offset: 10 }),
    after(() => p.write('a', numbered(31)), read('a')),
    after(() => p.write('a', numbered(30)), read('a')),
  ]);
  expect(results.map((text) => text.startsWith('Unchanged'))).toEqual([false, true, false, false, false]);
});

test('paths may be absolute, start at home, or hold spaces and accents', async () => {
  const p = await project({ files: { 'mon été.txt': 'a', '~/notes': 'b' } });
  expect(await drive(p, [[read(p.path('mon été.txt')), read('~/notes')]])).toEqual(['1|a', '1|b']);
});

test('a link that leads out of the project is judged by where it leads', async () => {
  const p = await project({ files: { '~/private': 'hidden words' } });
  symlinkSync(p.path('~/private'), p.path('link'));
  p.model.add(read('link'), 'Done.');
  await p.run(['-p', 'go']);
  expect(p.results()).toEqual([containing('reads outside the project')]);
});

test('a name that only looks like the one typed is found, by every tool, and spelt out for commands', async () => {
  const [shot, folder] = ['Shot 9.15\u202fPM.txt', 'Cafe\u0301 d’or'];
  const files = { [shot]: 'old\n', [`${folder}/a.txt`]: 'a\n', 'x\u00a0y': '', 'x\u202fy': '', 'plan\u200b.md': '' };
  const { p, results } = await session(files, [
    [read('Shot 9.15 PM.txt'), read('x y'), read('plan.md')],
    [
      edit('Shot 9.15 PM.txt', 'old', 'new'),
      write('Shot 9.15 PM.txt', 'newer\n'),
      write("Caf\u00e9 d'or/b.txt", 'b\n'),
    ],
  ]);
  expect(results.slice(0, 3)).toEqual([
    expect.stringMatching(/^1\|old\s+\[.*Shot 9\.15\\u202fPM\.txt\]$/),
    failure('Did you mean x\\u'),
    failure('Did you mean plan\\u200b.md?'),
  ]);
  expect([p.read(shot), p.read(`${folder}/b.txt`), p.exists('Shot 9.15 PM.txt')]).toEqual(['new\n', 'b\n', false]);
});

test('UTF-32 is read and edited as text, and a link to nothing is said to be one', async () => {
  const wide = (text) => Buffer.from(Uint32Array.from(`\ufeff${text}`, (character) => character.codePointAt(0)).buffer);
  const p = await project({ files: { 'wide.txt': wide('old 🙂\n') } });
  symlinkSync('gone.md', p.path('link.md'));
  const results = await drive(p, [read('wide.txt'), edit('wide.txt', 'old', 'new'), read('link.md')]);
  expect(results).toEqual([
    '1|old 🙂',
    'Edited wide.txt.',
    failure('link.md is a link to gone.md, which does not exist.'),
  ]);
  expect(p.read('wide.txt', null)).toEqual(wide('new 🙂\n'));
});

test('a deny rule stops a name that only looks like the one in it', async () => {
  const p = await project({ files: { 'Bob’s\u00a0notes/a.txt': 'PRIVATE' } });
  const steps = [read("Bob's notes/a.txt"), read('Bob’s\u00a0notes/a.txt'), call('Grep', { pattern: 'PRIVATE' })];
  const results = await drive(p, [steps], { flags: ['--disallowedTools', "Read(./Bob's notes/**)"] });
  expect(results).toEqual([failure('denies'), failure('denies'), 'No matches.']);
});
