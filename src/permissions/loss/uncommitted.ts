import type { Host } from '../../core/host.ts';
import { isRebuilt } from '../../host/rebuilt.ts';
import { repositoryTop } from '../../host/repository.ts';
import { displayPath, hostPath, isWithin, listOf } from '../../util/index.ts';
import { quietGit } from '../git/quiet.ts';
import type { Policy } from '../policy.ts';
import type { Step } from '../shell/analyse.ts';
import { surelyHasFlag } from '../shell/flags.ts';
import { type Destruction, destructionOf } from '../shell/hazards.ts';
import { PathResolver } from '../shell/operands.ts';
import { literal, ONE, SET } from '../shell/words.ts';

const UNKNOWN = 'git could not say what uncommitted work it would destroy';

/**
 * Says what uncommitted work the steps would destroy, if any. With `isUndoable`, removing untracked files does not
 * count: the model tidies up its own all the time, and a checkpoint has them.
 */
export async function lossFrom(
  steps: readonly Step[],
  isUndoable: boolean,
  policy: Policy,
): Promise<string | undefined> {
  const lost = new Set<string>();
  for (const { args, cwds } of steps) {
    const destruction = destructionOf(args);
    // Choosing a side is how a conflict is settled.
    if (!destruction || (isUndoable && destruction.paths && surelyHasFlag(args.slice(1), '--ours --theirs'))) continue;
    if (destruction.to.includes('unlisted')) return 'it destroys work that git cannot bring back';
    const loss =
      destruction.folder === undefined
        ? await lostToRemoval(destruction, cwds, isUndoable, policy)
        : await lostToGit(destruction, cwds, policy);
    if (typeof loss === 'string') return loss;
    for (const file of loss) lost.add(file);
  }
  return lost.size === 0 ? undefined : `it would destroy uncommitted work in ${listOf([...lost])}`;
}

/** Names what is at or under these paths that neither git nor a build could bring back. */
export async function unrecoverableAmong(paths: readonly string[], { workspace, places }: Policy): Promise<string[]> {
  const byTop = new Map<string | undefined, string[]>();
  for (const path of paths) {
    const top = await repositoryTop(hostPath.dirname(path), workspace);
    byTop.set(top, [...(byTop.get(top) ?? []), path]);
  }
  const unsaved = await Promise.all(Array.from(byTop, ([top, inner]) => unsavedIn(top, inner, workspace)));
  return unsaved.flat().map((path) => displayPath(path, places.cwd));
}

async function unsavedIn(top: string | undefined, paths: string[], host: Host): Promise<string[]> {
  const flags = '--porcelain -z --no-renames --untracked-files=normal --ignored=matching'.split(' ');
  const status =
    top && (await (await quietGit(top, host))(['status', ...flags, '--', ...paths.map((path) => `:(literal)${path}`)]));
  const entries =
    top && status !== undefined
      ? status
          .split('\0')
          .filter((entry) => /^(?!.D|D )../.test(entry))
          .map((entry) => ({ path: hostPath.resolve(top, entry.slice(3)), mayBeRebuilt: entry.startsWith('!!') }))
      : paths.map((path) => ({ path, mayBeRebuilt: true }));
  const made = await Promise.all(entries.map(({ path, mayBeRebuilt }) => mayBeRebuilt && isRebuilt(path, host)));
  return entries.flatMap(({ path }, at) => (made[at] ? [] : path));
}

/** The files, or the reason why they can't be listed. */
async function lostToRemoval(
  { paths = [], to }: Destruction,
  cwds: string[],
  isUndoable: boolean,
  policy: Policy,
): Promise<string[] | string> {
  const { cwd, root } = policy.places;
  const operands = new PathResolver(policy.workspace);
  const removed = (await operands.places(paths, cwds, 'existing')).map(({ realPath }) => realPath);
  if (removed.some((path) => isWithin(path, cwd))) return 'it removes the whole project';
  if (!isUndoable && (operands.doubt || paths.some(({ value }) => value === undefined)))
    return 'what it removes is only known when it runs';
  const inside = removed.filter((path) => isWithin(root, path)).map((path) => `:(literal)${path}`);
  return inside.length === 0 ? [] : uncommitted(root, inside, isUndoable ? ['changes'] : to, policy);
}

async function lostToGit(
  { paths, to, folder = '' }: Destruction,
  cwds: string[],
  policy: Policy,
): Promise<string[] | string> {
  if (paths?.length === 0) return [];
  const isVague = !paths || paths.some(({ value }) => value === undefined);
  const pathspecs = isVague ? [] : paths.map(({ value = '' }) => value.replaceAll(SET, ONE).replaceAll('\0', ''));
  const folders = await new PathResolver(policy.workspace).places([literal(folder)], cwds, 'existing');
  const losses = await Promise.all(folders.map(({ realPath }) => uncommitted(realPath, pathspecs, to, policy)));
  return losses.find((loss) => typeof loss === 'string') ?? losses.flat();
}

async function uncommitted(
  cwd: string,
  paths: string[],
  kinds: Destruction['to'],
  { workspace }: Policy,
): Promise<string[] | string> {
  const git = await quietGit(cwd, workspace);
  const status = await git(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--', ...paths]);
  // Only outside a repository does no answer mean that nothing is uncommitted.
  if (status === undefined && (await git(['rev-parse', '--is-inside-work-tree'])) === 'true\n') return UNKNOWN;
  const entries = status?.split('\0').filter(Boolean) ?? [];
  return entries
    .filter((entry) => kinds.includes(entry.startsWith('??') ? 'untracked' : 'changes'))
    .map((entry) => entry.slice(3));
}
