import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ARMED, open, request } from '../frontends/terminal/input/drive.ts';
import { call, project } from '../support/project.ts';
import { KEYS } from '../support/terminal.ts';

const WRITE = call('Write', { file_path: 'made', content: 'x' });
const EXIT = call('ExitPlanMode', { plan: 'Paint the shed' });
const QUESTION = 'Carry out this plan?';
const planFile = ({ raw }) => /Keep the plan in (\S+plan\.md)/.exec(raw)[1];
const pick = (t, index) => t.type(KEYS.down.repeat(index) + KEYS.enter);

async function proposed(script, options = {}) {
  const { p, t } = await open({ args: ['--plan'], script, ...options });
  t.say('go');
  await t.sees(QUESTION);
  await t.sees(ARMED);
  return { p, t };
}

test('plan mode reads, but changes nothing even under allow rules', async () => {
  const commands = ['touch made', 'echo x > made', 'cat a'].map((command) => call('Bash', { command }));
  const p = await project({ files: { a: 'seen' }, script: [WRITE, commands, 'Over.'] });
  await p.run(['-p', 'go', '--plan', '--allowedTools', 'Bash,Edit,Write']);
  expect(p.results()).toEqual([...Array(3).fill(expect.stringContaining('plan mode allows no changes')), 'seen']);
  expect(p.exists('made')).toBe(false);
});

test('under -p the plan is the answer, and plan mode cannot be left', async () => {
  const p = await project({ script: [EXIT, WRITE, 'The plan.'] });
  const { stdout } = await p.run(['-p', 'go', '--plan']);
  expect(p.model.requests[0].said).toContain('Give the plan as your answer');
  expect(p.results()[0]).toContain('plan mode stays on');
  expect([stdout, p.exists('made')]).toEqual(['The plan.\n', false]);
});

test('under -p the model cannot strand itself in plan mode, nor leave one that is not on', async () => {
  const p = await project({ script: [call('EnterPlanMode'), EXIT, WRITE, 'Over.'] });
  await p.run(['-p', 'go', '--permission-mode', 'acceptEdits']);
  expect(p.results().slice(0, 2)).toEqual([
    expect.stringContaining('Nobody is here'),
    expect.stringContaining('not on'),
  ]);
  expect(p.exists('made')).toBe(true);
});

test('EnterPlanMode binds the very next call', async () => {
  const { p, t } = await open({
    args: ['--permission-mode', 'acceptEdits'],
    script: [[call('EnterPlanMode'), WRITE], 'Over.'],
  });
  t.say('go');
  expect((await request(p, 2)).said).toContain('Plan mode is on');
  expect(p.exists('made')).toBe(false);
});

test('/plan with a task starts on it, /plan shows the plan file, and /plan off ends it', async () => {
  const keep = (sent) => call('Write', { file_path: planFile(sent), content: 'Paint the shed' });
  const { p, t } = await open({ script: [keep, WRITE, 'Kept.', 'Free.'] });
  t.say('/plan think it over');
  await t.settles('Kept.');
  expect([p.model.requests[0].said, p.exists('made')]).toEqual([expect.stringContaining('think it over'), false]);
  t.say('/plan');
  await t.settles(/Kept\..*Paint the shed/s);
  t.say('/plan off');
  await t.settles('Plan mode is off.');
  t.say('go');
  expect((await request(p, 4)).said).toContain('Plan mode is off');
});

test('/plan off leaves another mode as it is', async () => {
  const { p, t } = await open({ args: ['--permission-mode', 'acceptEdits'], script: [WRITE, 'Over.'] });
  t.say('/plan off');
  await t.settles('Plan mode is off.');
  t.say('go');
  await request(p, 2);
  expect(p.exists('made')).toBe(true);
});

test('Shift+Tab reaches plan mode', async () => {
  const { p, t } = await open({ script: [WRITE, 'Over.'] });
  t.type(KEYS.shiftTab.repeat(2));
  await t.sees(/\bplan\b.*$/);
  t.say('go');
  expect((await request(p, 2)).result).toContain('plan mode allows no changes');
});

test('an approved plan is carried out, starting with the calls sent beside it', async () => {
  const { p, t } = await proposed([[EXIT, WRITE], 'Over.']);
  expect([t.screen(), p.exists('made')]).toEqual([expect.stringContaining('Paint the shed'), false]);
  pick(t, 0);
  const next = await request(p, 2);
  expect([next.results[0].text, next.said]).toEqual([
    expect.stringContaining('approved'),
    expect.stringContaining('Plan mode is off'),
  ]);
  expect([p.exists('made'), readFileSync(planFile(next), 'utf8')]).toEqual([true, 'Paint the shed']);
});

test('a plan can be approved with each edit still asking', async () => {
  const { p, t } = await proposed([EXIT, WRITE]);
  pick(t, 1);
  await t.sees('Allow Write');
  expect(p.exists('made')).toBe(false);
});

test('with no plan given, the plan file is put to the user, and an empty one is not', async () => {
  const keep = (sent) => [call('Write', { file_path: planFile(sent), content: 'From the file' }), call('ExitPlanMode')];
  const { p, t } = await proposed([call('ExitPlanMode'), keep]);
  expect(p.results()[0]).toContain('There is no plan');
  expect(t.screen()).toMatch(/From the file.*Carry out/s);
});

test("the user's edits in $EDITOR are shown, kept and told to the model", async () => {
  const { p, t } = await proposed([EXIT, 'Over.'], {
    programs: { edit: 'printf " blue" >> "$1"' },
    env: { EDITOR: 'edit' },
  });
  pick(t, 2);
  await t.sees(/Paint the shed blue.*Carry out this plan/s);
  await t.sees(ARMED);
  pick(t, 0);
  const next = await request(p, 2);
  expect(next.result).toMatch(/approved.*Paint the shed blue/s);
  expect(readFileSync(planFile(next), 'utf8')).toBe('Paint the shed blue');
});

test('a plan sent back gives the model the reason, and plan mode stays on', async () => {
  const { p, t } = await proposed([EXIT, WRITE, 'Over.']);
  pick(t, 3);
  await t.sees('What should change?');
  t.say('the fence first');
  await request(p, 3);
  expect(p.results()).toEqual([
    expect.stringContaining('saying: the fence first'),
    expect.stringContaining('plan mode allows no'),
  ]);
});

test('dismissing the question ends the turn, and plan mode stays on', async () => {
  const { p, t } = await proposed([EXIT, WRITE, 'Over.']);
  t.type(KEYS.escape);
  await t.loses(QUESTION);
  await t.sees('Ask for anything');
  expect(p.model.requests).toHaveLength(1);
  t.say('again');
  expect((await request(p, 3)).result).toContain('plan mode allows no changes');
});
