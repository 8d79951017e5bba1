import { expect, test } from 'vitest';
import { call, until } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { answered, count, idle, opened, settings, shows, transcript, turn, unfinished } from './support.ts';

const busy = (seconds, message = 'Too many requests') => ({
  status: 429,
  headers: { 'retry-after': String(seconds) },
  body: { error: { message } },
});

test('the spinner turns, and names the wait and then the writing', async () => {
  let answer = (_step) => {};
  const reply = new Promise((resolve) => {
    answer = resolve;
  });
  const { t } = await opened({ script: [() => reply] });
  t.say('go');
  await t.sees(/^[⠋⠙⠹⠸⠼] Waiting for the model \d+s · esc stops$/m);
  await t.sees(/^[⠴⠦⠧⠇⠏] Waiting/m);
  answer(unfinished({ text: 'So' }));

  await t.sees(/^So\n\n. Writing \d+s · esc stops$/m);
});

test('the retry line changes in place, Enter tries at once, and success leaves no trace', async () => {
  const { t } = await opened({ script: [busy(59), busy(59), 'At last.'] });
  t.say('go');
  await t.sees('try 2 of 8');
  t.type(KEYS.enter);
  await shows(t, /try 3 of 8/);
  expect(
    transcript(t)
      .replace(/:\d{4,5}/, ':PORT')
      .replace(/in \d+s/, 'in Ns'),
  ).toMatchInlineSnapshot(`
    "› go

    ! 429 from 127.0.0.1:PORT: Too many requests.
      try 3 of 8 in Ns · enter now · esc cancel"
  `);
  t.type(KEYS.enter);
  await t.sees('took ');
  await idle(t);

  expect(transcript(t)).toBe('› go\n\nAt last.\n\ntook Ns');
});

test('Esc cancels a retry', async () => {
  const { p, t } = await opened({ script: [busy(59)] });
  t.say('go');
  await t.sees('esc cancel');
  t.type(KEYS.escape);
  await t.sees('Interrupted');
  await idle(t);

  expect(transcript(t)).toBe('› go\n\n! Interrupted.');
  expect(p.model.requests).toHaveLength(1);
});

test('a reply that broke off is marked as not counting', async () => {
  const { t } = await answered([{ text: 'A false start', breakAfter: 3 }, 'The real one.']);

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    A false start

    ! That reply broke off, and is no part of the conversation.

    The real one.

    took Ns"
  `);
});

test('/snaptimer stops the time after each turn', async () => {
  const { t } = await answered(['One.', 'Two.']);
  t.say('/snaptimer');
  await t.sees('It is off.');
  t.say('again');
  await t.sees('Two.');
  await idle(t);

  expect(transcript(t)).toMatch(/One.\n\ntook Ns\n.*Two.$/s);
});

test('the footer drops whole fields as the width shrinks', async () => {
  const { t } = await answered([{ text: 'Hi.', usage: { input: 18_000, cacheRead: 282_000 } }], {
    files: { '.git/HEAD': 'ref: refs/heads/fix/login\n' },
    cols: 120,
  });
  const footers = [];
  for (const cols of [100, 70, 58, 48, 36, 20]) {
    t.resize(cols);
    await until(() => t.raw.includes(`m${'─'.repeat(cols)}\x1b`) && t.raw.endsWith('\x1b[?2026l'));
    await new Promise((resolve) => t.emulator.write('', resolve));
    footers.push(`${cols}: ${t.screen().split('\n').at(-1)}`);
  }

  expect(footers.join('\n')).toMatchInlineSnapshot(`
    "100: bypass · sonnet-5-5 · ██░░░░░░ 300k/1M 30% · cache 94% · $0.06 · project (fix/login)
    70: bypass · sonnet-5-5 · ██░░░░░░ 300k/1M 30% · cache 94% · $0.06
    58: bypass · sonnet-5-5 · ██░░░░░░ 300k/1M 30% · $0.06
    48: bypass · sonnet-5-5 · ██░░░░░░ 300k/1M 30%
    36: bypass · sonnet-5-5
    20: bypass · sonnet-5-5"
  `);
});

test('the footer follows a change of branch', async () => {
  const { t } = await opened({
    files: { '.git/HEAD': 'ref: refs/heads/main\n' },
    script: [call('Bash', { command: 'git init -q && git checkout -qb other' }), 'Over.'],
    cols: 120,
  });
  await t.sees('project (main)');
  await turn(t);

  await t.sees('project (other)');
});

test('the title names the folder, then the task, and marks work in progress', async () => {
  const { t } = await opened({ script: [unfinished({ text: 'So' })] });
  expect(t.title).toBe('harness: project');
  t.say('mend the login');
  await until(() => t.title === '● mend the login');
  t.type(KEYS.escape);

  await until(() => t.title === 'mend the login');
});

test.each([
  ['bell', 1, 0],
  ['desktop', 0, 1],
  ['off', 0, 0],
])('a question calls the user back as the notify setting says: %s', async (notify, bells, notices) => {
  const { t } = await opened({
    files: settings({ notify }),
    script: [call('Bash', { command: 'node x.js' })],
    args: [],
  });
  let rung = 0;
  t.emulator.onBell(() => rung++);
  t.say('go');
  await until(() => t.title === '? go');
  await t.sees('node x.js');

  expect([rung, count(t.raw, '\x1b]9;harness: Waiting for your answer\x07')]).toEqual([bells, notices]);
});
