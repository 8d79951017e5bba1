import { parseArgs } from 'node:util';
import { oneLine, UsageError } from '../../util/index.ts';
import { WEB_FLAGS } from './command.ts';

export interface WebFlags {
  port?: number;
  listen?: string;
  opens: boolean;
}

const OPTIONS = { port: { type: 'string' }, listen: { type: 'string' }, 'no-open': { type: 'boolean' } } as const;

export function parseWebFlags(args: string[]): WebFlags {
  const { port, listen, 'no-open': staysShut } = valuesIn(args);
  if (port !== undefined && (!/^\d{1,5}$/.test(port) || Number(port) > 65_535))
    throw new UsageError(`--port must be a number up to 65535, not "${oneLine(port, 60)}".`);
  // To Node, an empty address means all of them.
  if (listen?.trim() === '') throw new UsageError('--listen needs an address.');
  return { port: port === undefined ? undefined : Number(port), listen, opens: !staysShut };
}

function valuesIn(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS }).values;
  } catch {
    throw new UsageError(`web takes ${WEB_FLAGS}, not "${oneLine(args.join(' '), 60)}".`);
  }
}
