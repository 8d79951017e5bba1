import { oneLine, sanitize } from '../util/index.ts';
import type { Flags } from './flags.ts';

/** One plain line on standard error. */
export function complain(text: string): void {
  process.stderr.write(`harness: ${oneLine(sanitize(text), 2000)}\n`);
}

export function traceIfDebugging(error: unknown, flags: Flags): void {
  if (flags.debug && error instanceof Error) process.stderr.write(`${sanitize(error.stack ?? '')}\n`);
}
