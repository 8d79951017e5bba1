// Runs the plan in its argument, and prints the outcome as JSON. race.bench.mjs starts it, with no network.
import { networkInterfaces } from 'node:os';
import { median } from '../support.mjs';
import { withLane } from './lane.mjs';
import { firstScreen, longAnswer, oneAnswer, shellSteps } from './trials.mjs';

const MAX_LONG_ROUNDS = 3;

const withLanes = ([name, ...rest], peers, work, lanes = []) =>
  name ? withLane(name, peers, (lane) => withLanes(rest, peers, work, [...lanes, lane])) : work(lanes);

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

async function race(lanes, plan) {
  const samples = {};
  const failures = new Map();
  /** An entrant that fails a trial is not given it again. */
  async function attempt(trial, lane) {
    const label = `${lane.name} failed ${trial.name}`;
    if (failures.has(label)) return {};
    return trial(lane, plan).catch((error) => {
      failures.set(label, error.message);
      return {};
    });
  }

  // A first run fills caches, and does not count.
  for (const lane of lanes) await attempt(oneAnswer, lane);
  for (const trial of [oneAnswer, shellSteps, longAnswer, firstScreen]) {
    const rounds = trial === oneAnswer ? plan.rounds : Math.min(plan.rounds, MAX_LONG_ROUNDS);
    // The entrants take turns, so that a slow minute of the machine's falls on all of them.
    for (const lane of Array(rounds).fill(lanes).flat()) {
      for (const [what, value] of Object.entries(await attempt(trial, lane))) {
        samples[what] ??= {};
        samples[what][lane.name] = [...(samples[what][lane.name] ?? []), value];
      }
    }
  }
  return { medians: mapValues(samples, (byName) => mapValues(byName, median)), failures: [...failures] };
}

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
  throw new Error('Other agents are never run with a network. Use `npm run bench race`.');
const plan = JSON.parse(process.argv[2]);
console.log(JSON.stringify(await withLanes(plan.names, plan.peers, (lanes) => race(lanes, plan))));
