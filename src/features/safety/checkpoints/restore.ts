import type { Context } from '../../../plugin/index.ts';
import { outputOf } from '../../../plugin/shell.ts';
import { codeOf, messageOf } from '../../../util/index.ts';
import { reachable } from './listing.ts';
import { splitEntryPath } from './repositories.ts';
import { applyToRepository } from './restore-git.ts';
import { type CurrentState, isEntry, NOT_STORED } from './reversal.ts';
import { snapshotsOf } from './snapshots.ts';
import { isLargeId, largeId } from './store.ts';
import type { Change, FileState } from './timeline.ts';

const FOLDERS_AT_ONCE = 100;
const OWNER_ALL = 0o700;
const IN_THE_WAY = 'something else is in its place';
const CAUSES: Record<string, string> = { ENOSPC: 'the disk is full', EDQUOT: 'the disk quota is used up' };

/** A path that can't be restored, however often it is tried. */
class PathBlocked extends Error {}

export interface Restoration {
  /** The paths that someone else has put out of reach, and why. */
  blocked: Map<string, string>;
  /** Those that could not be written this time. */
  failed: Map<string, string>;
}

/** Git is moved only once the files are in place, since a stash that is dropped may hold their only other copy. */
export async function applySteps(
  steps: readonly Change[],
  present: CurrentState,
  context: Context,
): Promise<Restoration> {
  const outcome = await applyToFiles(
    steps.filter((step) => !isEntry(step)),
    context,
  );
  for (const [top, state] of outcome.failed.size > 0 ? [] : present.repositories) {
    const own = steps.filter((step) => isEntry(step) && splitEntryPath(step.path).top === top);
    for (const { path } of own.length > 0 ? await applyToRepository(top, state, own, context) : [])
      outcome.failed.set(path, 'git could not change it; another git may be running');
  }
  return outcome;
}

async function applyToFiles(steps: readonly Change[], context: Context): Promise<Restoration> {
  const { workspace } = context;
  const [blocked, failed] = [new Map<string, string>(), new Map<string, string>()];
  const attempt = async (path: string, work: () => Promise<void>): Promise<void> => {
    if (blocked.has(path) || failed.has(path)) return;
    await work().catch((error: unknown) => {
      const code = codeOf(error) ?? '';
      if (error instanceof PathBlocked) blocked.set(path, error.message);
      else if (['EEXIST', 'ENOTDIR', 'EISDIR'].includes(code)) blocked.set(path, IN_THE_WAY);
      else failed.set(path, CAUSES[code] ?? (code || messageOf(error)));
    });
  };
  const deepestFirst = steps.toSorted((a, b) => b.path.length - a.path.length);
  const topFirst = deepestFirst.toReversed();
  const folders = (side: 'before' | 'after'): Folder[] =>
    deepestFirst.flatMap(({ path, [side]: state }) => (state?.kind === 'folder' ? { path, mode: state.mode } : []));

  const closed = folders('before').filter(({ mode }) => (mode & OWNER_ALL) !== OWNER_ALL);
  await forFolders(['chmod', 'u+rwx'], closed.toReversed(), context);

  const isKept = await keptInPlace(steps, context);
  for (const step of deepestFirst) {
    const { path, before } = step;
    if (before && !isKept(step))
      await attempt(path, () => (before.kind === 'folder' ? workspace.removeFolder(path) : workspace.remove(path)));
  }
  for (const { path, after } of topFirst) if (after?.id) await attempt(path, () => put(path, after, context));

  // Last, since a folder's mode may forbid writing in it.
  const wanted = folders('after');
  await forFolders(['mkdir', '-p'], wanted, context);
  for (const mode of new Set(wanted.map((folder) => folder.mode))) {
    const alike = wanted.filter((folder) => folder.mode === mode);
    for (const { path } of await forFolders(['chmod', mode.toString(8).padStart(5, '0')], alike, context))
      if (!(await isInTheWay(path, context))) failed.set(path, 'the folder could not be restored');
      else blocked.set(path, IN_THE_WAY);
  }
  return { blocked, failed };
}

async function isInTheWay(folder: string, context: Context): Promise<boolean> {
  const statuses = await context.workspace.inspect(snapshotsOf(context).withParents(folder));
  return statuses.some((status) => status && status.kind !== 'folder');
}

/** Tells which paths need not be removed first. Writing over a file keeps its owner, but also reaches its hard links. */
async function keptInPlace(steps: readonly Change[], context: Context): Promise<(step: Change) => boolean> {
  const isRewrite = ({ before, after }: Change): boolean =>
    before?.kind === 'file' && after?.kind === 'file' && (before.mode & 0o200) !== 0;
  const isOtherFile = ({ before, after }: Change): boolean => before?.inode !== after?.inode;
  const isInDoubt = steps.some((step) => isRewrite(step) && isOtherFile(step));
  const linked = isInDoubt ? await snapshotsOf(context).hardLinked() : new Set();
  return (step) =>
    (step.before?.kind === 'folder' && step.after?.kind === 'folder') ||
    (isRewrite(step) && !(isOtherFile(step) && linked.has(step.before?.inode)));
}

async function put(path: string, { id = '', kind, mode }: FileState, context: Context): Promise<void> {
  const { workspace } = context;
  if ((await reachable([path], workspace)).length === 0) throw new PathBlocked('its folder is now a link');
  const [status] = await workspace.inspect([path]);
  if (status && status.kind !== 'file') throw new PathBlocked(IN_THE_WAY);
  if (isLargeId(id)) return putLarge(path, id, mode, context);
  const content = await snapshotsOf(context).store.get(id);
  if (!content) throw new PathBlocked(NOT_STORED);
  if (kind === 'link') await workspace.makeLink(path, Buffer.from(content).toString());
  else await workspace.writeFile(path, content, mode);
}

async function putLarge(path: string, id: string, mode: number, context: Context): Promise<void> {
  const { host, store } = snapshotsOf(context);
  const copy = await store.pathOfLarge(id);
  if (!copy) throw new PathBlocked(NOT_STORED);
  await host.copyFile(copy, path, mode);
  const [status] = await host.inspect([path]);
  if (status) await store.putAlias(largeId(status), id);
}

interface Folder {
  path: string;
  mode: number;
}

/** Runs a program on those of `folders` that lead through no link, and gives the ones for which it failed. */
async function forFolders(command: string[], folders: Folder[], { workspace }: Context): Promise<Folder[]> {
  const real: Folder[] = [];
  for (const folder of folders)
    if ((await workspace.realPath(folder.path).catch(() => '')) === folder.path) real.push(folder);
  const failed: Folder[] = [];
  for (let from = 0; from < real.length; from += FOLDERS_AT_ONCE) {
    const some = real.slice(from, from + FOLDERS_AT_ONCE);
    const argv = [...command, ...some.map(({ path }) => path)];
    if ((await outputOf(workspace, argv, { cwd: '/' })) === undefined) failed.push(...some);
  }
  return failed;
}
