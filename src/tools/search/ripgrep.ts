import { dirname, join, resolve } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Context } from '../../core/extension.ts';
import type { Host } from '../../core/host.ts';
import { headOf, oneLine } from '../../core/text.ts';

const TIMEOUT_MS = 60_000;
const MAX_LINE_CHARS = 8192;

/** Dot files are searched, version control's own folders are not. */
const COMMON = ['--no-config', '--hidden', '--no-messages', '--color=never'];
const NOT_VERSION_CONTROL = '--glob=!{.git,.hg,.svn,.jj}';

export interface Search {
  args: string[];
  /** Relative to `cwd`. */
  target: string;
  cwd: string;
  signal: AbortSignal;
  /** Answers whether it wants more. */
  onLine(line: string): boolean;
}

/** Streams ripgrep's lines, so that no amount of output is ever held. Resolves to whether it ran out of time. */
export async function ripgrep(
  { args, target, cwd, signal, onLine }: Search,
  { workspace }: Context,
): Promise<{ timedOut: boolean }> {
  if (args.some((arg) => arg.includes('\0')))
    throw new Error('A search cannot hold a NUL character. Write it as \\x00.');
  // Ignore files count without a repository too. In one, this flag would bring in those that lie above it.
  const ignoring = (await isInRepository(resolve(cwd, target), workspace)) ? [] : ['--no-require-git'];
  const enough = new AbortController();
  const decoder = new StringDecoder();
  let partial = '';
  let complaint = '';
  const child = await workspace.spawn({
    argv: [(await workspace.ripgrep()) ?? 'rg', ...COMMON, ...ignoring, ...args, NOT_VERSION_CONTROL, '--', target],
    cwd,
    isReadOnly: true,
    timeoutMs: TIMEOUT_MS,
    signal: AbortSignal.any([signal, enough.signal]),
    onOutput(chunk, stream) {
      if (stream === 'stderr') {
        complaint = headOf(complaint + Buffer.from(chunk).toString(), 2000);
        return;
      }
      const lines = (partial + decoder.write(chunk)).split('\n');
      partial = headOf(lines.pop() ?? '', MAX_LINE_CHARS);
      for (const line of lines)
        if (!enough.signal.aborted && !onLine(line.replace(target === '.' ? /^\.\/|\r$/g : /\r$/, ''))) enough.abort();
    },
  });
  const { code, stoppedBy } = await child.exited;
  signal.throwIfAborted();
  if (stoppedBy === 'lost') throw new Error('The connection was lost during the search. Search again.');
  if (code === 2 && complaint) throw new Error(oneLine(complaint.replace(/^rg: /, ''), 500));
  return { timedOut: stoppedBy === 'timeout' };
}

async function isInRepository(path: string, workspace: Host): Promise<boolean> {
  const here = workspace.stat(join(path, '.git')).catch(() => undefined);
  return (await Promise.all([here, dirname(path) !== path && isInRepository(dirname(path), workspace)])).some(Boolean);
}

export const TIMED_OUT = `[The search was stopped after ${TIMEOUT_MS / 1000}s, so this may not be all. Narrow the path.]`;
