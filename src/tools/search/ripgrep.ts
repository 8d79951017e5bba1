import { resolve } from 'node:path';
import type { Context } from '../../core/context.ts';
import { isInRepository } from '../../host/repository.ts';
import { oneLine } from '../../util/index.ts';
import { type Search, streamLines, TIMEOUT_MS } from './lines.ts';

/** Dot files are searched, version control's own folders are not. */
const COMMON = ['--no-config', '--hidden', '--no-messages', '--color=never'];
const NOT_VERSION_CONTROL = '--glob=!{.git,.hg,.svn,.jj}';

/** Streams ripgrep's lines, or the like of them on a machine that lacks it. Resolves to whether it ran out of time. */
export async function ripgrep(search: Search, { workspace }: Context): Promise<{ timedOut: boolean }> {
  const { args, target, files = [target], cwd, signal, timeoutMs } = search;
  if (args.some((arg) => arg.includes('\0')))
    throw new Error('A search cannot hold a NUL character. Write it as \\x00.');
  const onLine = (line: string): boolean => search.onLine(line.replace(target === '.' ? /^\.\/|\r$/g : /\r$/, ''));
  const program = await workspace.ripgrep();
  if (!program) return (await import('./fallback/index.ts')).searchWithUtilities({ ...search, onLine }, workspace);

  // Ignore files count without a repository too. In one, this flag would bring in those that lie above it.
  const ignoring = (await isInRepository(resolve(cwd, target), workspace)) ? [] : ['--no-require-git'];
  const argv = [program, ...COMMON, ...ignoring, ...args, NOT_VERSION_CONTROL, '--', ...files];
  const { code, complaint, timedOut } = await streamLines({ argv, cwd, signal, onLine, timeoutMs }, workspace);
  if (code === 2 && complaint) throw new Error(oneLine(complaint.replace(/^rg: /, ''), 500));
  return { timedOut };
}

export const TIMED_OUT = `[The search was stopped after ${TIMEOUT_MS / 1000}s, so this may not be all. Narrow the path.]`;
