import { homedir } from 'node:os';
import { parseArgs } from 'node:util';
import { absolutePath, oneLine, UsageError } from '../../util/index.ts';
import { WEB_FLAGS } from './usage.ts';

export interface WebFlags {
  port?: number;
  listen?: string;
  socket?: string;
  opens: boolean;
}

/** The limit on macOS, which is the lowest. */
const MAX_SOCKET_BYTES = 103;

const OPTIONS = {
  port: { type: 'string' },
  listen: { type: 'string' },
  socket: { type: 'string' },
  'no-open': { type: 'boolean' },
} as const;

export function parseWebFlags(args: string[]): WebFlags {
  const { port, listen, socket, 'no-open': staysShut } = valuesIn(args);
  if (port !== undefined && (!/^\d{1,5}$/.test(port) || Number(port) > 65_535))
    throw new UsageError(`--port must be a number up to 65535, not "${oneLine(port, 60)}".`);
  // To Node, an empty address means all of them.
  if (listen?.trim() === '') throw new UsageError('--listen needs an address.');
  if (socket !== undefined && (port ?? listen) !== undefined)
    throw new UsageError('--socket goes with neither --port nor --listen.');
  return {
    port: port === undefined ? undefined : Number(port),
    listen,
    socket: socket === undefined ? undefined : socketPath(socket),
    opens: !staysShut && !socket,
  };
}

function socketPath(given: string): string {
  const path = absolutePath(given, process.cwd(), homedir());
  // A longer one would be cut short without a word.
  if (Buffer.byteLength(path) > MAX_SOCKET_BYTES)
    throw new UsageError(`The whole path of a socket can have at most ${MAX_SOCKET_BYTES} bytes.`);
  return path;
}

function valuesIn(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS }).values;
  } catch {
    throw new UsageError(`web takes ${WEB_FLAGS}, not "${oneLine(args.join(' '), 60)}".`);
  }
}
