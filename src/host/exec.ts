import type { Exit, Host, SpawnOptions } from '../core/host.ts';
import { OutcomeUnknown } from '../util/index.ts';

const MAX_BYTES = 128 * 1024 * 1024;

export interface ExecOptions extends Omit<SpawnOptions, 'argv' | 'input' | 'keepsInput' | 'terminal' | 'onOutput'> {
  /** Written to standard input, which is then closed. */
  input?: string | Uint8Array;
  /** How much of each stream is kept, from its start. */
  maxBytes?: number;
}

export interface ExecResult extends Exit {
  stdout: string;
  stderr: string;
  /** Standard output passed `maxBytes`, and its end is missing. */
  isTruncated: boolean;
}

/**
 * Runs a program to its end and collects its output. Rejects when it can't be started, but not for its status.
 * A read-only program is run again if the connection is lost, since no answer must not pass for an empty one.
 */
export async function exec(
  host: Pick<Host, 'spawn'>,
  argv: readonly string[],
  options: ExecOptions,
): Promise<ExecResult> {
  const first = await runOnce(host, argv, options);
  if (first.stoppedBy !== 'lost' || !options.isReadOnly) return first;
  const second = await runOnce(host, argv, options);
  if (second.stoppedBy === 'lost') throw new OutcomeUnknown(`The connection was lost twice while ${argv[0]} ran.`);
  return second;
}

/** A program's standard output, or `undefined` when it can't be started, ends with another status, or prints too much. */
export async function outputOf(
  host: Host,
  argv: readonly string[],
  { statuses = [0], ...options }: ExecOptions & { statuses?: readonly number[] },
): Promise<string | undefined> {
  try {
    const { code, stdout, isTruncated } = await exec(host, argv, options);
    return statuses.includes(code ?? -1) && !isTruncated ? stdout : undefined;
  } catch (error) {
    if (error instanceof OutcomeUnknown && options.isReadOnly) throw error;
    return undefined;
  }
}

async function runOnce(
  host: Pick<Host, 'spawn'>,
  argv: readonly string[],
  { input, maxBytes = MAX_BYTES, ...options }: ExecOptions,
): Promise<ExecResult> {
  const chunks = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] };
  const sizes = { stdout: 0, stderr: 0 };
  const child = await host.spawn({
    ...options,
    ...(input instanceof Uint8Array ? { keepsInput: true } : { input }),
    argv,
    onOutput(chunk, stream) {
      if (sizes[stream] < maxBytes) chunks[stream].push(chunk);
      sizes[stream] += chunk.length;
    },
  });
  if (input instanceof Uint8Array) {
    child.write(input);
    child.endInput();
  }
  const exit = await child.exited;
  const [stdout, stderr] = [Buffer.concat(chunks.stdout).toString(), Buffer.concat(chunks.stderr).toString()];
  return { ...exit, stdout, stderr, isTruncated: sizes.stdout > maxBytes };
}
