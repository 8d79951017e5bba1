// The built binary in a real pseudo-terminal. No emulator reads its output, so none adds its own time to a figure.
import { setTimeout as sleep } from 'node:timers/promises';
import pty from '@lydell/node-pty';
import { MAIN, usageOf } from '../support.mjs';

const FRAME_END = '\x1b[?2026l';
const ALTERNATE_SCREEN = '\x1b[?1049h';
const WAIT_MS = 60_000;
const KEYS_PER_DRAFT = 50;
/** What a terminal answers when it is asked for its background and its attributes. */
const ANSWERS = { '\x1b]11;?': '\x1b]11;rgb:0000/0000/0000\x07', '\x1b[c': '\x1b[?62c' };

export const PROMPT = 'Ask for anything';

/** For a project's `files`. */
export const SCREENS = {
  inline: {},
  'full screen': { '~/.harness-code/config.json': { terminal: { fullscreen: true } } },
};

/** Gives `work` the running terminal UI, and ends it afterwards. */
export async function withTerminal({ cwd, env, files }, args, work) {
  const startedAt = performance.now();
  const options = { cwd, env: { ...env, TERM: 'xterm-256color' }, cols: 100, rows: 40 };
  const child = pty.spawn(process.execPath, [MAIN, ...args], options);
  const exited = new Promise((resolve) => child.onExit(resolve));
  const watchers = new Set();
  let [unfinished, lastFrame, bytes, frames] = ['', '', 0, 0];
  let isFullscreen = false;

  child.onData((data) => {
    const now = performance.now();
    bytes += Buffer.byteLength(data);
    for (const query of data.match(/\x1b\]11;\?|\x1b\[c/g) ?? []) child.write(ANSWERS[query]);
    isFullscreen ||= data.includes(ALTERNATE_SCREEN);
    const whole = (unfinished + data).split(FRAME_END);
    unfinished = whole.pop();
    for (const frame of whole) {
      [lastFrame, frames] = [frame, frames + 1];
      for (const watcher of watchers) watcher(frame, now);
    }
  });

  /** The time at which the next frame that holds `text` has arrived whole. */
  const sees = (text) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`Never saw "${text}". The last output: ${JSON.stringify(lastFrame + unfinished)}`)),
        WAIT_MS,
      );
      watchers.add(function watcher(frame, now) {
        if (!frame.includes(text)) return;
        watchers.delete(watcher);
        clearTimeout(timer);
        resolve(now);
      });
    });
  /** The time at which `keys` have brought `text` to the screen. */
  const press = (keys, text) => {
    child.write(keys);
    return sees(text);
  };

  let drafts = 0;
  /** The time from each of `count` keys to its echo. Leaves the draft empty. */
  async function typeKeys(count) {
    const delays = [];
    let draft = '';
    for (let key = 0; key < count; key += 1) {
      if (key % KEYS_PER_DRAFT === 0) {
        // Each draft starts differently, so no earlier frame can pass for an echo.
        draft = `draft${++drafts}:`;
        await press(`\x15${draft}`, draft);
      }
      // Uneven gaps, so that keys fall on every phase of the screen's beat.
      await sleep(5 + ((key * 7) % 23));
      const letter = String.fromCharCode(97 + (key % 26));
      draft += letter;
      const pressedAt = performance.now();
      delays.push((await press(letter, draft)) - pressedAt);
    }
    child.write('\x15');
    return delays;
  }

  /** What the program wrote and used while `during` ran. */
  async function costOf(during) {
    const counters = () => ({ bytes, frames, ...usageOf(child.pid) });
    const before = counters();
    await during();
    return Object.fromEntries(Object.entries(counters()).map(([name, value]) => [name, value - before[name]]));
  }

  try {
    const result = await work({ startedAt, sees, press, typeKeys, costOf });
    if (isFullscreen !== (files === SCREENS['full screen'])) throw new Error('The wrong screen was measured.');
    return result;
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
}
