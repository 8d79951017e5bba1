import { expect, test } from 'vitest';
import { until } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { answered, fromPrompt, idle, numbered, opened, transcript, unfinished } from './support.ts';

// The emulator is the one in VS Code.
const env = { TERM_PROGRAM: 'vscode' };
const rule = (cols) => '─'.repeat(cols);

/** Waits for the frame that is drawn for the new size. */
async function resize(t, cols, rows) {
  const start = t.raw.length;
  t.resize(cols, rows);
  await until(() => new RegExp(`[^─]─{${cols}}[^─].*\\x1b\\[\\?2026l`, 's').test(t.raw.slice(start)));
  await new Promise((resolve) => t.emulator.write('', resolve));
}

test.each([
  ['a short', 2],
  ['a long', 60],
])('resizing under %s transcript loses and repeats nothing', async (_name, length) => {
  const { t } = await answered([numbered(length, (n) => `line ${n}`).join('\n')], { cols: 100, env });
  const before = transcript(t);
  for (const [cols, rows] of [[60], [24], [120], [80, 10], [70, 40]]) {
    await resize(t, cols, rows);
    expect(fromPrompt(t).replace(/\n.*$/, '')).toBe(`${before}\n\n${rule(cols)}\n› Ask for anything\n${rule(cols)}`);
  }
});

test('narrowing the window past the caret leaves one draft, and the line above it', async () => {
  const { t } = await answered(['The answer.'], { cols: 100, env });
  t.type(`${'word '.repeat(16)}end`);
  await t.sees('word end');
  await resize(t, 30);

  expect(fromPrompt(t)).toMatchInlineSnapshot(`
    "› go

    The answer.

    took Ns

    ──────────────────────────────
    › word word word word word
      word word word word word
      word word word word word
      word end
    ──────────────────────────────
    bypass · sonnet-5-5"
  `);
});

test('a line that is being written is wrapped again for each new width, and printed once', async () => {
  const words = numbered(40, (n) => `w${n}`).join(' ');
  const { t } = await opened({ script: [unfinished({ text: `First.\n\n${words}` })], cols: 100, env });
  t.say('go');
  await t.sees('w40');
  for (const cols of [50, 90, 40]) await resize(t, cols);
  t.type(KEYS.escape);
  await t.sees('Interrupted');
  await idle(t);

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    First.

    w1 w2 w3 w4 w5 w6 w7 w8 w9 w10 w11 w12
    w13 w14 w15 w16 w17 w18 w19 w20 w21 w22
    w23 w24 w25 w26 w27 w28 w29 w30 w31 w32
    w33 w34 w35 w36 w37 w38 w39 w40

    ! Interrupted."
  `);
});
