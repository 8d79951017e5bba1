import { expect, test } from 'vitest';
import { call } from '../support/project.ts';
import { KEYS, readyTerminal } from '../support/terminal.ts';
import { cast, HANG, held, write } from './agents/support.ts';

const [CORRECT, SMALL, DESIGN] = ['Put correctness first', 'Find the smallest change', 'Put the design first'];
const merge = ({ said, result = said }) =>
  call('ExitPlanMode', { plan: `Merged ${result.match(/PLAN-\w/g).join(' ')}` });

test('Shift+Tab reaches fusion after plan mode: three planners work at once, and one plan is put to the user', async () => {
  const first = held('PLAN-A');
  const p = await cast({
    [CORRECT]: [first.step],
    [SMALL]: [write('made'), 'PLAN-B'],
    [DESIGN]: ['PLAN-C'],
    TOP: [merge],
  });
  const t = await readyTerminal(p);
  t.type(KEYS.shiftTab.repeat(3));
  await t.sees(/^plan · .* · fusion/m);
  t.say('TOP');
  await t.sees(/Planning: correctness \d/);
  first.open();
  await t.sees(/Merged PLAN-A PLAN-B PLAN-C.*Carry out this plan\?/s);
  expect([p.asked[DESIGN][0].said, p.exists('made')]).toEqual([expect.stringContaining('TOP'), false]);
});

test('one more Shift+Tab leaves it', async () => {
  const p = await cast({ TOP: ['Plain.'] });
  const t = await readyTerminal(p);
  t.type(KEYS.shiftTab.repeat(3));
  await t.sees('fusion');
  t.type(KEYS.shiftTab);
  await t.sees(/^default/m);
  t.say('TOP');
  await t.sees('Plain.');
  expect([t.screen().includes('fusion'), p.model.requests.length]).toEqual([false, 1]);
});

test('/fusion off is not a task for the planners', async () => {
  const p = await cast({ TOP: ['Plain.'] });
  const t = await readyTerminal(p);
  for (const line of ['/fusion', '/fusion off', 'TOP']) t.say(line);
  await t.sees('Plain.');
  expect(p.model.requests.length).toBe(1);
});

test('the model chooses it with a count and a timeout, and a late planner hands in what it has', async () => {
  const byLimit =
    (plan) =>
    ({ raw }) =>
      raw.includes('reached your limit') ? plan : HANG;
  const enter = call('EnterPlanMode', { strategy: 'fusion', workers: 2, timeout: 300 });
  const p = await cast({ [CORRECT]: () => 'PLAN-A', [SMALL]: byLimit('PLAN-B'), [DESIGN]: [], TOP: [enter, merge] });
  const t = await readyTerminal(p);
  t.say('TOP');
  await t.sees(/Merged PLAN-A PLAN-B.*Carry out/s);
  expect([p.resultsOf('TOP')[0], p.asked[DESIGN]]).toEqual([
    expect.stringContaining('smallest change (unfinished)'),
    [],
  ]);
});

test('under -p the merged plan is the answer, though a planner fails', async () => {
  const fails = { status: 400, body: { error: { message: 'no' } } };
  const p = await cast({
    [CORRECT]: ['PLAN-A'],
    [SMALL]: [fails],
    [DESIGN]: ['PLAN-C'],
    TOP: [({ said }) => said.match(/PLAN-\w/g).join()],
  });
  expect(await p.run(['-p', '/fusion TOP'])).toMatchObject({
    stdout: 'PLAN-A,PLAN-C\n',
    stderr: expect.stringContaining('smallest change did not finish'),
  });
});
