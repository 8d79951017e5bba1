// What the tests of input share.
import { chmodSync } from 'node:fs';
import photon from '@silvia-odwyer/photon-node';
import { expect } from 'vitest';
import { project, until } from '../../../support/project.ts';
import { readyTerminal } from '../../../support/terminal.ts';

export const PNG = new photon.PhotonImage(new Uint8Array(8 * 4 * 4).fill(200), 8, 4).get_bytes();

/** A question that came up by itself says this once it will take an answer. */
export const ARMED = 'Waiting for your answer';

/** A reply that starts and never ends. */
export const HANG = { text: 'never', breakAfter: 1, by: 'hang' };

/** A reply that waits until it is released. */
export function held(step) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = () => resolve(step);
  });
  return Object.assign(() => released, { release });
}

/** `programs` are shell scripts to put on the PATH, by name. */
export async function open({ args = [], cols, rows, env = {}, programs = {}, ...rest } = {}) {
  const p = await project(rest);
  for (const [name, body] of Object.entries(programs)) {
    p.write(`~/bin/${name}`, `#!/bin/sh\n${body}\n`);
    chmodSync(p.path(`~/bin/${name}`), 0o755);
  }
  const PATH = `${p.path('~/bin')}:${p.cleanEnv.PATH}`;
  return { p, t: await ready(p, args, { cols, rows, env: { PATH, ...env } }) };
}

export async function ready(p, args = [], options = {}) {
  const t = await readyTerminal(p, args, options);
  const polled = (read) => expect.poll(read, { timeout: 20_000, interval: 10 });
  const draft = () => {
    const [, text = ''] = [...t.screen().matchAll(/^─.*\n› ?((?:.*\n)+?)─/gm)].at(-1) ?? [];
    return text.replace(/^ {2}|\n$|^(?:Ask for anything|Type to steer|Type what comes next)/gm, '');
  };
  const cursor = () => {
    const { cursorX, cursorY, baseY } = t.emulator.buffer.active;
    return t.emulator.buffer.active.getLine(baseY + cursorY).translateToString(false, 0, cursorX);
  };
  return Object.assign(t, {
    drafts: (text) => polled(draft).toBe(text),
    /** Waits until this is what stands to the left of the terminal's own cursor. */
    hasCursorAfter: (text) => polled(cursor).toBe(text),
    /** Waits for a text, and then for all work to be over. */
    async settles(text) {
      await t.sees(text);
      await t.sees('Ask for anything');
    },
    /** The screen from the last `text` on, less the footer, with short rules. */
    from(text) {
      const screen = t.screen();
      return screen.slice(screen.lastIndexOf(text)).replace(/\n.*$/, '').replace(/─{4,}/g, '────');
    },
  });
}

/** The request with that number, from 1, once it has come. */
export async function request(p, number = 1) {
  await until(() => p.model.requests.length >= number);
  return p.model.requests[number - 1];
}

/** What the user wrote in a request's last message, without the notes that go with it. */
export function wordsOf({ body }) {
  const { content } = body.messages.at(-1);
  const blocks = typeof content === 'string' ? [{ text: content }] : content;
  return blocks.flatMap(({ text }) => (text === undefined || text.startsWith('<') ? [] : text));
}

export const sent = async (p, number = 1) => wordsOf(await request(p, number));
export const imagesOf = ({ turns }) => turns.flatMap(({ images = [] }) => images);
