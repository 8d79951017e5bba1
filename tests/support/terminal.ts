// The terminal UI of the built binary, in a real pseudo-terminal.
import { expect, onTestFinished } from 'vitest';
import { MAIN } from './project.ts';
import { openPty } from './pty.mjs';

export const KEYS = {
  enter: '\r',
  altEnter: '\x1b\r',
  escape: '\x1b',
  tab: '\t',
  shiftTab: '\x1b[Z',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  ctrl: (letter) => String.fromCharCode(letter.charCodeAt(0) - 96),
};

/** Opens harness in a `project`. `command` runs another program there instead, such as a shell. */
export function terminal(p, args = [], { cols, rows, env = {}, unconfigured = false, command } = {}) {
  const t = openPty(command ?? [process.execPath, MAIN, ...args], {
    cwd: p.cwd,
    cols,
    rows,
    env: { ...p.cleanEnv, ...(!unconfigured && p.modelEnv), ...env },
  });
  onTestFinished(async () => {
    // A hang-up first, so that it ends the commands that it started.
    t.child.kill('SIGHUP');
    const lastResort = setTimeout(() => t.child.kill('SIGKILL'), 2000);
    await t.exited;
    clearTimeout(lastResort);
  });
  const polled = (read) => expect.poll(read, { timeout: 20_000, interval: 10 });
  return Object.assign(t, {
    /** Waits until the screen shows a text or a pattern, or no longer does. */
    sees: (wanted) => polled(t.screen).toMatch(wanted),
    loses: (unwanted) => polled(t.screen).not.toMatch(unwanted),
    say: (text) => t.type(`${text}\r`),
  });
}

/** The same, once it takes input. */
export async function readyTerminal(p, args, options) {
  const t = terminal(p, args, options);
  await t.sees(/^› .*\n─/m);
  return t;
}
