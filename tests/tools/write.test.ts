import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { after, drive, edit, failure, read, session, write } from './drive.ts';

test('a new file gets exactly the content given, and the folders that it needs', async () => {
  const { p, results } = await session({}, [[write('a/b/c.txt', 'é $& \r\nend'), write('empty', '')]]);
  expect(results).toEqual(['Created a/b/c.txt (2 lines).', 'Created empty (0 lines).']);
  expect([p.read('a/b/c.txt'), p.read('empty')]).toEqual(['é $& \r\nend', '']);
  expect(readdirSync(p.path('a/b'))).toEqual(['c.txt']);
});

test('a file must be read before it is replaced', async () => {
  const { p, results } = await session({ a: 'old' }, [write('a', 'new')]);
  expect(results).toEqual([failure('Read a before')]);
  expect(p.read('a')).toBe('old');
});

test('what the agent wrote counts as read', async () => {
  const { p } = await session({}, [write('a', 'one'), edit('a', 'one', 'two'), write('a', 'three')]);
  expect(p.read('a')).toBe('three');
});

test('a touched file is still fresh, and a changed one is stale though its size and time are the same', async () => {
  const p = await project({ files: { touched: 'one', changed: 'one' } });
  utimesSync(p.path('changed'), 1000, 1000);
  const meddle = () => {
    p.write('changed', 'onE');
    for (const name of ['touched', 'changed']) utimesSync(p.path(name), 1000, 1000);
  };
  const results = await drive(p, [
    [read('touched'), read('changed')],
    after(meddle, [write('touched', 'x'), edit('changed', 'one', 'x'), write('changed', 'x')]),
  ]);
  expect(results.slice(2)).toEqual(['Replaced touched (1 line).', failure('has changed'), failure('has changed')]);
  expect(p.read('changed')).toBe('onE');
});

test('a change that the user makes while being asked is not overwritten', async () => {
  const p = await project({ files: { a: 'one' }, script: [read('a'), write('a', 'agent'), 'Done.'] });
  const approve = () => {
    p.write('a', 'user');
    return true;
  };
  await runAgent('go', { ...p.options, approve });
  expect(p.results()[1]).toContain('changed while this call was waiting');
  expect(p.read('a')).toBe('user');
});

test('a replaced file keeps its line endings, byte-order mark and encoding', async () => {
  const files = { dos: '\ufeffa\r\nb\r\n', wide: Buffer.from('\ufeffa\n', 'utf16le'), plain: 'a\n' };
  const names = Object.keys(files);
  const { p } = await session(files, [
    names.map((name) => read(name)),
    [write('dos', 'x\ny\n'), write('wide', 'é\n'), write('plain', '\ufeffx\n')],
  ]);
  expect([p.read('dos'), p.read('wide', 'utf16le'), p.read('plain')]).toEqual(['\ufeffx\r\ny\r\n', '\ufeffé\n', 'x\n']);
});

test('symbolic links, hard links and modes survive a change', async () => {
  const p = await project({ files: { target: 'one', first: 'a long one', script: 'one', secret: 'one' } });
  symlinkSync('target', p.path('link'));
  symlinkSync('later/made', p.path('dangling'));
  linkSync(p.path('first'), p.path('second'));
  chmodSync(p.path('script'), 0o775);
  chmodSync(p.path('secret'), 0o600);
  await drive(p, [
    ['link', 'first', 'script', 'secret'].map((name) => read(name)),
    [edit('link', 'one', 'two'), write('first', 'two'), edit('script', 'one', 'two'), write('secret', 'two')],
    write('dangling', 'two'),
  ]);
  expect(['target', 'second', 'script', 'secret', 'later/made'].map((name) => p.read(name))).toEqual(
    Array(5).fill('two'),
  );
  expect(['link', 'dangling'].map((name) => lstatSync(p.path(name)).isSymbolicLink())).toEqual([true, true]);
  expect(['script', 'secret'].map((name) => statSync(p.path(name)).mode & 0o777)).toEqual([0o775, 0o600]);
});

test('a read-only file is refused, even to root', async () => {
  const p = await project({ files: { a: 'one' } });
  chmodSync(p.path('a'), 0o444);
  const results = await drive(p, [read('a'), write('a', 'two'), edit('a', 'one', 'two')]);
  expect(results.slice(1)).toEqual([failure('read-only'), failure('read-only')]);
  expect(p.read('a')).toBe('one');
});

test('a path that cannot be a file is refused in plain words', async () => {
  const { p, results } = await session({ 'folder/x': '', file: '' }, [
    ['folder', 'new/', 'file/a', 'file/a/b', '/dev/null'].map((path) => write(path, 'x')),
  ]);
  expect(results).toEqual([
    failure('a folder'),
    failure('a folder'),
    failure('is a file, not a folder'),
    failure('is a file, not a folder'),
    failure('device'),
  ]);
  expect(p.exists('new')).toBe(false);
});

test('accepting edits does not let a link carry one out of the project', async () => {
  const p = await project({ script: [write('out/a', 'x'), 'Done.'] });
  symlinkSync(p.home, p.path('out'));
  await p.run(['-p', 'go', '--permission-mode', 'acceptEdits']);
  expect(p.results()[0]).toContain('writes outside the project');
  expect(p.exists('~/a')).toBe(false);
});
