// What a far host adds to a tool call, over a real sshd on loopback: in time, and in round trips.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { startRelay, startSshd } from '../tests/support/sshd.mjs';
import { call, median, ms, withProject } from './support.mjs';

/** Each way. Far longer than the work, so that a step's time tells how often it has waited for the network. */
const DELAY_MS = 50;
const BYPASS = ['--dangerously-skip-permissions'];
const UNKEPT = ['--settings', '{"checkpoints": {"enabled": false}}'];
const CONFINED = ['--permission-mode', 'acceptEdits'];

const read = (n) => call('Read', { file_path: `src/file${n}.txt` });
const shell = (n) => call('Bash', { command: `echo ${n}` });
const build = () => call('Bash', { command: 'sh build.sh' });
const CASES = {
  Read: [read, BYPASS],
  Edit: [
    (n) =>
      n === 0 ? read(0) : call('Edit', { file_path: 'src/file0.txt', old_string: `v${n - 1}.`, new_string: `v${n}.` }),
    BYPASS,
  ],
  Grep: [(n) => call('Grep', { pattern: `v${n}` }), BYPASS],
  'Bash, echo': [shell, BYPASS],
  'Bash, a script in the sandbox': [build, [...CONFINED, ...UNKEPT]],
  'The same between two checkpoints': [build, CONFINED],
};

const files = { 'build.sh': 'echo built', '~/.harness-code/config.json': {} };
for (let n = 0; n < 100; n += 1) files[`src/file${n}.txt`] = `v0.\n${'A line of text.\n'.repeat(300)}`;

/** The median time from one request to the next. `delayMs` is `undefined` for this machine. */
async function stepTime([step, flags], steps, delayMs) {
  const times = [];
  const script = Array.from({ length: steps + 1 }, (_, n) => () => {
    times.push(performance.now());
    return n < steps ? step(n) : 'Over.';
  });
  await withProject({ script, files }, async ({ cwd, home, env, run, model }) => {
    execFileSync('git', ['init', '-q'], { cwd, env });
    const [base, bin] = [dirname(cwd), join(dirname(cwd), 'bin')];
    mkdirSync(bin);
    symlinkSync(rgPath, join(bin, 'rg'));
    const programs = { ssh: '/usr/bin/ssh', sshd: '/usr/sbin/sshd' };
    const sshd = await startSshd(base, programs, { HOME: home, PATH: `${bin}:/usr/bin:/bin` });
    const relay = Object.assign(await startRelay(sshd.port), { delayMs });
    sshd.writeClient(bin, delayMs ? relay.port : sshd.port);
    env.PATH = `${bin}:${env.PATH}`;
    try {
      await run(['-p', 'go', ...flags, ...(delayMs === undefined ? [] : ['--host', `ssh://box${cwd}`])]);
    } finally {
      relay.close();
      sshd.close();
    }
    const failure = model.requests.flatMap(({ results }) => results).find(({ isError }) => isError);
    if (failure) throw new Error(`A step failed: ${failure.text}`);
  });
  return median(times.slice(3).map((time, at) => time - times[at + 2]));
}

export default async function () {
  const rows = [];
  for (const [name, kind] of Object.entries(CASES)) {
    const [here, there] = [await stepTime(kind, 40), await stepTime(kind, 40, 0)];
    const trips = Math.round(((await stepTime(kind, 7, DELAY_MS)) - there) / (2 * DELAY_MS));
    rows.push([name, `${ms(here)} here, ${ms(there)} there (adds ${ms(there - here)}), round trips: ${trips}`]);
  }
  return rows;
}
