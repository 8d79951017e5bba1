import { execFileSync } from 'node:child_process';
import { deferred } from '../../../src/util/async.ts';
import { call, project } from '../../support/project.ts';

export const agent = (prompt, more = {}) => call('Agent', { description: 'look', prompt, ...more });
export const bash = (command) => call('Bash', { command });
export const write = (path, content = 'x') => call('Write', { file_path: path, content });
export const HANG = { text: 'never', breakAfter: 0, by: 'hang' };
export const ACCEPT = ['--permission-mode', 'acceptEdits'];

/**
 * A project whose model plays several parts. A conversation gets the part whose name is in its first message, and
 * each of its requests takes that part's next step. A part may also be one function for all its requests.
 */
export async function cast(parts, options = {}) {
  const asked = Object.fromEntries(Object.keys(parts).map((name) => [name, []]));
  const play = (request) => {
    const opening = request.turns.slice(0, request.turns.findIndex(({ role }) => role === 'assistant') >>> 0);
    const name = Object.keys(parts).find((part) => opening.some(({ text }) => text.includes(part)));
    const at = asked[name].push(request) - 1;
    const step = typeof parts[name] === 'function' ? parts[name] : (parts[name][at] ?? `${name} has run out`);
    return typeof step === 'function' ? step(request) : step;
  };
  const p = await project({ ...options, script: Array(2000).fill(play) });
  /** The results that a part has been sent. */
  const resultsOf = (name) => asked[name].at(-1).turns.flatMap(({ role, text }) => (role === 'tool' ? text : []));
  return { ...p, asked, resultsOf };
}

/** A step that waits until `open` is called. */
export function held(step) {
  const { promise, resolve } = deferred();
  return { step: () => promise.then(() => step), open: resolve };
}

/** Makes the project a repository with all its files committed, and gives a way to run git there. */
export function committed(p) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: p.cwd, env: p.cleanEnv }).toString();
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'files'],
  ])
    git(...args);
  return git;
}
