import { expect, test } from 'vitest';
import { KEYS } from '../../../support/terminal.ts';
import { HANG, open, ready, request, sent } from './drive.ts';

test('the cursor sits on the caret among wide characters, emoji and combining marks', async () => {
  const { t } = await open();
  t.type('你好e\u0301😀x');
  await t.hasCursorAfter('› 你好e\u0301😀x');
  for (const left of ['你好e\u0301😀', '你好e\u0301', '你好', '你']) {
    t.type(KEYS.left);
    await t.hasCursorAfter(`› ${left}`);
  }
});

test('Backspace takes a whole character, however many code points make it', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.say(`好👨‍👩‍👧🇯🇵e\u0301👍🏽${KEYS.backspace.repeat(4)}!`);
  expect(await sent(p)).toEqual(['好!']);
});

test('a burst from an input method wraps by cells, and is sent whole', async () => {
  const { p, t } = await open({ script: ['ok'], cols: 24 });
  const text = '请把这个函数改成异步的然后运行测试';
  t.type(text);
  await t.drafts('请把这个函数改成异步\n的然后运行测试');
  await t.hasCursorAfter('  的然后运行测试');
  t.type(KEYS.enter);
  expect(await sent(p)).toEqual([text]);
});

test('keys in the kitty protocol type, break lines and send, and their releases do nothing', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.type('\x1b[120u\x1b[99;5u\x1b[104u\x1b[104;1:3u\x1b[105:73;2u\x1b[13;2u\x1b[20320u\x1b[128512u');
  await t.drafts('hI\n你😀');
  t.type('\x1b[127u\x1b[13u\x1b[13;1:3u');
  expect(await sent(p)).toEqual(['hI\n你']);
});

test('Ctrl+J, Shift+Enter and a backslash each make a new line', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.type('one\ntwo\x1b[27;2;13~three\\\rfour');
  await t.drafts('one\ntwo\nthree\nfour');
  t.type(KEYS.enter);
  expect(await sent(p)).toEqual(['one\ntwo\nthree\nfour']);
});

test("readline's keys edit the draft", async () => {
  const { t } = await open();
  t.type(`one two three${KEYS.ctrl('w')}${KEYS.ctrl('a')}${KEYS.ctrl('y')} ${KEYS.ctrl('d')}${KEYS.ctrl('e')}end`);
  await t.drafts('three ne two end');
});

test('? lists the keys on an empty draft, and is only a character in a sentence', async () => {
  const { t } = await open({ rows: 30 });
  t.type('?');
  await t.sees(/ctrl\+r +search history/);
  t.type('why?');
  await t.drafts('why?');
  expect(t.screen()).not.toContain('search history');
});

test('Shift+Tab goes through the modes, and never into a bypass', async () => {
  const { t } = await open();
  for (const mode of [/^accept ?edits/im, /^plan/m, /^plan .* fusion/m, /^default/m]) {
    t.type(KEYS.shiftTab);
    await t.sees(mode);
  }
});

test('Ctrl+C clears the draft, then stops the turn, then twice quits', async () => {
  const { p, t } = await open({ script: [HANG] });
  t.say('go');
  await request(p);
  t.type(`a draft${KEYS.ctrl('c')}next`);
  await t.drafts('next');
  expect(t.screen()).not.toContain('Interrupted');
  t.type(KEYS.ctrl('c').repeat(2));
  await t.settles('Interrupted');
  t.type(`${KEYS.ctrl('c')}still here`);
  await t.drafts('still here');
  t.type(KEYS.ctrl('c').repeat(3));
  expect((await t.exited).exitCode).toBe(0);
});

test('Up brings back a draft that Ctrl+C cleared', async () => {
  const { t } = await open();
  t.type(`precious${KEYS.ctrl('c')}${KEYS.up}${KEYS.ctrl('e')}!`);
  await t.drafts('precious!');
});

test('Ctrl+D quits in the middle of a turn', async () => {
  const { p, t } = await open({ script: [HANG] });
  t.say('go');
  await request(p);
  t.type(KEYS.ctrl('d'));
  expect((await t.exited).exitCode).toBe(0);
});

