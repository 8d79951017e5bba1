// Long sessions and many of them: resuming, listing, and what a step costs as the history grows.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { write as eventsOf } from '../tests/support/endpoint/messages.mjs';
import { MAIN, median, ms, repeat, usageOf, withProject } from './support.mjs';

const EVENTS = 10_000;
const SESSIONS = 5000;
const [EARLY, LATE] = [20, 2000];
/** A step's cost is the median of those this near it. */
const NEAR = 10;
const FILES = 3400;
/** The first snapshot would be taken during the early steps, and flatter the late ones. */
const NO_CHECKPOINTS = ['--settings', '{"checkpoints":{"enabled":false}}'];

const files = Object.fromEntries(
  Array.from({ length: FILES }, (_, at) => [`src/f${at}.js`, `export const value${at} = ${at};\n`.repeat(5)]),
);

/** Runs the binary against a model that never reads a request, since parsing it would outweigh what is measured. */
async function drive({ cwd, env }, args, steps) {
  const [arrivals, cpu] = [[], []];
  const server = createServer(async (incoming, outgoing) => {
    await once(incoming.resume(), 'end');
    const at = arrivals.push(performance.now() - launched);
    cpu.push(usageOf(child.pid).mainThreadMs);
    const calls = at > steps ? [] : [{ id: `call_${at}`, name: 'Read', json: `{"file_path":"src/f${at}.js"}` }];
    const usage = { input: 0, output: 10, cacheRead: 0, cacheWrite: 0 };
    const events = eventsOf({ text: 'Reading the next file.', calls, pieces: (text) => (text ? [text] : []), usage });
    outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
    outgoing.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const launched = performance.now();
  const child = spawn(process.execPath, [MAIN, '-p', 'go', ...args], {
    cwd,
    env: { ...env, HARNESS_BASE_URL: `http://127.0.0.1:${server.address().port}` },
    stdio: 'ignore',
  });
  const [status] = await once(child, 'close');
  server.close();
  if (status !== 0 || arrivals.length !== steps + 1) throw new Error(`${arrivals.length} requests, status ${status}`);
  return { arrivals, cpu };
}

function logIn(home) {
  const folder = join(home, '.harness-code/projects');
  return join(
    folder,
    readdirSync(folder, { recursive: true }).find((name) => name.endsWith('.jsonl')),
  );
}

async function longSession(project) {
  const { arrivals, cpu } = await drive(project, NO_CHECKPOINTS, Math.ceil(EVENTS / 3));
  const costAt = (times, step) =>
    median(times.slice(step - NEAR, step + NEAR).map((time, at) => times[step - NEAR + at + 1] - time));
  const growth = (times) => {
    const [early, late] = [costAt(times, EARLY), costAt(times, LATE)];
    return `${ms(early)} and ${ms(late)}: ${(late / early).toFixed(1)} times`;
  };
  const events = readFileSync(logIn(project.home), 'utf8').split('\n').length;
  const resumes = await repeat(7, async () => (await drive(project, ['-c'], 0)).arrivals[0]);
  return [
    [`Steps ${EARLY} and ${LATE}, request to request`, growth(arrivals)],
    [`Steps ${EARLY} and ${LATE}, the main thread's CPU`, growth(cpu)],
    [`Resuming ${events} events, launch to request`, ms(median(resumes))],
  ];
}

async function manySessions(project) {
  await drive(project, [], 5);
  const path = logIn(project.home);
  const log = readFileSync(path, 'utf8');
  const { id } = JSON.parse(log.slice(0, log.indexOf('\n')));
  for (let count = 1; count < SESSIONS; count += 1) {
    const copy = randomUUID();
    writeFileSync(path.replace(id, copy), log.replaceAll(id, copy));
  }
  const list = async () => {
    const started = performance.now();
    const { stdout } = await project.run(['sessions']);
    if (stdout.trim().split('\n').length !== SESSIONS) throw new Error('Some sessions were not listed.');
    return performance.now() - started;
  };
  rmSync(join(dirname(path), 'index.json'), { force: true });
  const first = await list();
  return [
    [
      `Listing ${SESSIONS} sessions, launch to exit`,
      `${ms(median(await repeat(7, list)))}; ${ms(first)} with no index`,
    ],
  ];
}

export default async function () {
  return [...(await withProject({ files }, longSession)), ...(await withProject({ files }, manySessions))];
}
