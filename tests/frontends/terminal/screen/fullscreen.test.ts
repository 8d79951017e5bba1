import { expect, test } from 'vitest';
import { until } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { answered, count, find, fromPrompt, idle, numbered, quit, settings } from './support.ts';

const LONG = numbered(80, (n) => `row ${n}.`).join('\n');
const files = settings({ fullscreen: true });
const screenOf = (t) => t.emulator.buffer.active.type;
const mouse = (button, { row, col }, end = 'M') => `\x1b[<${button};${col + 1};${row + 1}${end}`;

test('the setting keeps the editor at the bottom of the alternate screen', async () => {
  const { t } = await answered(['Hello.'], { files, cols: 40, rows: 12 });

  expect(screenOf(t)).toBe('alternate');
  expect(fromPrompt(t)).toMatchInlineSnapshot(`
    "› go

    Hello.

    took Ns

    ────────────────────────────────────────
    › Ask for anything
    ────────────────────────────────────────
    bypass · sonnet-5-5 · ░░░░░░░░ 110/1M 0%"
  `);
});

test('the wheel scrolls back, and shows the way to the end', async () => {
  const { t } = await answered([LONG], { files });
  t.type(mouse(64, { row: 3, col: 3 }).repeat(40));
  await t.sees('row 1.');
  expect(t.screen()).toMatch(/↓ latest.*› Ask for anything/s);
  t.type(mouse(65, { row: 3, col: 3 }).repeat(40));

  await t.sees('row 80.');
});

test.each([
  ['/search', (t) => t.say('/search row 7.')],
  [
    'Ctrl+Shift+F',
    async (t) => {
      t.type('\x1b[102;6u');
      await t.sees('Find');
      t.type('row 7.');
    },
  ],
])('%s finds a line that has scrolled away, and Esc goes back', async (_name, search) => {
  const { t } = await answered([LONG]);
  await search(t);
  await t.sees('row 8.');
  await t.sees('1/1');
  t.type(KEYS.escape);
  await t.loses('1/1');
  t.type(KEYS.escape);
  await until(() => screenOf(t) === 'normal');
  await idle(t);

  expect(t.all().match(/^row \d+\.$/gm)).toEqual(LONG.split('\n'));
});

test('selected code reaches the clipboard as its source, without the breaks that the edge forced', async () => {
  const code = `first(${'argument, '.repeat(9)}0);\n    second(); // Z`;
  const { t } = await answered([`\`\`\`js\n${code}\n\`\`\``], { files, cols: 40 });
  const [from, to] = [find(t, 'first('), find(t, 'Z')];
  t.type(mouse(0, from) + mouse(32, to) + mouse(0, to, 'm'));
  await until(() => /\x1b\]52;c;.*\x07/.test(t.raw));

  expect(Buffer.from(/\x1b\]52;c;(.*?)\x07/.exec(t.raw)[1], 'base64').toString()).toBe(code);
});

test('a new width wraps the whole transcript again', async () => {
  const { t } = await answered(['one two three four five six seven eight nine ten'], { files });
  t.resize(24);

  await t.sees('one two three four five\nsix seven eight nine ten');
});

test('leaving prints the transcript into the scrollback, once', async () => {
  const { t } = await answered([LONG], { files });
  await quit(t);

  expect(fromPrompt(t)).toBe(`› go\n\n${LONG}\n\ntook Ns\n\nTo resume: harness --resume ID`);
});

test('/fullscreen on and off again repeats nothing', async () => {
  const { t } = await answered(['Hello.']);
  t.say('/fullscreen');
  await t.sees('It is on.');
  expect(screenOf(t)).toBe('alternate');
  t.say('/fullscreen');
  await t.sees('It is off.');

  expect([screenOf(t), count(t.all(), 'Hello.'), count(t.all(), 'It is on.')]).toEqual(['normal', 1, 1]);
});
