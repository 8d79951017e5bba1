// How soon a subagent starts, and how much memory a large batch takes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { call, loggedRun, MAIN, ms, spread, withProject } from './support.mjs';

const [AGENTS, ITEMS, AT_ONCE] = [60, 1000, 32];

/** From the call, by the time in the log, to the child's request having arrived. */
function startUp() {
  const arrivals = [];
  const report = () => `Report ${arrivals.push(performance.timeOrigin + performance.now())}`;
  const delegate = (at) => call('Agent', { description: 'look', prompt: `Task ${at}` });
  const script = [...Array.from({ length: AGENTS }, (_, at) => [delegate(at), report]).flat(), 'ok'];
  return withProject({ script, files: { 'AGENTS.md': 'Keep it short.\n' } }, async (project) => {
    const calls = (await loggedRun(project)).filter(({ type }) => type === 'call');
    const [first, ...later] = calls.map(({ time }, at) => arrivals[at] - time);
    return [
      ['Starting a subagent', spread(later)],
      ["A session's first", ms(first)],
    ];
  });
}

function batch() {
  const names = Array.from({ length: ITEMS }, (_, at) => `file-${at}.txt`);
  const work = ({ result, said }) =>
    result ? 'It is fine.' : call('Read', { file_path: /file-\d+\.txt/.exec(said)[0] });
  const files = Object.fromEntries(names.map((name) => [name, 'A line of text.\n'.repeat(100)]));
  return withProject({ script: Array(2 * ITEMS).fill(work), files }, async ({ cwd, env }) => {
    const started = performance.now();
    const args = [MAIN, 'batch', 'Check {item}', '--glob', '*.txt', '--jobs', String(AT_ONCE)];
    const child = spawn(process.execPath, args, { cwd, env, stdio: 'ignore' });
    let peakKB = 0;
    const look = () => {
      peakKB = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'latin1'))?.[1] ?? peakKB);
    };
    const timer = setInterval(look, 20);
    const [status] = await once(child, 'exit').finally(() => clearInterval(timer));
    if (status !== 0) throw new Error(`The batch ended with status ${status}.`);
    const took = ((performance.now() - started) / 1000).toFixed(1);
    return [[`${ITEMS} items, ${AT_ONCE} at once`, `peak ${Math.round(peakKB / 1024)} MB, ${took} s`]];
  });
}

export default async () => [...(await startUp()), ...(await batch())];
