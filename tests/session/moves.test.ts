import { expect, test } from 'vitest';
import {
  bash,
  begin,
  COMMIT,
  gitStateOf,
  IDENTITY,
  needsGit,
  open,
  shell,
  treeOf,
  write,
} from '../features/checkpoints/helpers.ts';
import { textIn } from '../features/open.ts';

needsGit();

test('after its folder is renamed, a session goes on there, and undo leaves a newcomer at the old path alone', async () => {
  const { p, session, turn } = await begin({ ...IDENTITY, 'a.txt': 'old', 'web/b.txt': 'b' });
  shell(p, `git init -q; git add .; ${COMMIT}`);
  const [files, git] = [treeOf(p.cwd, '', ['.git']), gitStateOf(p)];
  await turn(write('new.txt', 'new'), bash('echo changed >a.txt; git commit -qam work; cd web'));
  await session.close();
  shell(p, 'cd ..; mv project renamed; cp -a renamed project');
  const [cwd, newcomer] = [p.path('../renamed'), treeOf(p.cwd)];

  const resumed = await open(p, { cwd, resume: session.id.slice(0, 8) });
  await resumed.turn(bash('pwd'));
  expect(p.results().at(-1).trim()).toBe(cwd);
  await resumed.say('/undo 2');
  expect([treeOf(cwd, '', ['.git']), gitStateOf(p, cwd)]).toEqual([files, git]);
  await resumed.session.close();

  const continued = await open(p, { cwd, resume: true });
  await continued.say('/redo');
  expect(p.read('../renamed/a.txt')).toBe('changed\n');
  await continued.turn();
  expect(textIn(p.model.requests.at(-1))).toContain(`moved from ${p.cwd} to ${cwd}`);
  expect(treeOf(p.cwd)).toEqual(newcomer);
});

test.each([
  ['a subfolder', 'web'],
  ['a copy', '../copy'],
])('resumed in %s, a session takes back only what it has done there', async (_where, folder) => {
  const { p, session, turn } = await begin({ 'lib/AGENTS.md': 'RULE', 'web/b.txt': 'b' });
  await turn(write('lib/a.txt', 'first'), bash('cd lib'));
  await session.close();
  shell(p, 'cp -a . ../copy; rm ../copy/lib/AGENTS.md');
  const [cwd, before] = [p.path(folder), treeOf(p.path('..'), '', ['home', 'tmp'])];

  const resumed = await open(p, { cwd, resume: session.id });
  await resumed.turn(bash('touch later.txt'));
  expect(p.exists(`${folder}/later.txt`)).toBe(true);
  expect(resumed.warnings).toEqual([`This session last ran in ${p.cwd}. It goes on in ${cwd}.`]);
  expect(textIn(p.model.requests.at(-1))).toContain('These instructions no longer apply');
  await resumed.say('/undo');
  await expect(resumed.say('/undo')).rejects.toThrow(`changed files in ${p.cwd},`);
  expect(treeOf(p.path('..'), '', ['home', 'tmp'])).toEqual(before);
  await expect(open(p, { cwd: p.home, resume: resumed.session.id })).rejects.toThrow('open in process');
  await resumed.session.close();

  const back = await open(p, { resume: session.id });
  await back.say('/undo');
  expect(p.exists('lib/a.txt')).toBe(false);
  await back.session.close();
  const away = await open(p, { cwd, resume: session.id });
  await expect(away.say('/redo')).rejects.toThrow(`changed files in ${p.cwd}.`);
});

test("a fork made in another folder leaves the original where it is, and can't undo its work", async () => {
  const { p, session, turn } = await begin({ '../other/b.txt': 'b' });
  await turn(write('a.txt', 'first'));
  const { stderr } = await p.run(['-p', '/undo', '-r', session.id, '--fork-session'], { cwd: '../other' });

  expect(stderr).toContain(`changed files in ${p.cwd},`);
  expect(p.exists('a.txt')).toBe(true);
  expect((await p.run(['sessions'])).stdout).toContain(session.id.slice(0, 8));
});
