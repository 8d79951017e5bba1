import { appendFileSync, chmodSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { bash, commitAll, git, play } from './helpers.ts';

beforeEach((context) => void need('git', context));

const tracked = { 'a.txt': 'old\n', 'same.txt': 'same\n', '.gitattributes': '*.txt filter=x diff=x\n' };
const marks = (p) => readdirSync(p.home).filter((name) => name.startsWith('ran-'));
const marking = (p, name) => `touch ${p.home}/ran-${name}; true`;

/** A repository with a change, a file whose time alone has changed, and config that leaves a mark when it is run. */
async function repository(commands, keys) {
  const p = await project({ files: tracked, script: [commands.map(bash), 'ok'] });
  commitAll(p);
  p.write('a.txt', 'new\n');
  utimesSync(p.path('same.txt'), 1e9, 1e9);
  for (const key of keys) {
    if (key !== 'hook') git(p, 'config', key, marking(p, key));
    else {
      p.write('.git/hooks/post-index-change', `#!/bin/sh\ntouch ${p.home}/ran-hook\n`);
      chmodSync(p.path('.git/hooks/post-index-change'), 0o755);
    }
  }
  return p;
}

const KEYS = ['core.fsmonitor', 'hook', 'filter.x.clean', 'diff.x.textconv', 'diff.x.command', 'diff.external'];

test.each(KEYS)("unasked git does not run the repository's %s, and still shows the change", async (key) => {
  const p = await repository(['git status --short', 'git diff', 'git log -p', 'git blame a.txt'], [key]);
  const [status, diff, log, blame] = await play(p);
  expect(marks(p)).toEqual([]);
  expect(status.trim()).toBe('M a.txt');
  expect(diff).toMatch(/^-old\n\+new/m);
  expect(log).toContain('+old');
  expect(blame).toContain('new');

  utimesSync(p.path('same.txt'), 2e9, 2e9);
  git(p, 'diff');
  expect(marks(p), 'the same git, run by the user').toEqual([`ran-${key}`]);
});

test('nor does the binary run any of them, in its own look at what a command would destroy either', async () => {
  const p = await repository(['git diff', 'git reset --hard'], KEYS);
  await p.run(['-p', 'go', '--sandbox', 'off']);
  expect(p.results()).toEqual([expect.stringContaining('+new'), expect.stringMatching(/^Refused.*a\.txt/)]);
  expect(marks(p)).toEqual([]);
});

test.each(['core.fsmonitor', 'hook', 'filter.x.clean'])('an allowed command does not bring %s along', async (key) => {
  const p = await repository(['git diff && mkdir b'], [key]);
  expect(await play(p, { allow: ['Bash(mkdir *)'] })).toEqual([expect.stringMatching(/^Refused/)]);
  expect(marks(p)).toEqual([]);
});

test('in a repository that names no programs, git joins an allowed command unasked', async () => {
  const p = await repository(['git diff && mkdir b'], []);
  expect(await play(p, { allow: ['Bash(mkdir *)'] })).toEqual([expect.stringContaining('+new')]);
});

test('git that a person approved runs with its hooks', async () => {
  const p = await repository(['git add a.txt'], ['hook']);
  await play(p, {}, { approve: () => true });
  expect(marks(p)).toEqual(['ran-hook']);
});

test.each([
  'git -C inner diff',
  'cd inner && git diff',
  'git -C deep/.. diff',
  'git status',
  'git diff --ignore-submodules=none --submodule=diff',
])('%s does not run the filter of a repository within', async (command) => {
  const inner = Object.fromEntries(Object.entries(tracked).map(([name, text]) => [`inner/${name}`, text]));
  const modules = '[submodule "inner"]\npath = inner\nurl = ./inner\nignore = none\n';
  const p = await project({
    files: { ...inner, 'inner/deep/a': '', '.gitmodules': modules },
    script: [bash(command), 'ok'],
  });
  symlinkSync('inner/deep', p.path('deep'));
  commitAll(p, 'inner');
  if (!command.includes('-C')) commitAll(p);
  p.write('inner/a.txt', 'new\n');
  git(p, '-C', 'inner', 'config', 'filter.x.clean', marking(p, 'filter'));
  expect(await play(p)).toEqual([expect.stringMatching(/\+new|inner/)]);
  expect(p.results()[0]).not.toMatch(/^Refused/);
  expect(marks(p)).toEqual([]);
});

test("git is refused when a filter's name is not text, and so can't be switched off", async () => {
  const p = await repository(['git diff'], []);
  p.write('.gitattributes', Buffer.from('*.txt filter=\xff\n', 'latin1'));
  appendFileSync(p.path('.git/config'), `[filter "\xff"]\nclean = "${marking(p, 'filter')}"\n`, 'latin1');
  expect(await play(p)).toEqual([expect.stringMatching(/^Refused/)]);
  expect(marks(p)).toEqual([]);
});
