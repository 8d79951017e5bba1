import { readSmallText } from '../../../plugin/files.ts';
import type { Host } from '../../../plugin/index.ts';
import { hostPath, isWithin } from '../../../util/index.ts';

const MAX_LINK_BYTES = 8192;

/**
 * Which of `above`, the folders from the root down to the project, belong to a checkout that holds the project's own
 * work tree. Their files are the same files on another branch.
 */
export async function outerCheckoutIn(above: readonly string[], host: Host): Promise<string[]> {
  const repositories = await Promise.all(above.map((folder) => repositoryAt(folder, host).catch(() => undefined)));
  for (const [outer, repository] of repositories.entries()) {
    const inner = repositories.lastIndexOf(repository);
    if (!repository || inner === outer) continue;
    // Work trees are also kept beside a bare repository, and that folder's files are meant for them all.
    const isBare = isWithin(above[outer] ?? '', repository) && !(await host.stat(`${repository}/index`));
    if (!isBare) return above.slice(outer, inner);
  }
  return [];
}

/** The git folder that all work trees of a repository share, if `folder` is the top of one. */
async function repositoryAt(folder: string, host: Host): Promise<string | undefined> {
  const path = hostPath.resolve(folder, '.git');
  if ((await host.stat(path))?.kind === 'folder') return path;
  const [, target] = /^gitdir: (.+)/.exec((await readSmallText(path, host, MAX_LINK_BYTES)) ?? '') ?? [];
  return target && hostPath.resolve(folder, target.replace(/\/worktrees\/[^/]+$/, ''));
}
