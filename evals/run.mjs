import { agentFor } from './agents/index.mjs';
import { attempt } from './attempt.mjs';
import { missingPrograms } from './check.mjs';
import { isFinished, openResults, saveResult } from './results.mjs';
import { claimWorkspace } from './workspace.mjs';

/** So many attempts in a row without a result mean that the set-up is broken. */
const MAX_BREAKDOWNS = 3;

/** Makes the attempts that `options.out` lacks. Resolves to the number that it lacks still. */
export async function runTasks(tasks, options) {
  const agent = agentFor(options);
  openResults(options);
  const queue = Array.from({ length: options.repeat }, (_, index) => tasks.map((task) => [task, index + 1]))
    .flat()
    .filter(([task, round]) => !isFinished(options.out, task, round));
  let left = queue.length;
  let breakdowns = 0;
  console.error(`${left} to run, into ${options.out}`);

  async function work() {
    const workspace = claimWorkspace();
    while (queue.length > 0 && breakdowns < MAX_BREAKDOWNS) {
      const [task, round] = queue.shift();
      const missing = missingPrograms(task);
      try {
        const outcome =
          missing.length > 0
            ? { result: { skipped: `needs ${missing.join(', ')}` } }
            : await attempt(task, agent, workspace, options);
        saveResult(options.out, task, round, outcome);
        [left, breakdowns] = [left - 1, 0];
        console.error(`${task.id}.${round}: ${summary(outcome.result)}`);
      } catch (error) {
        breakdowns += 1;
        console.error(`${task.id}.${round}: no result. ${error.message}`);
      }
    }
    workspace.release();
  }
  await Promise.all(Array.from({ length: Math.min(options.jobs, left) }, work));
  return left;
}

function summary({ skipped, solved, ending, steps, seconds }) {
  if (skipped) return `skipped, ${skipped}`;
  return `${solved ? 'solved' : 'not solved'} (${ending}; steps ${steps}; ${seconds.toFixed(0)} s)`;
}