test("Ctrl+G gives the draft to $EDITOR, with the editor's flags, and sends nothing", async () => {
  const programs = { edit: 'printf " %s\\nmore\\n" "$1" >> "$2"' };
  const { p, t } = await open({ programs, env: { EDITOR: 'edit --wait' } });
  t.type(`start${KEYS.ctrl('g')}`);
  await t.drafts('start --wait\nmore');
  expect(p.model.requests).toEqual([]);
});

test('an editor that fails leaves the draft as it was', async () => {
  const { t } = await open({ programs: { edit: 'echo junk > "$1"; exit 1' }, env: { EDITOR: 'edit' } });
  t.type(`start${KEYS.ctrl('g')}`);
  await t.sees('The editor (edit) failed');
  t.type('ed');
  await t.drafts('started');
});

test.each([
  ['Ctrl+C', '\x03'],
  ['Ctrl+\\', '\x1c'],
])('%s in an editor is for the editor alone', async (_name, key) => {
  const edit = `trap 'echo " more" >> "$1"; exit 0' INT QUIT; ulimit -c 0; echo editing; while :; do sleep 0.02; done`;
  const { t } = await open({ programs: { edit }, env: { EDITOR: 'edit' } });
  t.type(`start${KEYS.ctrl('g')}`);
  await t.sees('editing');
  t.type(key);
  await t.drafts('start more');
  t.child.kill('SIGINT');
  expect((await t.exited).exitCode).toBe(130);
});

test('two quick Ctrl+G start one editor', async () => {
  const { p, t } = await open({ programs: { edit: 'echo x >> count; echo edited > "$1"' }, env: { EDITOR: 'edit' } });
  t.type(KEYS.ctrl('g').repeat(2));
  await t.drafts('edited');
  expect(p.read('count')).toBe('x\n');
});

test.each([
  ['the draft', '', 'Ask for anything'],
  ['a list', KEYS.ctrl('r'), 'Search history'],
  ['the search box', '/search zz\r', 'esc goes back'],
])('controls that are typed into %s are not echoed', async (_name, keys, sign) => {
  const { t } = await open();
  t.type(keys);
  await t.sees(sign);
  t.type('q\u009bw\x1b[157ue\u202er');
  await t.sees('qwer');
  expect(t.raw).not.toMatch(/[\x80-\x9f\u202e]/);
});

const HISTORY = '~/.harness-code/history.jsonl';

test('Up recalls what earlier runs sent here, past a command and a damaged line', async () => {
  const { p, t } = await open({ script: ['Fine.'], files: { [HISTORY]: '{"cwd":"/else","text":"other"}\n{"cw\n' } });
  t.say('first\nmessage');
  await t.settles('Fine.');
  t.say('/exit');
  await t.exited;

  const again = await ready(p);
  again.type(KEYS.up);
  await again.drafts('/exit');
  again.type(`${KEYS.up.repeat(3)}>`);
  await again.drafts('>first\nmessage');
});

test("Ctrl+R finds another project's message, and puts it in the draft unsent", async () => {
  const lines = ['deploy the site', 'fix the parser'].map((text) => `${JSON.stringify({ cwd: '/else', text })}\n`);
  const { p, t } = await open({ files: { [HISTORY]: lines.join('') } });
  t.type(`${KEYS.ctrl('r')}depl`);
  await t.sees('/ depl');
  expect(t.from('Search history')).toMatchInlineSnapshot(`
    "Search history
      / depl
    › deploy the site
      type to search · enter chooses · esc cancels
    ────"
  `);
  t.type(`${KEYS.enter} now`);
  await t.drafts('deploy the site now');
  expect(p.model.requests).toEqual([]);
});

test('with /vim, Esc leaves insert mode and letters edit', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.say('/vim');
  await t.settles('INSERT');
  t.type(`one two three${KEYS.escape}`);
  await t.sees('NORMAL');
  t.say('bdb0r😀');
  expect(await sent(p)).toEqual(['😀ne three']);
  await t.sees('INSERT');
});
