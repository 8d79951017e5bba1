import { readSmallText } from '../../../../plugin/files.ts';
import { type Context, type Host, qualified } from '../../../../plugin/index.ts';
import { foldersUp, hashOf, hostPath } from '../../../../util/index.ts';

export interface ProjectName {
  /** The top of its repository's main worktree, or else the folder itself. A far one's starts with its machine. */
  home: string;
  /** For a folder of the state's. */
  key: string;
}

/** What the project is known by in all its worktrees and subfolders. It starts no process. */
export const projectOf = (context: Context): Promise<ProjectName> => context.once(find);

async function find({ setup, workspace }: Context): Promise<ProjectName> {
  const user = await workspace.machine();
  // Dotfiles in a repository at home must not make one project of every folder under it.
  const folders = foldersUp(setup.cwd).filter(
    (folder) => folder === setup.cwd || (folder !== '/' && folder !== hostPath.resolve(user.home)),
  );
  const statuses = await workspace.inspect(folders.map((folder) => `${folder}/.git`));
  const at = statuses.findIndex(Boolean);
  const top = folders[at] ?? setup.cwd;
  const home = (statuses[at]?.kind === 'file' && (await mainOf(top, workspace).catch(() => undefined))) || top;
  const name = hostPath
    .basename(home)
    .replace(/[^A-Za-z0-9]+/g, '-')
    .slice(0, 40);
  const whole = qualified(setup, home);
  return { home: whole, key: `${name}-${hashOf(whole).slice(0, 12)}` };
}

async function mainOf(worktree: string, host: Host): Promise<string | undefined> {
  const pathIn = async (file: string): Promise<string> => {
    const named = (await readSmallText(file, host, 8192))?.replace(/^gitdir: /, '').trim();
    if (named === undefined) throw new Error(`${file} names no path.`);
    return host.realPath(hostPath.resolve(hostPath.dirname(file), named));
  };
  const own = await pathIn(`${worktree}/.git`);
  const common = await pathIn(`${own}/commondir`);
  // A folder can claim to be any project's worktree, so the repository must agree.
  if ((await pathIn(`${own}/gitdir`)) !== `${worktree}/.git` || hostPath.dirname(own) !== `${common}/worktrees`)
    return undefined;
  return hostPath.basename(common) === '.git' ? hostPath.dirname(common) : common;
}
