// These programs are started here rather than by the session, since a clipboard's owner must outlive it.
import { execFile, spawn } from 'node:child_process';

const TIMEOUT_MS = 5000;
const MAX_IMAGE_BYTES = 64 * 1024 * 1024;

type Program = [name: string, ...args: string[]];

function programs(): { copy: Program[]; image: Program[] } {
  const { WAYLAND_DISPLAY, DISPLAY, TMUX } = process.env;
  const when = (condition: unknown, ...list: Program[]): Program[] => (condition ? list : []);
  const isMac = process.platform === 'darwin';
  return {
    copy: [
      ...when(isMac, ['pbcopy']),
      ...when(WAYLAND_DISPLAY, ['wl-copy']),
      ...when(DISPLAY, ['xclip', '-selection', 'clipboard'], ['xsel', '--clipboard', '--input']),
      ...when(TMUX, ['tmux', 'load-buffer', '-w', '-']),
    ],
    image: [
      ...when(isMac, ['osascript', '-e', 'the clipboard as «class PNGf»']),
      ...when(WAYLAND_DISPLAY, ['wl-paste', '--type', 'image/png']),
      ...when(DISPLAY, ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out']),
    ],
  };
}

/** Asks both the terminal, which works over SSH, and the system, which works where the terminal won't. */
export async function copyToClipboard(text: string, terminal: { write(data: string): void }): Promise<void> {
  terminal.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  for (const [name, ...args] of programs().copy) {
    const child = spawn(name, args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true, timeout: TIMEOUT_MS });
    child.stdin.on('error', () => {}).end(text);
    if ((await new Promise((resolve) => child.on('error', resolve).on('exit', resolve))) === 0) return;
  }
}

export async function clipboardImage(): Promise<Uint8Array | undefined> {
  for (const [name, ...args] of programs().image) {
    const output = await new Promise<Buffer | undefined>((resolve) => {
      execFile(name, args, { encoding: 'buffer', maxBuffer: MAX_IMAGE_BYTES, timeout: TIMEOUT_MS }, (error, stdout) =>
        resolve(error ? undefined : stdout),
      );
    });
    // AppleScript answers in hexadecimal.
    const bytes = name === 'osascript' ? Buffer.from(/PNGf(\w+)/.exec(String(output))?.[1] ?? '', 'hex') : output;
    if (bytes?.length) return bytes;
  }
  return undefined;
}
