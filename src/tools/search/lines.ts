import { StringDecoder } from 'node:string_decoder';
import type { Host, SpawnOptions } from '../../core/host.ts';
import { headOf } from '../../util/index.ts';

export const TIMEOUT_MS = 60_000;
const MAX_LINE_CHARS = 8192;

export interface Search {
  /** Ripgrep's flags. `parseQuery` must know each one that is used. */
  args: string[];
  /** Relative to `cwd`. */
  target: string;
  /** The files under `target` to search, in place of all. Only with ripgrep itself. */
  files?: string[];
  cwd: string;
  signal: AbortSignal;
  timeoutMs?: number;
  /** Answers whether it wants more. */
  onLine(line: string): boolean;
}

type Program = Pick<SpawnOptions, 'argv' | 'env' | 'input' | 'timeoutMs'> & Pick<Search, 'cwd' | 'signal' | 'onLine'>;

/** Streams a search program's lines, so that no amount of output is ever held. */
export async function streamLines(
  { signal, onLine, ...program }: Program,
  host: Host,
  { separator = '\n', maxComplaint = 2000 } = {},
): Promise<{ code: number | null; complaint: string; timedOut: boolean }> {
  const enough = new AbortController();
  const [output, errors] = [new StringDecoder(), new StringDecoder()];
  let partial = '';
  let complaint = '';
  const child = await host.spawn({
    ...program,
    isReadOnly: true,
    timeoutMs: program.timeoutMs ?? TIMEOUT_MS,
    signal: AbortSignal.any([signal, enough.signal]),
    onOutput(chunk, stream) {
      if (stream === 'stderr') {
        complaint = headOf(complaint + errors.write(chunk), maxComplaint);
        return;
      }
      const lines = (partial + output.write(chunk)).split(separator);
      partial = headOf(lines.pop() ?? '', MAX_LINE_CHARS);
      for (const line of lines) if (!enough.signal.aborted && !onLine(line)) enough.abort();
    },
  });
  const { code, stoppedBy } = await child.exited;
  signal.throwIfAborted();
  if (stoppedBy === 'lost') throw new Error('The connection was lost during the search. Search again.');
  return { code: stoppedBy || enough.signal.aborted ? null : code, complaint, timedOut: stoppedBy === 'timeout' };
}
