import { expect, test } from 'vitest';
import { ARMED } from '../../frontends/terminal/input/drive.ts';
import { BYPASS, call, isRunning, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { agent, bash, cast, HANG, held, write } from './support.ts';

const BACKGROUND = agent('CHILD', { run_in_background: true });
const SLEEP = bash('echo $$ > pid; exec sleep 100');

test('a background agent outlives the turn, asks under its label, and its report starts a turn', async () => {
  const child = held(write('made'));
  const p = await cast({
    TOP: [BACKGROUND, 'Meanwhile.', ({ said }) => `Heard ${/REPORT/.exec(said)}.`],
    CHILD: [child.step, 'REPORT'],
  });
  const t = await readyTerminal(p);
  t.say('TOP');
  await t.sees(/Meanwhile.*took.*1 agent running/s);
  child.open();
  await t.sees('[general-purpose: look] Allow Write?');
  await t.sees(ARMED);
  t.type('y');
  await t.sees('Heard REPORT.');
  await t.loses('agent running');
  expect(p.exists('made')).toBe(true);
});

test('Esc stops a whole tree', async () => {
  const p = await cast({ TOP: [agent('CHILD')], CHILD: [agent('INNER')], INNER: [SLEEP] });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('TOP');
  await until(() => p.exists('pid') && p.read('pid'));
  t.type(KEYS.escape);
  await t.sees(/resume "agent-1".*Interrupted/s);
  expect(isRunning(Number(p.read('pid')))).toBe(false);
});

test('Esc stops background agents while the session is idle, and starts no turn', async () => {
  const p = await cast({ TOP: [BACKGROUND, 'Meanwhile.'], CHILD: [SLEEP] });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('TOP');
  await t.sees(/Meanwhile.*took/s);
  await until(() => p.exists('pid') && p.read('pid'));
  t.type(KEYS.escape);
  await t.sees('agent-1 (general-purpose: look) was stopped.');
  expect([isRunning(Number(p.read('pid'))), p.asked.TOP.length]).toEqual([false, 2]);
});

test('/tasks follows agents and jobs as they work, and stops one', async () => {
  const child = held(bash('echo next'));
  const job = call('Bash', { command: 'sleep 100', run_in_background: true });
  const p = await cast({ TOP: [[job, BACKGROUND], 'Meanwhile.'], CHILD: [child.step, HANG] });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('TOP');
  await t.sees(/Meanwhile.*took/s);
  t.say('/tasks');
  await t.sees(/agent-1 +\d+s +general-purpose: look · Thinking\njob-1 +\d+s +sleep 100/);
  child.open();
  await t.sees('look · Bash echo next');
  t.say('/tasks stop job-1');
  await t.loses(/job-1 +\d+s/);
});

test('a goal is judged only once its background agents have ended', async () => {
  const child = held(write('made'));
  const p = await cast({ TOP: [BACKGROUND, 'Meanwhile.', 'Over.'], CHILD: [child.step, 'REPORT'] });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('/goal TOP --verify "test -e made"');
  await t.sees(/Waiting for 1 agent|is blocked/);
  child.open();
  await t.sees(/The goal is met, after 1 turn|is blocked/);
  expect(p.asked.TOP.at(-1).said).toContain('REPORT');
});

test("a goal's limit stops its background agents too", async () => {
  const p = await cast({ TOP: [BACKGROUND, 'Meanwhile.'], CHILD: [HANG] });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('/goal TOP --time 1h');
  await t.sees('Waiting for 1 agent');
  t.say('/goal update --time 1s');
  await t.sees('reached its limit');
  await t.sees('agent-1 (general-purpose: look) was stopped.');
  await t.loses('agent running');
  await t.loses('Extension agents failed');
  expect(p.asked.TOP).toHaveLength(2);
});

test.each(['/undo', '/clear', '/fork'])('%s is refused while an agent works in the background', async (command) => {
  const p = await cast({ TOP: [BACKGROUND, 'Meanwhile.'], CHILD: [HANG] });
  const t = await readyTerminal(p);
  t.say('TOP');
  await t.sees(/Meanwhile.*took/s);
  t.say(command);
  await t.sees(/still working in the background.*1 agent running/s);
  expect(p.logs()).toHaveLength(1);
});

test("a loop's check waits for the round's background agents", async () => {
  const child = held(write('ok'));
  const p = await cast({
    TOP: [BACKGROUND, () => child.open() ?? 'Waiting.', 'It has reported.'],
    CHILD: [child.step, 'REPORT'],
  });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('/loop 1 TOP --verify "test -f ok"');
  await t.sees('The check passed after 1 round.');
});
