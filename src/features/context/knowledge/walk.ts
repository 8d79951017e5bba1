import { posix } from 'node:path';
import { ripgrep } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { listWithGit } from '../../../plugin/shell.ts';
import { formatOf } from './formats.ts';

const MAX_FILES = 200_000;

/** The documents under a folder. Ignore files count, unless they would rule out the very folder that was asked for. */
export async function documentsUnder(folder: string, context: Context): Promise<string[]> {
  const cwd = await context.workspace.realPath(folder);

  const isIgnored = Boolean(await listWithGit(['check-ignore', '--no-index', `${cwd}/`], cwd, context.workspace));
  const paths: string[] = [];
  const { timedOut } = await ripgrep(
    {
      args: ['--files', '--glob=!node_modules', ...(isIgnored ? ['--no-ignore'] : [])],
      target: '.',
      cwd,
      signal: context.signal,
      onLine: (name) => !formatOf(`/${name}`) || paths.push(posix.join(folder, name)) <= MAX_FILES,
    },
    context,
  );
  if (timedOut || paths.length > MAX_FILES) throw new Error('it has too many files; name some of its folders');
  return paths.sort();
}
