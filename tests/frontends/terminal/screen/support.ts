// What the tests of the screen share.
import { expect } from 'vitest';
import { BYPASS, project, until } from '../../../support/project.ts';
import { KEYS, readyTerminal } from '../../../support/terminal.ts';

/** Hides times, and the room that a status takes with or without one. */
export const steady = (text) =>
  text
    .replace(/took \d.*/g, 'took Ns')
    .replace(/ +(done|failed|refused|interrupted|not run|running)(?: \d[\dms. ]*)?$/gm, '  [$1]')
    .replace(/^[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] (.*) \d+s ·/gm, '* $1 Ns ·')
    .replace(/--resume \w{8}/, '--resume ID');

/** All from the first message on. */
export const fromPrompt = (t) => steady(t.all().slice(t.all().search(/^› /m)));

/** The same without the editor and the footer. */
export const transcript = (t) => fromPrompt(t).replace(/\n+─{20,}\n› [\s\S]*$/, '');

export const count = (text, part) => text.split(part).length - 1;
export const numbered = (length, line) => Array.from({ length }, (_, at) => line(at + 1));

/** Waits for a whole frame that matches. Part of one may already do so, and would spoil a snapshot. */
export const shows = (t, pattern) => until(() => pattern.test(t.screen()) && !t.emulator.modes.synchronizedOutputMode);

/** Waits until nothing is running. */
export const idle = (t) => shows(t, /^› Ask for anything\n─+\n.+$/m);

/** Sends a message, and waits for the end of its turn. */
export async function turn(t, text = 'go') {
  const before = count(t.all(), /^took /m);
  t.say(text);
  await expect.poll(t.all, { timeout: 20_000, interval: 10 }).toSatisfy((all) => count(all, /^took /m) > before);
  await idle(t);
}

/** A project, and harness open in it with nothing to approve. */
export async function opened({ script, files, args = [BYPASS], ...options } = {}) {
  const p = await project({ script, files });
  return { p, t: await readyTerminal(p, args, options) };
}

/** The same after one turn. */
export async function answered(script, options = {}) {
  const { p, t } = await opened({ script, ...options });
  await turn(t);
  return { p, t };
}

export async function quit(t) {
  t.type(KEYS.ctrl('d'));
  expect((await t.exited).exitCode).toBe(0);
}

/** A reply that stays open after its text, or its reasoning, has come. */
export const unfinished = (step) => ({ ...step, pieceLength: 100_000, breakAfter: 3, by: 'hang' });

/** A command that waits until the project has a file named `go`. */
export const WAIT = 'until [ -e go ]; do sleep 0.02; done';

export const settings = (terminal) => ({ '~/.harness-code/config.json': { terminal } });

/** Where a text last appears in the buffer, and the cell of its first character. */
export function find({ emulator }, text) {
  const buffer = emulator.buffer.active;
  for (let row = buffer.length - 1; row >= 0; row -= 1) {
    const col = buffer.getLine(row).translateToString().indexOf(text);
    if (col !== -1) return { row, col, cell: buffer.getLine(row).getCell(col) };
  }
  throw new Error(`"${text}" is not on the screen`);
}

export const colourOf = (t, text) => find(t, text).cell.getFgColor();
