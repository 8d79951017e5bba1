// What the sandbox adds to a command: from the model's call to its result, confined and not.
import { call, median, ms, withProject } from './support.mjs';

const COMMANDS = 40;
const ROUNDS = 3;
const CASES = {
  off: { mode: 'off' },
  confined: { mode: 'always' },
};

async function gapsWith(sandbox) {
  const times = [];
  const step = (at) => () => {
    times.push(performance.now());
    return at < COMMANDS ? call('Bash', { command: `touch file-${at}` }) : 'Over.';
  };
  const script = Array.from({ length: COMMANDS + 1 }, (_, at) => step(at));
  const files = {
    '~/.harness-code/config.json': { sandbox, checkpoints: { enabled: false } },
    '.git/HEAD': '',
    '~/.ssh/config': '',
  };
  await withProject({ script, files }, async ({ run, model }) => {
    await run(['-p', 'go', '--dangerously-skip-permissions']);
    const failure = model.requests
      .flatMap(({ results }) => results)
      .find(({ text }) => /Exit code|Not run|Refused/.test(text));
    if (failure) throw new Error(`A command failed: ${failure.text}`);
  });
  return times.slice(1).map((time, at) => time - times[at]);
}

export default async function () {
  const runs = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]));
  // In turns, so that a change in the machine's load falls on all alike.
  for (let round = 0; round < ROUNDS; round += 1)
    for (const [name, sandbox] of Object.entries(CASES)) runs[name].push(await gapsWith(sandbox));
  const later = (name) => runs[name].flatMap((gaps) => gaps.slice(1));
  const figure = (name, of) =>
    `${ms(of(later(name)))}${name === 'off' ? '' : ` (adds ${ms(of(later(name)) - of(later('off')))})`}`;
  const best = (times) => Math.min(...times);
  return Object.keys(CASES).map((name) => [
    `A command, ${name}`,
    `median ${figure(name, median)}, best ${figure(name, best)}, the first ${ms(median(runs[name].map(([first]) => first)))}`,
  ]);
}
