import { expect, test } from 'vitest';
import { BYPASS, call, isRunning, until } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { HANG, held, open, request, sent } from './drive.ts';

const SLEEPER = 'echo partial-$((1+1)); echo $$ > pid; exec sleep 600';
const later = (t, text) => t.type(text + KEYS.altEnter);

async function busy(script) {
  const opened = await open({ script, files: { 'a.txt': 'a' }, args: [BYPASS] });
  opened.t.say('go');
  await request(opened.p);
  return opened;
}

async function sleeperPid(p) {
  await until(() => p.exists('pid') && p.read('pid').endsWith('\n'));
  return Number(p.read('pid'));
}

test('steering goes in at the next step and follow-ups after the turn, each in order', async () => {
  const step = held(call('Read', { file_path: 'a.txt' }));
  const { p, t } = await busy([step, 'one', 'two', 'three']);
  later(t, 'later 1');
  t.say('steer 1');
  later(t, 'later 2');
  t.say('steer 2');
  await t.sees('next step: steer 2');
  expect(t.from('  next step: steer 1')).toMatchInlineSnapshot(`
    "  next step: steer 1
      next step: steer 2
      after this: later 1
      after this: later 2
      up edits
    ────
    › Type to steer
    ────"
  `);
  step.release();
  expect([await sent(p, 2), await sent(p, 3), await sent(p, 4)]).toEqual([
    ['steer 1', 'steer 2'],
    ['later 1'],
    ['later 2'],
  ]);
});

test('steering that misses the last step is still answered', async () => {
  const step = held('First.');
  const { p, t } = await busy([step, 'Second.']);
  t.say('also this');
  await t.sees('next step:');
  step.release();
  expect(await sent(p, 2)).toEqual(['also this']);
});

test('messages typed in one burst arrive in order', async () => {
  const { p, t } = await open({ script: ['a', 'b', 'c'] });
  t.type('m-one\rm-two\rm-three\r');
  await until(() => p.model.requests.at(-1)?.raw.includes('m-three'));
  expect(p.model.requests.at(-1).raw.match(/m-(?:one|two|three)/g)).toEqual(['m-one', 'm-two', 'm-three']);
});

test('Up takes back what is queued, to be edited', async () => {
  const step = held('First.');
  const { p, t } = await busy([step, 'ok']);
  t.say('steer');
  later(t, 'later');
  await t.sees('after this: later');
  t.type(KEYS.up);
  await t.drafts('steer\nlater');
  step.release();
  await t.sees('took ');
  t.say(' on');
  expect(await sent(p, 2)).toEqual(['steer\nlater on']);
});

test('Esc ends the process and returns what was queued, and the model later sees the partial output', async () => {
  const { p, t } = await busy([call('Bash', { command: SLEEPER }), 'ok']);
  const pid = await sleeperPid(p);
  t.say('steer');
  later(t, 'later');
  t.type('half');
  await t.drafts('half');
  await t.sees('partial-2');
  t.type(KEYS.escape);
  await t.sees('! Interrupted');
  await t.drafts('steer\nlater\nhalf');
  await until(() => !isRunning(pid));
  expect(p.model.requests).toHaveLength(1);

  t.say(`${KEYS.ctrl('c')}what now`);
  const { result, said } = await request(p, 2);
  expect(result).toContain('partial-2');
  expect(said).toMatch(/interrupted.*what now/s);
  expect(said).not.toContain('steer');
});

test('a message typed right after a stop is sent', async () => {
  const { p, t } = await busy([HANG, 'ok']);
  t.say(`${KEYS.ctrl('c')}do this instead`);
  expect((await sent(p, 2)).at(-1)).toBe('do this instead');
});

test('a stop right after Enter takes the message back', async () => {
  const { p, t } = await open();
  t.type(`oops\r${KEYS.ctrl('c')}!`);
  await t.drafts('oops!');
  expect(p.model.requests).toEqual([]);
});

test('when a turn fails, what was queued returns to the draft', async () => {
  const step = held({ status: 400, body: { error: { message: 'No good.' } } });
  const { p, t } = await busy([step]);
  later(t, 'later');
  await t.sees('after this:');
  step.release();
  await t.drafts('later');
  expect(p.model.requests).toHaveLength(1);
});

test('! runs a command with no approval and no turn, and the model sees it with the next message', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.type('!touch x; echo sum-$((2+3))');
  await t.sees('enter runs this in the shell');
  t.type(KEYS.enter);
  await t.settles('sum-5');
  t.say('explain');
  expect((await request(p)).said).toMatch(/The user ran: touch x.*sum-5.*explain/s);
});

test.each([
  ['Esc', KEYS.escape],
  ['/stop', '/stop\r'],
])('%s ends a ! command', async (_name, keys) => {
  const { p, t } = await open();
  t.say(`!${SLEEPER}`);
  const pid = await sleeperPid(p);
  t.type(keys);
  await until(() => !isRunning(pid));
  await t.settles(/interrupted/i);
  expect(p.model.requests).toEqual([]);
});

test('during a turn a command that only looks answers at once, and others wait for the end', async () => {
  const step = held('First.');
  const { p, t } = await busy([step]);
  for (const text of ['/effort low', '!touch x', '/cost', '/nonesuch']) t.say(text);
  await t.sees('There is no command /nonesuch');
  expect(t.screen()).toMatch(/Nothing has been spent.*after this: \/effort low\n {2}after this: !touch x/s);
  step.release();
  await t.sees('The effort is low.');
  await until(() => p.exists('x'));
  expect(p.model.requests).toHaveLength(1);
});

test('/stop ends the turn', async () => {
  const { t } = await busy([HANG]);
  t.say('/stop');
  await t.settles('Interrupted');
  t.say('/stop');
  await t.sees('No turn is running.');
});
