import { expect, test } from 'vitest';
import { BYPASS, PROVIDERS, project } from '../../support/project.ts';
import { bash, begin, needsGit, open, patch, promptsSent, read, shell, write } from './helpers.ts';

needsGit();

test.each(PROVIDERS)('%s accepts the conversation after an undo, a redo and a revoke', async (provider) => {
  const p = await project({ provider });
  const { turn, say } = await open(p);
  const thinking = (step) => ({ ...step, reasoning: 'Hmm.' });
  for (const name of ['a', 'b', 'c']) await turn(thinking(bash(`touch ${name}`)));
  await say('/undo 2');
  await say('/redo');
  await turn(thinking(bash('touch d')));
  expect(promptsSent(p)).toEqual(['turn 1', 'turn 2', 'turn 3', 'turn 4']);
  await say('/revoke');
  await say('/undo 2');
  await turn();
  expect(promptsSent(p)).toEqual(['turn 1', 'turn 5']);
});

test('/undo names the turn, and what it did to each file', async () => {
  const { turn, say } = await begin({ a: 'A', b: 'B', c: 'C' });
  await turn(bash('echo 1 > a; rm b; touch new'));
  await turn(read('c'), patch('*** Begin Patch\n*** Delete File: c\n*** End Patch'));
  expect(await say('/undo 2')).toBe('Took back 2 turns: turn 1\nremoved new\nrestored a\nrestored b\nrestored c');
});

test('with nothing to act on, or a bad count, the commands say so and change nothing', async () => {
  const { p, turn, say } = await begin();
  for (const command of ['/undo', '/revoke', '/rewind'])
    expect(await say(command)).toBe('There is nothing to take back.');
  expect(await say('/redo')).toBe('There is nothing to bring back.');
  expect(await say('/diff')).toBe('No files were changed.');
  await turn(write('a', 'A'));
  await expect(say('/undo 2')).rejects.toThrow('only 1 turn');
  for (const count of ['0', '-1', 'all']) await expect(say(`/undo ${count}`)).rejects.toThrow('number of turns');
  expect(p.read('a')).toBe('A');
});

test('/revoke keeps the files, which /diff still shows and a later /undo leaves', async () => {
  const { p, turn, say } = await begin();
  await turn(write('a', 'A'));
  await turn(write('b', 'B'));
  expect(await say('/revoke')).toBe('Took back the conversation of 1 turn: turn 2');
  await say('/undo');
  expect([p.exists('a'), p.read('b')]).toEqual([false, 'B']);
  expect((await say('/diff')).files).toMatchObject([{ path: 'b', change: 'created' }]);
});

test('a revoked turn is past bringing back once another has followed', async () => {
  const { turn, say } = await begin();
  await turn(write('a', 'A'));
  await say('/revoke');
  await turn();
  expect(await say('/redo')).toBe('There is nothing to bring back.');
});

test('/redo after another turn brings back the files, tells the model, and can be undone', async () => {
  const { p, turn, say } = await begin();
  await turn(write('a', 'A'), write('b', 'B'));
  await say('/undo');
  await turn(write('b', 'newer'));
  expect(await say('/redo')).toMatch(/^Brought back the files.*\nrestored a\nleft alone: b /);
  expect([p.read('a'), p.read('b')]).toEqual(['A', 'newer']);
  await turn();
  expect(promptsSent(p)).toEqual(['turn 2', 'turn 3']);
  expect(p.model.requests.at(-1).said).toContain('The user brought back earlier changes to a.');
  await say('/undo 2');
  expect([p.exists('a'), p.exists('b')]).toEqual([false, false]);
});

test("/diff shows the net change of the agent's turns, and none of the user's files", async () => {
  const { p, turn, say } = await begin({ a: 'one\n', gone: 'x\n', mine: 'x\n' });
  await turn(bash(String.raw`echo two > a; rm gone; touch brief; printf '\0\1' > binary`));
  shell(p, 'echo y > mine');
  await turn(bash('echo three > a; rm brief'));
  expect((await say('/diff')).files.toSorted((a, b) => a.path.localeCompare(b.path))).toMatchObject([
    { path: 'a', patch: '@@ -1,1 +1,1 @@\n-one\n+three' },
    { path: 'binary', patch: expect.stringContaining('(binary') },
    { path: 'gone', change: 'deleted' },
  ]);
  await say('/undo 2');
  expect(await say('/diff')).toBe('No files were changed.');
});

test('under -p each command can be a process of its own, and an undone turn stays out on resume', async () => {
  const p = await project({ files: { a: 'zero\n' } });
  const run = async (prompt, ...steps) => {
    p.model.add(...steps);
    const { status, stdout } = await p.run(['-p', prompt, BYPASS, ...(p.logs().length > 0 ? ['-c'] : [])]);
    expect(status).toBe(0);
    return stdout;
  };
  await run('turn 1', bash('echo one > a'), 'Done.');
  await run('turn 2', bash('echo two > a'), 'Done.');
  expect(await run('/rewind')).toMatch(/\/undo 1 +turn 2\n\/undo 2 +turn 1/);
  expect(await run('/undo 2')).toContain('restored a');
  expect(p.read('a')).toBe('zero\n');
  await run('/redo');
  expect(await run('/diff')).toContain('-zero\n+two');
  await run('/undo');
  await run('turn 3', 'Done.');
  expect([p.read('a'), promptsSent(p)]).toEqual(['one\n', ['turn 1', 'turn 3']]);
});

test('a session that is not stored says that its files were not covered', async () => {
  const { p, turn, say } = await begin({}, { persist: false });
  await turn(write('a', 'A'));
  expect(await say('/undo')).toMatch(/not covered: .*a \(checkpoints are off\)/);
  expect([p.exists('a'), p.exists('~/.harness-code/checkpoints')]).toEqual([true, false]);
});

test('/undo reaches back past a summary, and /redo brings the summary back', async () => {
  const p = await project({ aside: 'All was well.' });
  const { turn, say } = await open(p);
  const long = (name) => bash(`touch ${name}; seq 2000`);
  for (const name of ['a', 'b', 'c']) await turn(long(name));
  await say('/compact');
  await say('/undo');
  await say('/redo');
  await turn();
  expect(p.model.requests.at(-1).raw).toContain('All was well.');
  expect(p.results()).toEqual([]);
  await say('/undo 3');
  await turn();
  expect(promptsSent(p)).toEqual(['turn 1', 'turn 5']);
  expect(p.model.requests.at(-1).raw).not.toContain('All was well.');
  expect(p.results()).toHaveLength(1);
});
