// evals/README.md describes a task's fields.
import acrossFiles from './across-files.mjs';
import heldOut from './held-out.mjs';
import oneFile from './one-file.mjs';
import oneStep from './one-step.mjs';

export const SETS = ['tuning', 'held-out'];
export const LEVELS = ['one-step', 'one-file', 'across-files'];

const PROGRAMS = { javascript: ['node'], python: ['python3'], shell: ['bash'], c: ['cc'], perl: ['perl'], text: [] };

const inSet = (set) => (task) => ({ ...task, set, needs: [...PROGRAMS[task.language], ...(task.needs ?? [])] });
const atLevel = (level, tasks) => tasks.map((task) => ({ ...task, level }));

export const TASKS = [
  ...[...atLevel('one-step', oneStep), ...atLevel('one-file', oneFile), ...atLevel('across-files', acrossFiles)].map(
    inSet('tuning'),
  ),
  ...heldOut.map(inSet('held-out')),
];
