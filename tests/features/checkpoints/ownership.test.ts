// Whose change is whose: all of the agent's go back, and all of the user's stay.
import { expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { call, project, until } from '../../support/project.ts';
import { after, bash, begin, needsGit, open, shell, treeOf, write } from './helpers.ts';

needsGit();

test("the user's changes between turns, and between two calls of a turn, stay", async () => {
  const { p, turn, say } = await begin({ a: 'A', between: 'old', during: 'old', gone: 'old' });
  await turn(bash('echo 1 > a'));
  shell(p, 'printf mine > between; rm gone');
  await turn(
    bash('echo 2 > a'),
    after(() => shell(p, 'printf mine > during; printf mine > new'), bash('echo 3 > a')),
  );
  expect(await say('/undo 2')).toBe('Took back 2 turns: turn 1\nrestored a');
  expect(['a', 'between', 'during', 'new'].map((name) => p.read(name))).toEqual(['A', 'mine', 'mine', 'mine']);
  expect(p.exists('gone')).toBe(false);
});

test.each([
  ['edited', 'echo 1 > d/a', 'echo mine >> d/a'],
  ['made executable', 'echo 1 > d/a', 'chmod +x d/a'],
  ['removed', 'echo 1 > d/a', 'rm d/a'],
  ['made again', 'rm d/a', 'echo mine > d/a'],
  ['replaced with a folder', 'rm d/a', 'mkdir d/a; echo mine > d/a/b'],
  ['put behind a link', 'rm d/a', 'mv d elsewhere; ln -s elsewhere d'],
  ['put out of reach by a file', 'rm -r d', 'echo mine > d'],
])('a file that the user has since %s is left alone, and named', async (_, agent, user) => {
  const { p, turn, say } = await begin({ 'd/a': 'A' });
  await turn(bash(agent));
  shell(p, user);
  const mine = treeOf(p.cwd);
  const report = await say('/undo');
  expect(report).toContain('left alone: d/a (');
  expect(report).not.toContain('restored');
  expect(treeOf(p.cwd)).toEqual(mine);
});

test("a file goes back only as far as the user's own change to it", async () => {
  const { p, turn, say } = await begin({ a: 'A' });
  await turn(bash('echo 1 > a'));
  p.write('a', 'mine');
  await turn(bash('echo 2 > a'));
  expect(await say('/undo 2')).toContain("restored a\nleft alone: a (someone else's change to it, and those before)");
  expect(p.read('a')).toBe('mine');
});

test('a turn that the user has already reverted by hand does not block those before it', async () => {
  const { p, turn, say } = await begin({ a: 'A' });
  await turn(bash('printf 1 > a'));
  await turn(bash('printf 2 > a'));
  p.write('a', '1');
  expect(await say('/undo 2')).toBe('Took back 2 turns: turn 1\nrestored a');
});

test("a folder that the agent made stays while it holds a file of the user's", async () => {
  const { p, turn, say } = await begin();
  await turn(write('d/e/a', 'A'));
  p.write('d/mine', 'mine');
  await say('/undo');
  expect(Object.keys(treeOf(p.cwd))).toEqual(['d', 'd/mine']);
});

test('/redo does not overwrite what the user wrote after the undo', async () => {
  const { p, turn, say } = await begin({ a: 'A' });
  await turn(bash('echo 1 > a'));
  await say('/undo');
  p.write('a', 'mine');
  expect(await say('/redo')).toContain('left alone: a (it was changed since)');
  expect(p.read('a')).toBe('mine');
});

test('undoing a hard link does not write through it into the other file', async () => {
  const { p, turn, say } = await begin({ a: 'A', b: 'B' });
  await turn(bash('ln -f a b'));
  await say('/undo');
  expect([p.read('a'), p.read('b')]).toEqual(['A', 'B']);
});

test("the user's own hard links survive an undo", async () => {
  const { p, turn, say } = await begin({ a: 'A' });
  shell(p, 'ln a b');
  await turn(bash('echo more >> a'));
  await say('/undo');
  expect(shell(p, '[ a -ef b ] && cat b')).toBe('A');
});

test('what an interrupted command had done is undone', async () => {
  const { p, session, say } = await begin({ a: 'A' });
  p.model.add(bash('rm a; touch started; sleep 60'));
  const running = session.prompt('go');
  await until(() => p.exists('started'));
  session.interrupt();
  expect((await running).reason).toBe('interrupted');
  await say('/undo');
  expect([p.read('a'), p.exists('started')]).toEqual(['A', false]);
});

test('what a sandboxed command did is undone, and the sandbox leaves no trace in the report', async (context) => {
  if (process.platform === 'linux') need('bwrap', context);
  const { p, turn, say } = await begin({ a: 'A' }, { permissionMode: 'acceptEdits', approve: undefined });
  const tree = treeOf(p.cwd);
  await turn(bash(`node -e "fs.renameSync('a', 'b')"`));
  expect(p.events().find(({ type }) => type === 'call').decision.confined).toBe(true);
  expect(await say('/undo')).toBe('Took back 1 turn: turn 1\nremoved b\nrestored a');
  expect(treeOf(p.cwd)).toEqual(tree);
});

const tool = (name, effects, run) => ({
  name,
  description: name,
  inputSchema: { type: 'object' },
  prepare: (input, context) => ({ effects, run: () => run(context, input) }),
});

test("a child session's changes are undone with the turn, and the user's during it stay", async () => {
  const delegate = tool('Delegate', [{ kind: 'delegate' }], async ({ spawn }) => (await spawn({ prompt: 'go' })).text);
  const { p, turn, say } = await begin({ a: 'A', '.gitignore': '*.log' }, { tools: [delegate] });
  await turn(
    call('Delegate'),
    bash('rm a'),
    after(() => p.write('mine', 'mine'), write('b.log', 'B')),
    'The child is done.',
  );
  expect(await say('/undo')).toBe('Took back 1 turn: turn 1\nremoved b.log\nrestored a');
  expect(p.read('mine')).toBe('mine');
});

test('a call that runs inside another is undone with it, and is no conflict', async () => {
  const p = await project({ files: { a: 'A' } });
  const outer = tool('Outer', [{ kind: 'write', path: p.path('a') }, { kind: 'unknown' }], async ({ callTool }) => {
    p.write('a', 'first');
    await callTool('Bash', { command: 'echo second > a; touch b' });
    p.write('a', 'third');
    return 'ok';
  });
  const { turn, say } = await open(p, { tools: [outer] });
  await turn(call('Outer'));
  expect(await say('/undo')).toBe('Took back 1 turn: turn 1\nremoved b\nrestored a');
  expect(p.read('a')).toBe('A');
});

test('two sessions in one project each undo only their own work', async () => {
  const p = await project({ files: { shared: 'S' } });
  const [one, two] = [await open(p), await open(p)];
  await one.turn(bash('touch one; printf 1 > shared'));
  await two.turn(bash('touch two; printf 2 > shared'));
  expect(await one.say('/undo')).toMatch(/\nremoved one\nleft alone: shared/);
  expect([p.exists('two'), p.read('shared')]).toEqual([true, '2']);
  await two.say('/undo');
  expect([p.exists('two'), p.read('shared')]).toEqual([false, '1']);
});
