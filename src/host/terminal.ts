import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Terminal, TerminalSize } from '../core/host.ts';
import { messageOf } from '../util/index.ts';
import type { Started } from './launch.ts';
import { ptyPath } from './native.ts';
import { processesUnder } from './process-tree.ts';
import relay from './terminal-relay.js' with { type: 'text' };

export interface TerminalStart {
  argv: readonly string[];
  cwd: string;
  /** The program's whole environment. */
  env: NodeJS.ProcessEnv;
  size: TerminalSize;
}

/** `child` is the relay, which ends as the program does. `pid` is the program's. */
export interface StartedInTerminal extends Started {
  pid: number;
  write(keys: Uint8Array | string): void;
  terminal: Terminal;
}

/** Starts a program as the leader of a new session, with a pseudo-terminal for its three streams. */
export async function startInTerminal(start: TerminalStart): Promise<StartedInTerminal> {
  if (process.platform === 'win32') throw new Error('Commands get no terminal on Windows.');
  const addon = ptyPath();
  // The relay is not confined, so it gets none of the program's variables.
  const child = spawn(process.execPath, ['-e', relay], { cwd: '/', env: {}, detached: true });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
  child.stdin.on('error', () => {});
  send({ addon, ...start });
  const answer = await new Promise<string>((resolve) => {
    child.stderr.once('data', (chunk: Buffer) => resolve(chunk.toString().trim()));
    child.once('error', (error) => resolve(messageOf(error))).once('close', () => resolve('its relay ended'));
  });
  const pid = Number(answer);
  if (!(pid > 0)) throw new Error(`Could not open a terminal: ${answer}.`);
  // Emulating a flood takes time, and must leave some for the keyboard.
  const output = (child.stdout as Socket)
    .pause()
    .on('data', () => setImmediate(() => output.resume()) && output.pause());
  setImmediate(() => output.resume());
  return {
    child,
    pid,
    streams: [output],
    write: (keys) => send({ keys: Buffer.from(keys).toString('base64') }),
    terminal: { resize: (size) => send({ size }), processes: () => processesUnder(pid) },
  };
}
