// A program in a real pseudo-terminal, seen through a real terminal emulator.
import { readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import pty from '@lydell/node-pty';
import unicode11 from '@xterm/addon-unicode11';
import headless from '@xterm/headless';

export function createEmulator(cols, rows) {
  const emulator = new headless.Terminal({ cols, rows, scrollback: 100_000, allowProposedApi: true });
  emulator.loadAddon(new unicode11.Unicode11Addon());
  emulator.unicode.activeVersion = '11';
  return emulator;
}

/**
 * Node takes a hang-up for the end of the output while the kernel still holds some, and node-pty closes the terminal
 * 200 ms after the exit, read or not. So what is left is read just before it closes.
 */
function onAllOutput(child, listener) {
  const decoder = new StringDecoder();
  const socket = child._socket;
  const destroy = socket._destroy;
  child.setEncoding('latin1');
  child.onData((data) => listener(decoder.write(Buffer.from(data, 'latin1'))));
  socket._destroy = (...args) => {
    const bytes = Buffer.alloc(4096);
    try {
      for (let size = readSync(child.fd, bytes); size > 0; size = readSync(child.fd, bytes))
        listener(decoder.write(bytes.subarray(0, size)));
    } catch (error) {
      if (error.code !== 'EIO' && error.code !== 'EAGAIN') throw error;
    }
    destroy.apply(socket, args);
  };
}

export function openPty([program, ...args], { cwd, env, cols = 80, rows = 24 }) {
  const emulator = createEmulator(cols, rows);
  const startedAt = performance.now();
  const child = pty.spawn(program, args, { cwd, env: { TERM: 'xterm-256color', ...env }, cols, rows });
  const terminal = { emulator, child, startedAt, raw: '', title: '' };
  onAllOutput(child, (data) => {
    terminal.raw += data;
    emulator.write(data);
  });
  emulator.onData((reply) => child.write(reply));
  emulator.onTitleChange((title) => {
    terminal.title = title;
  });

  /** Rows that the terminal itself wrapped are joined again, as they are when copied. */
  const textFrom = (start, joinsWrapped) => {
    const buffer = emulator.buffer.active;
    let text = '';
    for (let row = start; row < buffer.length; row += 1) {
      const isWrapped = joinsWrapped && buffer.getLine(row + 1)?.isWrapped;
      const line = buffer.getLine(row).translateToString(!isWrapped);
      text += isWrapped ? line : `${line.trimEnd()}\n`;
    }
    return text.trimEnd();
  };

  return Object.assign(terminal, {
    /** Resolves once the emulator has taken the last of the output. */
    exited: new Promise((resolve) => child.onExit((exit) => emulator.write('', () => resolve(exit)))),
    type: (keys) => child.write(keys),
    paste: (text) => child.write(`\x1b[200~${text}\x1b[201~`),
    screen: () => textFrom(emulator.buffer.active.baseY, false),
    /** The scrollback and the screen. */
    all: () => textFrom(0, true),
    resize(newCols, newRows = emulator.rows) {
      emulator.resize(newCols, newRows);
      child.resize(newCols, newRows);
    },
  });
}
