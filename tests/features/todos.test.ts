import { expect, test } from 'vitest';
import { open as openTerminal, ready } from '../frontends/terminal/input/drive.ts';
import { call, project, until } from '../support/project.ts';
import { open, textIn } from './open.ts';

/** A list whose item number `current`, from 1, is under way. */
const steps = (count, current) =>
  call('TodoWrite', {
    todos: Array.from({ length: count }, (_, at) => ({
      content: `Step ${at + 1} of the work, ${'long '.repeat(at % 2 ? 30 : 0)}`,
      activeForm: `Doing step ${at + 1}`,
      phase: `Phase ${Math.floor(at / 4) + 1}`,
      status: at + 1 < current ? 'completed' : at + 1 === current ? 'in_progress' : 'pending',
    })),
  });
const LONG = 'words '.repeat(2000);

test('the list is told again after compaction, and not before', async () => {
  const p = await project({ script: [steps(3, 1), steps(3, 2), LONG, 'Next.', 'Last.'], aside: 'A summary.' });
  await p.run(['-p', 'go']);
  expect(textIn(p.model.requests[2])).not.toContain('Step 2');
  await p.run(['-c', '-p', '/compact']);
  await p.run(['-c', '-p', 'more']);
  await p.run(['-c', '-p', 'again']);
  expect(textIn(p.model.requests[4]).match(/\[in_progress\] Step 2/g)).toHaveLength(1);
});

test('the list follows /undo and /redo, across a compaction too', async () => {
  const p = await project({ script: [steps(3, 1), LONG, steps(3, 3), LONG, 'Next.'], aside: 'A summary.' });
  const session = await open(p);
  const after = async (...prompts) => {
    for (const prompt of prompts) await session.prompt(prompt);
    return (await session.prompt('/todos')).text;
  };
  expect(await after('one', '/compact', 'two', '/compact')).toContain('▸ Step 3');
  expect(await after('/undo')).toContain('▸ Step 1');
  expect(await after('/redo')).toContain('▸ Step 3');
  expect(await after('/undo 2', 'three')).toBe('There are no todos.');
  expect(textIn(p.model.requests.at(-1))).not.toContain('Step');
});

test('a child has a list of its own', async () => {
  const p = await project({ script: [steps(2, 1), 'Planned.', steps(5, 4), 'The child is done.'] });
  const commands = [{ name: 'child', description: '', run: (_args, context) => context.spawn({ prompt: 'help' }) }];
  const session = await open(p, { extensions: [{ name: 'child', commands }] });
  await session.prompt('go');
  await session.prompt('/child');
  expect(p.results()).toEqual(['Saved.']);
  expect((await session.prompt('/todos')).text).toContain('0 of 2 done');
});

test('a faulty list is refused, and the old one is kept', async () => {
  const blank = call('TodoWrite', { todos: [{ content: ' ', status: 'pending' }] });
  const p = await project({ script: [steps(2, 1), blank, 'Over.'] });
  await p.run(['-p', 'go']);
  expect(p.results()[1]).toBe('Item 1 has no content.');
  expect((await p.run(['-c', '-p', '/todos'])).stdout).toContain('0 of 2 done');
});

test('the panel and the title show the current item, on resume too, and fold when all is done', async () => {
  const { p, t: first } = await openTerminal({ script: [steps(30, 18), 'Paused.', steps(30, 31), 'Finished.'] });
  first.say('go');
  await first.settles('Paused.');
  first.say('/quit');
  await first.exited;

  const t = await ready(p, ['-c'], { cols: 60 });
  await t.sees(/Todos: 17 of 30 done\nPhase 5\n {2}✓ Step 17.*\n {2}▸ Step 18[^─]*more \(\/todos\)\n─/);
  await until(() => t.title.includes('Doing step 18'));
  t.say('finish');
  await t.sees(/Finished\.[^▸]*✓ Todos: 30 of 30 done\n─/);
});
