// A rule such as `Bash(git push *)` lets git out of the sandbox. It does not let out code that the model may have written.
import { hostPath, isWithin } from '../../util/index.ts';
import type { SurveyedStep } from '../command/survey.ts';
import type { Policy } from '../policy.ts';
import { wordsOf } from '../shell/flags.ts';
import { PathResolver } from '../shell/operands.ts';
import type { GitCall } from '../shell/read-only-git.ts';
import { literal, plain } from '../shell/words.ts';
import { gitNeedOf } from './classify.ts';
import { projectRepositoryAt, type Repository } from './repository.ts';

const HOOKS_OF_REFS = ['reference-transaction', 'pre-auto-gc'];
const KEEPS_FILES = /^(?:push|fetch|remote|gc|notes|update-ref)$/;
/** As `git lfs install` writes it: a check that it is there, and the call. */
const LFS_HOOK = /^#!\/bin\/sh\ncommand -v git-lfs [^\n]*\ngit lfs [\w-]+ "\$@"\n$/;
const NETWORK_ADDRESS = /^(?!file:|\w+::)[^/]+:/;

/**
 * What could run beside git, were the step let out. It completes "with …". With `followsPrograms`, others in the
 * line may have made a repository by the time that it runs.
 */
export async function codeRunWithGit(
  step: SurveyedStep,
  call: GitCall,
  followsPrograms: boolean,
  policy: Policy,
): Promise<string | undefined> {
  const places = await new PathResolver(policy.workspace).places([literal(call.folder)], step.cwds, 'all');
  for (const { realPath: folder } of places) {
    const repository = await projectRepositoryAt(folder, policy);
    if (!/^(?:init|clone|config)$/.test(call.subcommand)) {
      const isKnown = repository ? isUsersOwn(repository, policy) : !isWritable(folder, policy);
      const isSettled = !followsPrograms || folder === repository?.top || policy.folders.includes(folder);
      if (!isKnown || !isSettled) return 'the hooks and settings of a repository inside the project';
      if (repository && (await hasHooks(call, repository, policy))) return "the repository's hooks";
    }
    if (gitNeedOf(call) === 'remote' && (await reachesIntoProject(call, folder, repository, policy)))
      return 'the hooks of a remote that the sandbox can write to';
  }
  return undefined;
}

const isWritable = (path: string, { folders, scratch, sandbox }: Policy): boolean =>
  [...folders, scratch, ...(sandbox.paths?.allowWrite ?? [])].some((folder) => isWithin(folder, path));

/** No confined command can have made it: it lies outside the project, or in the `.git` at the project's top. */
const isUsersOwn = ({ common }: Repository, policy: Policy): boolean =>
  !isWritable(common, policy) || policy.folders.some((folder) => isWithin(`${folder}/.git`, common));

/** Even the user's own hook runs the project's code, such as its tests. */
async function hasHooks({ subcommand }: GitCall, { hooks, common }: Repository, policy: Policy): Promise<boolean> {
  if (!isWithin(common, hooks) && isWritable(hooks, policy)) return true;
  const { workspace } = policy;
  const firing = [...HOOKS_OF_REFS, ...(subcommand === 'push' ? ['pre-push'] : [])];
  for (const { name } of await workspace.list(hooks).catch(() => [])) {
    if (KEEPS_FILES.test(subcommand) ? !firing.includes(name) : name.endsWith('.sample')) continue;
    const bytes = await workspace.readFile(`${hooks}/${name}`).catch(() => new Uint8Array());
    if (!LFS_HOOK.test(Buffer.from(bytes).toString())) return true;
  }
  return false;
}

/** Git runs a local remote's hooks as whoever pushes to it. */
async function reachesIntoProject(
  { rest, subcommand }: GitCall,
  folder: string,
  repository: Repository | undefined,
  policy: Policy,
): Promise<boolean> {
  const config = repository?.config ?? new Map<string, string>();
  const [first] = wordsOf(rest).filter(({ value = '' }) => !/^\d+$/.test(value));
  if (first && plain(first) === undefined) return true;
  const pathOf = (address: string): Promise<string> =>
    policy.workspace.realPath(
      hostPath.resolve(repository?.top ?? folder, address.replace(/^(?:--repo=)?(?:file:\/\/)?/, '')),
    );
  const isLocal = (word: string): boolean =>
    !NETWORK_ADDRESS.test(word) && !config.has(`remote.${word.toLowerCase()}.url`);

  const urls = [...config].flatMap(([key, url]) => (/^remote\..+\.(?:push)?url$/.test(key) ? url : []));
  const remotes = await Promise.all([plain(first) ?? [], urls].flat().filter(isLocal).map(pathOf));
  // A flag's value may have been taken for the remote, so any other word counts if it names a repository.
  const words = subcommand === 'clone' ? [] : rest.flatMap((arg) => plain(arg) ?? []).filter(isLocal);
  const others = await Promise.all(words.flatMap((word) => [word, `${word}.git`]).map(pathOf));
  const signs = await policy.workspace.inspect(others.flatMap((path) => [`${path}/HEAD`, `${path}/.git`]));
  return [...remotes, ...others.filter((_path, at) => signs[2 * at] ?? signs[2 * at + 1])].some((path) =>
    isWritable(path, policy),
  );
}
