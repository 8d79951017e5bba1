import { expect, onTestFinished, test } from 'vitest';
import { LEVELS, TASKS } from '../../evals/tasks/index.mjs';
import { flawsOf } from '../../evals/verify.mjs';
import { claimWorkspace } from '../../evals/workspace.mjs';
import { need } from '../support/programs.ts';

function flaws(task, context) {
  for (const program of ['bwrap', ...task.needs]) need(program, context);
  const workspace = claimWorkspace();
  onTestFinished(workspace.release);
  return flawsOf(task, workspace);
}

test.for(TASKS)('the check of $id passes the reference solution and nothing less', async (task, context) => {
  expect(await flaws(task, context)).toEqual([]);
});

test('a check that always passes is found out', async (context) => {
  const task = {
    needs: [],
    files: { a: 'old' },
    check: { run: 'true', prints: '' },
    solution: { files: { a: 'new' } },
  };
  expect(await flaws(task, context)).toEqual(['passes the untouched fixture']);
});

test('a third of the tasks are held out, from every level and language', () => {
  const held = TASKS.filter(({ set }) => set === 'held-out');
  const kinds = (tasks, field) => new Set(tasks.map((task) => task[field]));

  expect(kinds(TASKS, 'id').size).toBe(held.length * 3);
  expect(kinds(held, 'level')).toEqual(new Set(LEVELS));
  expect(kinds(held, 'language')).toEqual(kinds(TASKS, 'language'));
});
