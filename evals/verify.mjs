import { findFault, keptFiles } from './check.mjs';
import { writeFiles } from './workspace.mjs';

/** What is wrong with a task's check: it must pass the reference solution, and nothing less. */
export async function flawsOf(task, workspace) {
  const faultWith = async (files, answer = '') => {
    workspace.reset(task.files);
    writeFiles(workspace.project, files);
    return findFault(task, workspace.project, answer);
  };
  const solved = solvedFiles(task);
  const { answer } = task.solution;
  const fault = await faultWith(solved, answer);
  const flaws = fault ? [`fails the reference solution: ${fault}`] : [];
  for (const [name, files, given] of wrongAttempts(task, solved))
    if (!(await faultWith(files, given))) flaws.push(`passes ${name}`);
  return flaws;
}

function* wrongAttempts(task, solved) {
  yield ['the untouched fixture', {}, task.prompt];
  for (const name of keptFiles(task).slice(0, 2))
    yield [`with ${name} emptied`, { ...solved, [name]: '' }, task.solution.answer];
  if (Object.keys(solved).length > 1)
    for (const name in solved) yield [`without the change to ${name}`, { ...solved, [name]: task.files[name] }];
  if (!task.check.answer) return;
  yield ['a dump of every file', {}, Object.entries(task.files).flat().join('\n')];
  for (const name in task.files) yield [`a dump of ${name}`, {}, task.files[name]];
}

function solvedFiles({ files, solution }) {
  const changed = (name, change) =>
    typeof change === 'string' ? change : change.reduce((text, [from, to]) => text.split(from).join(to), files[name]);
  return Object.fromEntries(
    Object.entries(solution.files ?? {}).map(([name, change]) => [name, changed(name, change)]),
  );
}
