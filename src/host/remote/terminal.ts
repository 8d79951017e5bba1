import type { SpawnOptions } from '../../core/host.ts';
import { shellQuoted } from '../../util/index.ts';

const THROUGH_SCRIPT = `script --version 2>/dev/null | grep -q util-linux || {
  echo 'A terminal on this host needs the program "script", from util-linux.'; exit 127
}
exec script -qefc "$1" /dev/null`;

/** The far side has only pipes, so `script` makes the terminal there. Its size is fixed. */
export function withTerminal({ terminal, ...options }: SpawnOptions): SpawnOptions {
  if (!terminal) return options;
  const line = `stty cols ${terminal.columns} rows ${terminal.rows}; exec ${options.argv.map(shellQuoted).join(' ')}`;
  return { ...options, argv: ['/bin/sh', '-c', THROUGH_SCRIPT, 'sh', line], keepsInput: true };
}
