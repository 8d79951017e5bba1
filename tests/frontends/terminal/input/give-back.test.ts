// What becomes of messages that were never sent.
import { expect, test } from 'vitest';
import { KEYS } from '../../../support/terminal.ts';
import { HANG, held, open, ready, request, sent } from './drive.ts';

const REFUSED = { status: 400, body: { error: { message: 'No good.' } } };
const NOTES = `!important\ntouch made\n${'true\n'.repeat(12)}end`;

async function busy(first = HANG, options = {}) {
  const opened = await open({ script: [first, 'ok'], ...options });
  opened.t.say('go');
  await request(opened.p);
  return opened;
}

async function queue(t, ...texts) {
  for (const text of texts) t.type(text + KEYS.altEnter);
  await t.sees(`after this: ${texts.at(-1)}`);
}

test.each(['!echo hi', '/clear'])('prose that was queued behind %s returns alone, for the model', async (command) => {
  const { p, t } = await busy();
  await queue(t, command, 'touch nothing');
  t.type(KEYS.escape);
  await t.drafts('touch nothing');
  await t.sees(`Not run, but kept in the history: ${command}`);
  t.type(KEYS.enter);
  expect((await sent(p, 2)).at(-1)).toBe('touch nothing');
});

test('Up takes back a queued command by itself, and leaves the rest queued', async () => {
  const { t } = await busy();
  await queue(t, 'first', '!echo hi');
  t.type(KEYS.up);
  await t.drafts('!echo hi');
  await t.sees('after this: first');
});

test('a failed turn puts no command where the user is about to type', async () => {
  const step = held(REFUSED);
  const { t } = await busy(step);
  await queue(t, '!echo hi');
  step.release();
  await t.settles('Not run');
  t.type(KEYS.up);
  await t.drafts('!echo hi');
});

test('a half-typed command is not made part of a message that returns', async () => {
  const { t } = await busy();
  await queue(t, 'later');
  t.type('!echo hal');
  await t.drafts('!echo hal');
  t.type(KEYS.escape);
  await t.drafts('later');
  await t.sees('kept in the history: !echo hal');
});

test('a folded paste that starts with ! is still a message when it is given back', async () => {
  const { p, t } = await busy();
  t.paste(NOTES);
  t.type(KEYS.enter);
  await t.sees('next step:');
  t.type(KEYS.escape);
  await t.sees('Interrupted');
  t.type(KEYS.enter);
  expect((await sent(p, 2)).at(-1)).toBe(NOTES);
});

test('it is still a message when it is unfolded, and when a later run recalls it', async () => {
  const { p, t } = await open({ script: ['One.', 'Two.'] });
  t.paste(NOTES);
  t.type(KEYS.ctrl('o'));
  await t.sees(/^ {2}end$/m);
  t.type(KEYS.enter);
  expect(await sent(p)).toEqual([NOTES]);
  (await ready(p)).say(KEYS.up);
  expect(await sent(p, 2)).toEqual([NOTES]);
});

test('all that is typed behind /clear goes to the new session, in order', async () => {
  const { p, t } = await open({ script: ['Old.', 'New.'], rows: 40 });
  t.say('old topic');
  await t.settles('took ');
  t.type('/clear\r/status\rhello\r');
  expect(await sent(p, 2)).toEqual(['hello']);
  expect(p.model.requests[1].raw).not.toContain('old topic');
  await t.settles('New.');
  expect(t.all()).toMatch(/Mode +default.*› hello/s);
});

test.each(['/resume zzzz', '/claer'])('what is typed behind a failed %s returns unsent', async (command) => {
  const { p, t } = await open();
  t.type(`${command}\rcarry on\r`);
  await t.drafts('carry on');
  expect(p.model.requests).toEqual([]);
});

test("what returns while the draft is in $EDITOR is kept beside the editor's text", async () => {
  const step = held(REFUSED);
  const programs = { edit: 'echo editing; until [ -e go ]; do sleep 0.02; done; echo edited > "$1"' };
  const { p, t } = await busy(step, { programs, env: { EDITOR: 'edit' } });
  await queue(t, 'later');
  t.type(KEYS.ctrl('g'));
  await t.sees('editing');
  step.release();
  await expect.poll(() => p.read(p.logs()[0]), { timeout: 20_000 }).toContain('turn_end');
  p.write('go', '');
  await t.drafts('later\nedited');
});

test('a ! command does not offer to be steered', async () => {
  const { t } = await open();
  t.say('!sleep 600');
  await t.sees(/running.*Type what comes next/s);
  expect(t.raw).not.toContain('Type to steer');
});
