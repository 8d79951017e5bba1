// A program in a real pseudo-terminal, seen through a real terminal emulator.
import pty from '@lydell/node-pty';
import unicode11 from '@xterm/addon-unicode11';
import headless from '@xterm/headless';

export function createEmulator(cols, rows) {
  const emulator = new headless.Terminal({ cols, rows, scrollback: 100_000, allowProposedApi: true });
  emulator.loadAddon(new unicode11.Unicode11Addon());
  emulator.unicode.activeVersion = '11';
  return emulator;
}

export function openPty([program, ...args], { cwd, env, cols = 80, rows = 24 }) {
  const emulator = createEmulator(cols, rows);
  const child = pty.spawn(program, args, { cwd, env: { TERM: 'xterm-256color', ...env }, cols, rows });
  const terminal = { emulator, child, raw: '', title: '' };
  child.onData((data) => {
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
