// An approval grants what it names, and says so.
import { beforeEach, expect, test } from 'vitest';
import { needSandbox, scratchProject, takeAsking, unseen } from './support.ts';

beforeEach((context) => needSandbox(context));

const ESCAPE = unseen('touch ~/escaped');

test('approving a read outside the project opens that file, and leaves the command in the sandbox', async () => {
  const p = await scratchProject({ files: { '~/.aws/config': 'the region', '~/.aws/credentials': 'stand-in' } });
  const command = `cat ~/.aws/config; ${unseen('cat ~/.aws/credentials')}; ${ESCAPE}`;
  const { asked, results } = await takeAsking(p, [command], true);
  expect(asked.map(({ reason }) => reason)).toEqual(['it reads outside the project']);
  expect(results[0]).toContain('the region');
  expect([results[0].includes('stand-in'), p.exists('~/escaped')]).toEqual([false, false]);
});

test.each([
  ['a rule that asks', 'touch a', 'a'],
  ['what cannot be analysed', 'eval "touch b"', 'b'],
  ['a protected path', 'mkdir .vscode', '.vscode'],
])('approving %s leaves it there too', async (_, command, made) => {
  const p = await scratchProject({ settings: { permissions: { ask: ['Bash(touch a)'] } } });
  const { asked } = await takeAsking(p, [`${command}; ${ESCAPE}; ${unseen('mkdir .claude/hooks')}`], true);
  expect(asked).toHaveLength(1);
  expect(asked[0].reason).not.toContain('sandbox');
  expect([made, '~/escaped', '.claude'].map(p.exists)).toEqual([true, false, false]);
});

test.each([
  ['acceptEdits', 'echo x > ~/made', 'it must leave the sandbox to write outside the project'],
  [
    'acceptEdits',
    'git --version; git init -q ~/made',
    'it must leave the sandbox to change the repository, and the rule Bash(git init *) asks for it',
  ],
  ['default', 'touch ~/made', 'it runs a command (outside the sandbox)'],
])('in %s, the question about %s says that it leaves', async (permissionMode, command, reason) => {
  const p = await scratchProject({ settings: { permissions: { ask: ['Bash(git init *)'] } } });
  const { asked } = await takeAsking(p, [command], true, { permissionMode });
  expect([asked.map((request) => request.reason), p.exists('~/made')]).toEqual([[reason], true]);
});

test('an Edit rule with wildcards binds a confined program', async () => {
  const settings = { permissions: { deny: ['Edit(*.lock)', 'Edit(golden/**)'] } };
  const p = await scratchProject({ settings, files: { 'a/b.lock': 'kept', 'x/golden/a': 'kept' } });
  await takeAsking(p, [unseen('echo x | tee a/b.lock x/golden/a x/golden/new a/free')], false);
  expect([p.read('a/b.lock'), p.read('x/golden/a'), p.exists('x/golden/new'), p.exists('a/free')]).toEqual([
    'kept',
    'kept',
    false,
    true,
  ]);
});

test.each([
  ['acceptEdits', 'python3 -m pip install --user a', ['python3 -m pip install --user a', 'python3 -m pip *']],
  ['acceptEdits', 'git -C . push', ['git -C . push']],
  ['acceptEdits', 'npm install -g a', ['npm install -g a', 'npm install *']],
  ['default', 'python3 -m pytest -q', ['python3 -m pytest -q', 'python3 -m pytest *']],
  ['default', 'node -e 1', ['node -e 1']],
])('in %s, "always" for %s lets no other code out of the sandbox', async (permissionMode, command, offered) => {
  const { asked } = await takeAsking(await scratchProject(), [command], false, { permissionMode });
  expect(asked[0].always.map((label) => label.replace(' outside the sandbox', ''))).toEqual(offered);
});
