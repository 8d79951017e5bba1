import { expect } from 'vitest';
import { BYPASS, call, project } from '../support/project.ts';

export const read = (file_path, more) => call('Read', { file_path, ...more });
export const write = (file_path, content) => call('Write', { file_path, content });
export const edit = (file_path, old_string, new_string, more) =>
  call('Edit', { file_path, old_string, new_string, ...more });
export const patch = (text) => call('ApplyPatch', { patch: text });
export const bash = (command, more) => call('Bash', { command, ...more });

/** Stands, among the results, for a failed call whose message holds `text`. */
export const failure = (text) => ({ error: expect.stringContaining(text) });
export const containing = (text) => expect.stringContaining(text);

/** A step that does something behind the agent's back first. */
export const after = (action, step) => () => {
  action();
  return step;
};

/** Runs `steps` in one successful session. Gives each call's text, or `{ error }` for one that failed. */
export async function drive(p, steps, { flags = [BYPASS], ...options } = {}) {
  p.model.add(...steps, 'Done.');
  const ended = await p.run(['-p', 'go', ...flags], options);
  expect(ended).toMatchObject({ status: 0, stdout: 'Done.\n' });
  return toolTurns(p).map(({ text, isError }) => (isError ? { error: text } : text));
}

export const toolTurns = (p) => p.model.requests.at(-1).turns.filter(({ role }) => role === 'tool');

/** `drive`, in a new project that holds `files`. */
export async function session(files, steps, options) {
  const p = await project({ files });
  return { p, results: await drive(p, steps, options) };
}

export const numbered = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join('');
