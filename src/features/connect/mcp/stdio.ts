import { StringDecoder } from 'node:string_decoder';
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import type { ChildProcess, Host } from '../../../plugin/index.ts';
import { formatBytes, within } from '../../../util/index.ts';
import type { LocalConfig } from './entry.ts';
import { MAX_MESSAGE_BYTES } from './fetch.ts';

/** How long a server has to leave by itself once its input is closed. */
const GRACE_MS = 200;
const MAX_LOG_LINE = 4096;

/** Talks to a server that the supervisor has started, and will end. */
export class StdioTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  onerror: Transport['onerror'];
  /** Why the server is gone. */
  ending: string | undefined;
  readonly #config: LocalConfig;
  readonly #host: Host;
  readonly #log: (line: string) => void;
  #child: Promise<ChildProcess> | undefined;
  /** The latest line of standard error that looks like a cause, or failing that the latest. */
  #complaint = '';

  constructor(config: LocalConfig, host: Host, log: (line: string) => void) {
    this.#config = config;
    this.#host = host;
    this.#log = log;
  }

  async start(): Promise<void> {
    const { argv, cwd, env } = this.#config;
    const readers = {
      stdout: lineReader(MAX_MESSAGE_BYTES, (line, isWhole) => (isWhole ? this.#receive(line) : this.#overflow())),
      stderr: lineReader(MAX_LOG_LINE, (line) => {
        if (/error/i.test(line) || !/error/i.test(this.#complaint)) this.#complaint = line;
        this.#log(line);
      }),
    };
    this.#child = this.#host.spawn({
      argv,
      cwd,
      env,
      keepsInput: true,
      onOutput: (chunk, stream) => readers[stream](chunk),
    });
    const child = await this.#child;
    void child.exited.then(({ code, signal, stoppedBy }) => {
      readers.stderr(Buffer.from('\n'));
      if (stoppedBy === 'lost') this.ending ??= 'the connection to its machine was lost';
      this.ending ??= `it ${signal ? `was ended by ${signal}` : `exited with status ${code}`}${this.#complaint && ` (${this.#complaint})`}`;
      this.onclose?.();
      return child.stop();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.ending) throw new Error(this.ending);
    (await this.#child)?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const child = await this.#child?.catch(() => undefined);
    if (!child) return;
    child.endInput();
    await within(GRACE_MS, child.exited);
    await child.stop();
  }

  #receive(line: string): void {
    let message: JSONRPCMessage;
    try {
      message = deserializeMessage(line);
    } catch {
      // Servers print banners where they shouldn't.
      this.#log(line);
      return;
    }
    this.onmessage?.(message);
  }

  #overflow(): void {
    if (this.ending) return;
    this.ending = `it sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}`;
    void this.close();
  }
}

/** Hands over each line that is not blank, and in pieces one that is longer than `limit`. */
function lineReader(limit: number, onLine: (line: string, isWhole: boolean) => void): (chunk: Uint8Array) => void {
  const decoder = new StringDecoder();
  let held = '';
  return (chunk) => {
    const [first = '', ...later] = decoder.write(chunk).split('\n');
    const lines = [held + first, ...later];
    held = lines.pop() ?? '';
    for (const line of lines) if (line.trim()) onLine(line.trim(), true);
    if (held.length <= limit) return;
    onLine(held, false);
    held = '';
  };
}
