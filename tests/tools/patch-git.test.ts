import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { drive, failure, numbered, patch } from './drive.ts';

const contentsOf = (p) =>
  readdirSync(p.cwd, { recursive: true })
    .filter((name) => !name.startsWith('.git') && statSync(p.path(name)).isFile())
    .sort()
    .map((name) => [name, p.read(name), statSync(p.path(name)).mode & 0o100]);

/** Has git describe the change from `before` to `after`, and the agent apply that to a copy of `before`. */
async function replay(context, before, after, { flags = [], executable = [] } = {}) {
  const program = need('git', context);
  const [source, copy] = [await project({ files: before }), await project({ files: before })];
  const git = (...args) => execFileSync(program, args, { cwd: source.cwd, env: source.cleanEnv, stdio: 'pipe' });
  git('init');
  git('add', '-A');
  const tree = git('write-tree').toString().trim();
  for (const name of Object.keys(before)) rmSync(source.path(name));
  for (const [name, content] of Object.entries(after)) source.write(name, content);
  for (const name of executable) chmodSync(source.path(name), 0o755);
  git('add', '-A');
  const [result] = await drive(copy, [patch(git('diff', '--cached', '-M', ...flags, tree).toString())]);
  return { result, got: contentsOf(copy), wanted: contentsOf(source) };
}

async function expectReplay(...args) {
  const { result, got, wanted } = await replay(...args);
  expect(result.error).toBeUndefined();
  expect(got).toEqual(wanted);
}

const long = numbered(40);
const other = numbered(40, (n) => `other ${n}`);

test.for(['-U3', '-U0', '--no-prefix'])('edits, renames, new and deleted files apply from git diff %s', (flag, t) =>
  expectReplay(
    t,
    { edited: long, renamed: other, same: 'kept as it is\n', gone: 'bye\n', emptied: 'x\n' },
    {
      edited: `first\n${long.replace('line 20\n', '').replace('line 30', 'thirty')}last\n`,
      'to/renamed': other.replace('other 5\n', 'five\n'),
      'to/same': 'kept as it is\n',
      added: 'hello\n',
      blank: '',
      emptied: '',
    },
    { flags: [flag] },
  ),
);

test('a final newline is added, removed or left out as the diff says', (t) =>
  expectReplay(
    t,
    { gains: 'a\nb', loses: 'c\nd\n', lacks: 'e\nf', above: 'g\nh', blank: 'i\n\n' },
    { gains: 'a\nb\n', loses: 'c\nd', lacks: 'e\nF', above: 'G\nh', blank: 'I\n\n', new: 'z' },
  ));

test('names with spaces, quotes and accents are understood', (t) =>
  expectReplay(
    t,
    { 'my file': 'a\n', 'été "x"': 'b\n', 'old name': long, 'a b/c': 'c\n' },
    { 'my file': 'A\n', 'été "x"': 'B\n', 'né name': long, 'a b/c': 'C\n', 'a b/empty one': '' },
  ));

test('the executable bit follows the diff', (t) =>
  expectReplay(t, { run: 'a\n' }, { run: 'a\n', new: 'b\n' }, { executable: ['run', 'new'] }));

test('carriage returns in a diff are kept, added and removed as it says', (t) =>
  expectReplay(
    t,
    { dos: 'a\r\nb\r\n', toDos: 'c\nd\n', toUnix: 'e\r\nf\r\n' },
    { dos: 'a\r\nB\r\n', toDos: 'c\r\nd\r\n', toUnix: 'e\nf\n', 'new.bat': 'g\r\n' },
  ));

test('a diff of the first line does not double the byte-order mark', (t) =>
  expectReplay(t, { a: '\ufeffone\ntwo\n', b: '\ufeffx\ny\n' }, { a: '\ufeff1\ntwo\n', b: '\ufeffx\nY\n' }));

test('a diff with a binary file in it is refused whole', async (t) => {
  const { result, got } = await replay(t, { a: 'one\n' }, { a: 'two\n', b: Buffer.alloc(9) });
  expect([result, got]).toEqual([failure('binary'), [['a', 'one\n', 0]]]);
});
