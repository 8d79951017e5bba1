// Git in a repository also runs in each one that its index lists, such as a submodule, and heeds that one's config. So no
// confined command may come to own the `.git` of one.

import type { Host } from '../../core/host.ts';
import { hostPath, isWithin } from '../../util/index.ts';
import { listWithGit } from './quiet.ts';

/** The lines that `git init`, `git remote add` and the like write. None of them names a program. */
const PLAIN_CONFIG =
  /^\s*(?:\[(?:core|user|extensions|(?:remote|branch) "[\w./-]+")\]|(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|name|email|url|fetch|remote|merge) = .*)?$/;

/** The `.git` of each repository that the index lists under `folder`, whether or not it is there. */
export async function nestedUnder(folder: string, host: Host): Promise<string[]> {
  const listing = await listWithGit(['ls-files', '--stage', '-z'], folder, host);
  const entries = listing?.matchAll(/(?<=^|\0)160000 [^\t]+\t([^\0]+)/g) ?? [];
  return Array.from(entries, ([, name = '']) => hostPath.resolve(folder, name, '.git'));
}

/** `nestedUnder`, which lists an index again only once it has changed. */
export function rememberingNested(host: Host): (folder: string, top: string) => Promise<string[]> {
  const known = new Map<string, { stamp: string; nested: Promise<string[]> }>();
  const indexes = new Map<string, Promise<string>>();
  return async (folder, top) => {
    const index =
      indexes.get(top) ?? pointerAt(`${top}/.git`, host).then((target = `${top}/.git`) => `${target}/index`);
    indexes.set(top, index);
    const [status] = await host.inspect([await index]);
    if (!status) return [];
    const stamp = `${status.inode} ${status.changedAt} ${status.size}`;
    if (known.get(folder)?.stamp !== stamp) known.set(folder, { stamp, nested: nestedUnder(folder, host) });
    return known.get(folder)?.nested ?? [];
  };
}

/** Where a `.git` file leads. */
async function pointerAt(path: string, host: Host): Promise<string | undefined> {
  if ((await host.stat(path))?.kind !== 'file') return undefined;
  const target = /^gitdir: (.+)\n?$/.exec(Buffer.from(await host.readFile(path)).toString())?.[1];
  return target && host.realPath(hostPath.resolve(hostPath.dirname(path), target));
}

/**
 * Whether there is more at `path` than a plain `git init` makes, so that using git there could run a program. A file that
 * leads into one of the `trusted` folders does not count.
 */
export async function couldRunCode(path: string, host: Host, trusted: readonly string[] = []): Promise<boolean> {
  const [own, config] = await host.inspect([path, `${path}/config`]);
  if (own?.kind === 'file') {
    const target = await pointerAt(path, host);
    return !target || !trusted.some((folder) => isWithin(folder, target));
  }
  if (own?.kind !== 'folder') return own !== undefined;
  if (config && config.kind !== 'file') return true;
  const namesIn = async (folder: string): Promise<string[]> =>
    (await host.list(folder).catch(() => [])).map(({ name }) => name);
  const lines = (config ? Buffer.from(await host.readFile(`${path}/config`)).toString() : '').split('\n');
  return (
    !lines.every((line) => PLAIN_CONFIG.test(line)) ||
    (await namesIn(path)).some((name) => ['commondir', 'config.worktree', 'modules'].includes(name)) ||
    (await namesIn(`${path}/hooks`)).some((name) => !name.endsWith('.sample'))
  );
}
