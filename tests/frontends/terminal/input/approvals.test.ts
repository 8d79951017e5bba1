import { expect, test } from 'vitest';
import { call } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { ARMED, held, open, ready, request, sent } from './drive.ts';

const TOUCH = call('Bash', { command: 'touch x' });

async function asked(step = TOUCH, options = {}) {
  const opened = await open({ script: [step, 'Over.', 'Again.'], ...options });
  opened.t.say('go');
  await opened.t.sees(ARMED);
  return opened;
}

test.each([
  ['y', 'y'],
  ['Enter', KEYS.enter],
  ['y and Enter', 'y\r'],
])('%s approves', async (_name, keys) => {
  const { p, t } = await asked();
  expect(p.exists('x')).toBe(false);
  t.type(keys);
  await request(p, 2);
  expect(p.exists('x')).toBe(true);
});

test('n refuses, with a reason that reaches the model', async () => {
  const { p, t } = await asked();
  t.type('n');
  await t.sees('no, because:');
  t.type('you need 另一个');
  await t.hasCursorAfter('› n  no, because: you need 另一个');
  t.type(KEYS.enter);
  expect((await request(p, 2)).result).toContain('you need 另一个');
  expect(p.exists('x')).toBe(false);
});

test('a reason may follow n at once', async () => {
  const { p, t } = await asked();
  t.type('nuse npm\r\r');
  expect((await request(p, 2)).result).toContain('saying: use npm');
  expect(p.exists('x')).toBe(false);
});

test('after typing past a question, Enter alone does not approve', async () => {
  const { p, t } = await asked();
  t.say('hold on');
  await t.sees(/Waiting for your answer.*a letter answers.*next step: hold on/s);
  t.type(KEYS.enter);
  t.say('n');
  expect((await request(p, 2)).result).toContain('declined');
  expect(p.exists('x')).toBe(false);
});

test('a saves the rule, which stops the next question, in a later run too', async () => {
  const { p, t } = await asked(TOUCH, { script: [TOUCH, TOUCH, 'Over.', TOUCH, 'Again.'] });
  expect(t.from('── Waiting')).toMatchInlineSnapshot(`
    "── Waiting for your answer ────
    Allow Bash? it runs a command (outside the sandbox)
      $ touch x
    › y  yes
      a  always: touch x
      n  no
      tab widens · enter confirms · esc stops the turn
    ────"
  `);
  t.type('a');
  await t.settles('Over.');
  const again = await ready(p);
  again.say('go');
  await again.sees('Again.');
  expect(p.model.requests[4].result).not.toMatch(/declined|approval/);
});

test('Tab widens a to all edits in this session', async () => {
  const write = (name) => call('Write', { file_path: name, content: 'new\n' });
  const edit = call('Edit', { file_path: 'a.js', old_string: 'a - b', new_string: 'a + b' });
  const script = [call('Read', { file_path: 'a.js' }), edit, write('b.js'), 'Over.'];
  const { p, t } = await asked(edit, { script, files: { 'a.js': 'return a - b;\n' } });
  expect(t.from('── Waiting')).toMatchInlineSnapshot(`
    "── Waiting for your answer ────
    Allow Edit? it changes a file
      a.js  +1 -1
         1 - return a - b;
         1 + return a + b;
    › y  yes
      a  always: Edit(/a.js)
      n  no
      tab widens · enter confirms · esc stops the turn
    ────"
  `);
  t.type(KEYS.tab);
  await t.sees('always: all edits in this session');
  t.type('a');
  await t.settles('Over.');
  expect([p.read('a.js'), p.read('b.js')]).toEqual(['return a + b;\n', 'new\n']);
});

test('a very short screen still shows the command and every answer', async () => {
  const { t } = await asked(TOUCH, { rows: 8, cols: 40 });
  expect(t.from('── Waiting')).toMatchInlineSnapshot(`
    "── Waiting for your answer ────
    Allow Bash? it runs a command (outside …
      $ touch x
    › y  yes
      a  always: touch x
      n  no
    ────"
  `);
});

test('Esc stops the turn, with nothing run', async () => {
  const { p, t } = await asked();
  t.type(KEYS.escape);
  await t.settles('Interrupted');
  expect([p.exists('x'), p.model.requests.length]).toEqual([false, 1]);
});

test('an edit is shown as a diff before it is made', async () => {
  const edit = call('Edit', { file_path: 'a.js', old_string: 'a - b', new_string: 'a + b' });
  const script = [call('Read', { file_path: 'a.js' }), edit];
  const { p, t } = await asked(edit, { script, files: { 'a.js': 'return a - b;\n' } });
  expect(t.from(ARMED)).toMatch(/a\.js.*- return a - b;\n.*\+ return a \+ b;/s);
  expect(p.read('a.js')).toBe('return a - b;\n');
});

test('all of a long change can be scrolled into sight, with the answers still there', async () => {
  const content = Array.from({ length: 60 }, (_, at) => `row-${at}`).join('\n');
  const { t } = await asked(call('Write', { file_path: 'long.txt', content }));
  expect(t.screen()).not.toContain('row-59');
  t.type('\x1b[6~'.repeat(10));
  await t.sees(/Allow Write.*row-59.*y {2}/s);
});

test('control characters in a command are shown, and hide nothing', async () => {
  const { t } = await asked(call('Bash', { command: 'touch x\r\x1b[2Kls \u202eabc\u200e' }));
  expect(t.screen()).toContain('touch x␍␛[2Kls <U+202E>abc<U+200E>');
});

async function askedOverDraft(text) {
  const step = held(TOUCH);
  const opened = await open({ script: [step, 'Over.'] });
  opened.t.say('go');
  await request(opened.p);
  opened.t.type(text);
  await opened.t.drafts(text);
  step.release();
  await opened.t.sees('Your draft has the keys.');
  return opened;
}

test('Enter on a half-typed "wait no" sends it as steering, and approves nothing', async () => {
  const { p, t } = await askedOverDraft('wait n');
  await t.hasCursorAfter('› wait n');
  t.type('o\r\r\r');
  await t.sees(ARMED);
  expect(t.screen()).toContain('next step: wait no');
  t.say('n');
  expect(await sent(p, 2)).toEqual(['wait no']);
  expect(p.exists('x')).toBe(false);
});

test('Tab moves from a draft to the question, and the draft is kept', async () => {
  const { p, t } = await askedOverDraft('for later');
  t.type(KEYS.tab);
  await t.sees(ARMED);
  t.type('y');
  await t.sees('Over.');
  await t.drafts('for later');
  expect(p.exists('x')).toBe(true);
});

test('a word that starts with y goes to the draft', async () => {
  const { p, t } = await asked();
  t.type('yikes');
  await t.drafts('yikes');
  expect(t.screen()).toContain('Allow Bash?');
  expect(p.exists('x')).toBe(false);
});

test('a list that the user opens comes before a waiting approval, and answers only itself', async () => {
  const { p, t } = await asked();
  t.type(KEYS.ctrl('r'));
  await t.sees('Search history');
  t.type(KEYS.enter);
  await t.drafts('go');
  expect(t.screen()).toContain('Allow Bash?');
  expect(p.exists('x')).toBe(false);
});
