// Only the arithmetic of paths is tried here. Nothing runs on Windows.
import { expect, onTestFinished, test } from 'vitest';
import { pathOf, uriOf } from '../../src/features/connect/lsp/protocol.ts';
import { isProtected } from '../../src/permissions/judge/protected.ts';
import { compilePathPattern } from '../../src/permissions/rules/path-pattern.ts';
import { absolutePath, displayPath, foldersUp, isWithin } from '../../src/util/paths.ts';

const [cwd, home] = ['C:\\work\\app', 'C:\\Users\\me'];

function onWindows() {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
}

test("a file is the same however Windows or Git Bash spells it, and a far host's stays its own", () => {
  onWindows();
  for (const spelling of ['src/a.ts', 'src\\a.ts', '/c/work/app/src/a.ts', 'c:/WORK/app/src/a.ts'])
    expect(displayPath(absolutePath(spelling, cwd, home), cwd)).toBe('src/a.ts');
  expect(isWithin(cwd, 'C:\\work\\apple')).toBe(false);
  expect(foldersUp(cwd)).toEqual([cwd, 'C:\\work', 'C:\\']);
  expect(absolutePath('/c/a', '/srv/app', '/home/me')).toBe('/c/a');
  expect([uriOf('C:\\a b\\c.ts'), pathOf('file:///C%3A/a%20b/c.ts')]).toEqual([
    'file:///C:/a%20b/c.ts',
    'C:\\a b\\c.ts',
  ]);
});

test.each([
  ['secrets/**', 'C:\\work\\app\\Secrets\\key'],
  ['~/.aws/**', 'C:\\Users\\me\\.aws\\credentials'],
  ['//d/keys/*.pem', 'D:\\keys\\a.pem'],
])('the deny rule %s stops %s', (rule, path) => {
  onWindows();
  const { matches } = compilePathPattern(rule, { cwd, root: cwd, base: cwd, home }, true);
  expect([matches(path), matches('C:\\work\\app\\a.pem')]).toEqual([true, false]);
});

test('protected folders are known on Windows, and on a far host that is reached from it', () => {
  onWindows();
  const own = { state: `${home}\\.harness-code`, claude: `${home}\\.claude` };
  const here = (path) => isProtected(path, { ...own, cwd, home });
  const far = (path) => isProtected(path, { ...own, cwd: '/srv/app', home: '/home/me' });
  expect([`${cwd}\\.git\\config`, 'D:\\lib\\.git\\config', `${cwd}\\a.ts`].map(here)).toEqual([true, true, false]);
  expect(['/srv/app/.git/config', '/srv/lib/.git/config', '/srv/app/a.ts'].map(far)).toEqual([true, true, false]);
});
