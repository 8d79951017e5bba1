import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { after, drive, failure, patch, read, session, write } from './drive.ts';

const envelope = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const apply = (...lines) => patch(envelope(...lines));

test('one envelope adds, updates, moves and deletes', async () => {
  const { p, results } = await session({ a: 'one\ntwo\n', b: 'old\n', c: 'gone\n' }, [
    apply(
      ...['*** Add File: d/new', '+hello'],
      ...['*** Update File: a', '@@', ' one', '-two', '+$& 2'],
      ...['*** Update File: b', '*** Move to: moved', '-old', '+new'],
      '*** Delete File: c',
    ),
  ]);
  expect(results).toEqual(['Created d/new.\nEdited a.\nDeleted b.\nCreated moved.\nDeleted c.']);
  expect(['d/new', 'a', 'moved'].map((name) => p.read(name))).toEqual(['hello\n', 'one\n$& 2\n', 'new\n']);
  expect(readdirSync(p.cwd).sort()).toEqual(['a', 'd', 'moved']);
});

test('an anchor or the end-of-file mark picks among equal places; without one the patch is refused', async () => {
  const text = 'def f():\n  x\ndef g():\n  x\n';
  const { p, results } = await session({ a: text, b: text, c: text }, [
    apply('*** Update File: a', '@@ def g():', '-  x', '+  y'),
    apply('*** Update File: b', '-  x', '+  y', '*** End of File'),
    apply('*** Update File: c', '-  x', '+  y'),
  ]);
  expect([p.read('a'), p.read('b')]).toEqual(Array(2).fill('def f():\n  x\ndef g():\n  y\n'));
  expect([results[2], p.read('c')]).toEqual([failure('fits 2 places (lines 2, 4)'), text]);
});

test('a patched file keeps its endings, mark, encoding, tabs and quotes', async () => {
  const cases = [
    ['\ufeffa\r\nb\r\n', '\ufeffa\r\nB\r\n'],
    ['a\nb', 'a\nB'],
    ['a\nb\n\n', 'a\nB\n\n'],
    ['f\n\ta\n\tb\n', 'f\n\ta\n\tB\n'],
    ['“\na \nb\n', '“\na \nB\n'],
  ];
  const files = { ...cases.map(([before]) => before), latin: Buffer.from('é\na\nb\n', 'latin1') };
  const { p } = await session(files, [
    apply(...Object.keys(files).flatMap((name) => [`*** Update File: ${name}`, ' a', '-b', '+B'])),
  ]);
  expect(cases.map((_, at) => p.read(String(at)))).toEqual(cases.map(([, wanted]) => wanted));
  expect(p.read('latin', 'latin1')).toBe('é\na\nB\n');
});

test('a file that is moved and then changed keeps its encoding and mode', async () => {
  const p = await project({ files: { a: Buffer.from('é\none\n', 'latin1') } });
  chmodSync(p.path('a'), 0o755);
  await drive(p, [apply('*** Update File: a', '*** Move to: b', '*** Update File: b', '-one', '+two')]);
  expect([p.read('b', 'latin1'), statSync(p.path('b')).mode & 0o777]).toEqual(['é\ntwo\n', 0o755]);
});

test('the usual slips of a model are read as they were meant', async () => {
  const { p } = await session({ a: 'one\n\ntwo\n', b: 'one\n' }, [
    patch('```diff\n--- a/a\n+++ b/a\n@@ -40,9 +40,2 @@\n one\n\n-two\n+2\n```\n'),
    patch(`apply_patch <<'EOF'\n${envelope('*** Update File: b', '-one', '+1')}\nEOF\n`.replaceAll('\n', '\r\n')),
    apply('*** Add File: c', '+one', '', '+two'),
    patch(`${envelope('*** Add File: d', '+d')}\n${envelope('*** Add File: e', '+e')}`),
  ]);
  expect([...'abcde'].map((name) => p.read(name))).toEqual(['one\n\n2\n', '1\n', 'one\n\ntwo\n', 'd\n', 'e\n']);
});

test('when one part does not apply, no file changes', async () => {
  const good = ['*** Update File: a', '-one', '+two', '*** Add File: new', '+x', '*** Delete File: c'];
  const { p, results } = await session({ a: 'one\n', b: 'one\n', c: '' }, [
    apply(...good, '*** Update File: b', '-absent', '+x'),
    apply(...good, '*** Update File: missing', '-one', '+x'),
    apply(...good, '*** Add File: b', '+x'),
    // This one fails only on the disk, after the others have been written.
    apply(...good, '*** Add File: b/under', '+x'),
    patch(['*** Begin Patch', ...good].join('\n')),
  ]);
  expect(results).toEqual([
    failure('b: Hunk 1 does not match'),
    failure('missing does not exist'),
    failure('b already exists'),
    failure('Nothing was changed'),
    failure('cut short'),
  ]);
  expect([readdirSync(p.cwd).sort(), p.read('a')]).toEqual([['a', 'b', 'c'], 'one\n']);
});

test('a patch that is none, or that changes nothing, is not reported as an edit', async () => {
  const { results } = await session({ a: 'one\n' }, [
    patch('please fix it'),
    apply('*** Update File: a', 'one'),
    apply('*** Update File: a', ' one'),
  ]);
  expect(results).toEqual([failure('names no file'), failure('Line 3'), failure('changes nothing')]);
});

test('a deletion does not take along work that the model has not seen', async () => {
  const p = await project({ files: { a: 'one\n', b: 'one\nnewer\n', c: 'other\n' } });
  symlinkSync('a', p.path('link'));
  const deletion = (name) => patch(`--- a/${name}\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n`);
  const results = await drive(p, [
    read('a'),
    after(() => p.write('a', 'newer\n'), apply('*** Delete File: a')),
    [deletion('b'), deletion('c'), apply('*** Delete File: link')],
  ]);
  expect(results.slice(1)).toEqual([
    failure('has changed'),
    failure('holds more'),
    failure('does not match'),
    failure('is a link'),
  ]);
  expect(readdirSync(p.cwd).sort()).toEqual(['a', 'b', 'c', 'link']);
});

test('patching an unread file does not count as reading it', async () => {
  const { results } = await session({ a: 'one\nrest\n' }, [
    apply('*** Update File: a', '-one', '+two'),
    write('a', 'x'),
  ]);
  expect(results).toEqual(['Edited a.', failure('Read a before')]);
});

test('a failed patch does not quote a file that the model may not read', async () => {
  const script = [apply('*** Update File: ~/private', ' known', '-guess', '+x'), 'Done.'];
  const p = await project({ files: { '~/private': 'known\nhidden words\n' }, script });
  await p.run(['-p', 'go']);
  expect(p.results()[0]).toMatch(/^Refused/);
  expect(p.results()[0]).not.toContain('hidden words');
});
