import { hostPath, isWithin } from '../../util/index.ts';
import type { Policy } from '../policy.ts';
import { quietGitEnvironment, runGit } from './quiet.ts';

export interface Repository {
  top: string;
  /** Of this work tree. In a linked one it lies inside `common`. */
  gitFolder: string;
  common: string;
  hooks: string;
  /** From every file, by the key in lower case. */
  config: ReadonlyMap<string, string>;
  /** Runs git at the top, with nothing that the repository names. Gives `undefined` when it fails. */
  git(args: readonly string[]): Promise<string | undefined>;
}

/** The repository that git would use from `folder`. */
async function repositoryAt(folder: string, { workspace }: Policy): Promise<Repository | undefined> {
  const [places, listing] = await Promise.all([
    runGit(
      ['rev-parse', '--show-toplevel', '--git-dir', '--git-common-dir', '--git-path', 'hooks'],
      folder,
      undefined,
      workspace,
    ),
    runGit(['config', '--list', '-z'], folder, undefined, workspace),
  ]);
  const paths = places?.split('\n').slice(0, -1) ?? [];
  if (paths.length !== 4 || listing === undefined) return undefined;
  const [top = '', gitFolder = '', common = '', hooks = ''] = await Promise.all(
    paths.map((path) => workspace.realPath(hostPath.resolve(folder, path))),
  );
  const entries = listing.split('\0').map((entry) => entry.split(/\n(.*)/s));
  let env: Promise<Record<string, string>> | undefined;
  return {
    top,
    gitFolder,
    common,
    hooks,
    config: new Map(entries.map(([key = '', value = '']) => [key.toLowerCase(), value])),
    async git(args) {
      env ??= quietGitEnvironment([top], workspace, { ignoresSubmodules: true });
      return runGit(args, top, await env, workspace);
    },
  };
}

/** The repository that git would use from `folder`, if it is the project's to change. A `.git` file in a subfolder could point at any other of the user's. */
export async function projectRepositoryAt(folder: string, policy: Policy): Promise<Repository | undefined> {
  const project = policy.folders.find((top) => isWithin(top, folder));
  const found = project === undefined ? undefined : await repositoryAt(folder, policy);
  if (!project || !found) return undefined;
  const isUnder = (top: string): boolean => isWithin(top, found.common) && isWithin(found.common, found.gitFolder);
  if (isWithin(found.top, project) || isUnder(project)) return found;
  const outer = await repositoryAt(project, policy);
  return outer && isUnder(outer.common) ? found : undefined;
}
