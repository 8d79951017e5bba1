// Ripgrep lists no link, or with --follow goes wherever one leads. Here links are followed only within the project.
import { join, posix } from 'node:path';
import type { Context } from '../../core/context.ts';
import { isWithin } from '../../util/index.ts';
import type { Location } from '../files/locate.ts';
import { ripgrep } from './ripgrep.ts';

const MAX_LINKED_FILES = 20_000;

export interface Linked {
  /** Links to files, and the files in linked folders. */
  files: string[];
  /** Links to folders outside the project. */
  unfollowed: string[];
}

/** What is reached only through links, where `direct` is every other file. Paths start at `root`. */
export async function linkedUnder(
  root: Location,
  direct: ReadonlySet<string>,
  context: Context,
  signal: AbortSignal,
): Promise<Linked> {
  const { workspace, setup } = context;
  const reached: string[] = [];
  const onLine = (file: string): boolean => direct.has(file) || reached.push(file) < MAX_LINKED_FILES;
  // Without ripgrep, a link to a huge tree is refused, which must not cost the search its other files.
  await ripgrep({ args: ['--files', '--follow'], target: '.', cwd: root.realPath, signal, onLine }, context).catch(() =>
    signal.throwIfAborted(),
  );
  if (reached.length === 0) return { files: [], unfollowed: [] };

  const paths = [...new Set(reached.flatMap(waysTo))];
  const statuses = await workspace.inspect(paths.map((path) => join(root.realPath, path)));
  const links = paths.filter((_path, at) => statuses[at]?.kind === 'link');
  const targets = new Map(
    await Promise.all(links.map(async (link) => [link, await workspace.realPath(join(root.realPath, link))] as const)),
  );
  const folders = [root.realPath, ...(await Promise.all(setup.folders.map((folder) => workspace.realPath(folder))))];
  const leadsOut = (path: string): boolean => {
    const target = targets.get(path);
    return target !== undefined && !folders.some((folder) => isWithin(folder, target));
  };

  const isHidden = context.gate.hiddenUnder(root.realPath);
  const [files, unfollowed] = [[] as string[], new Set<string>()];
  for (const file of reached) {
    const ways = waysTo(file);
    const exit = ways.slice(0, -1).find(leadsOut);
    const link = ways.findLast((way) => targets.has(way)) ?? file;
    const target = targets.get(link) ?? root.realPath;
    if (exit) unfollowed.add(exit);
    else if (!isHidden(join(target, posix.relative(link, file)))) files.push(file);
  }
  return { files, unfollowed: [...unfollowed].sort() };
}

/** `a`, `a/b` and `a/b/c`, for the last. */
export const waysTo = (path: string): string[] =>
  path.split('/').map((_name, at, names) => names.slice(0, at + 1).join('/'));
