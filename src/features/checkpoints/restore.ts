import { capture } from '../../core/capture.ts';
import { codeOf, messageOf } from '../../core/errors.ts';
import type { Context } from '../../core/extension.ts';
import { displayPath } from '../../core/paths.ts';
import { stateOf } from './compare.ts';
import { reachable } from './listing.ts';
import { snapshotsOf } from './snapshots.ts';
import { type Change, type FileState, type Gap, isSame } from './timeline.ts';

const NOT_STORED = 'its old content is no longer stored';
const FOLDERS_AT_ONCE = 100;
const OWNER_ALL = 0o700;

export interface Reversal {
  /** From how each path is now to how it is to be. */
  steps: Change[];
  /** What is left as it is. */
  conflicts: Gap[];
}

/** Works out how to take `changes` back. For each path it goes back only as far as the last change by someone else. */
export async function planReversal(changes: readonly Change[], context: Context): Promise<Reversal> {
  const reversal: Reversal = { steps: [], conflicts: [] };
  if (changes.length === 0) return reversal;
  const snapshots = snapshotsOf(context);
  const byPath = new Map<string, Change[]>();
  for (const change of changes) byPath.set(change.path, [change, ...(byPath.get(change.path) ?? [])]);
  await context.workspace.buffers?.save([...byPath.keys()]);
  const { found } = await snapshots.ofPaths(new Set(byPath.keys()));

  for (const [path, history] of byPath) {
    const current = stateOf(found.get(path));
    if (isSame(current, history.at(-1)?.before)) continue;
    const { target, isComplete } = walkBack(current, history);
    const leave = (why: string): void => void reversal.conflicts.push({ what: displayPath(path, context.cwd), why });
    if (isSame(current, target)) leave('you changed it since');
    else if (target?.id && !(await snapshots.store.get(target.id))) leave(NOT_STORED);
    else {
      reversal.steps.push({ path, before: current, after: target });
      if (!isComplete) leave('your change to it, and those before');
    }
  }
  return reversal;
}

/** `history` has the latest change first. A change that someone has already taken back is no obstacle. */
function walkBack(current: FileState | undefined, history: Change[]): { target?: FileState; isComplete: boolean } {
  let target = current;
  for (const { before, after } of history) {
    if (!isSame(target, after) && !isSame(target, before)) return { target, isComplete: false };
    target = before;
  }
  return { target, isComplete: true };
}

/** Gives the steps that were taken, and what could not be done. */
export async function applySteps(
  steps: readonly Change[],
  context: Context,
): Promise<{ done: Change[]; failed: Gap[] }> {
  const { workspace, cwd } = context;
  const failures = new Map<string, string>();
  const attempt = async (path: string, work: () => Promise<void>): Promise<void> => {
    if (!failures.has(path)) await work().catch((error) => failures.set(path, codeOf(error) ?? messageOf(error)));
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
      failures.set(path, 'the folder could not be restored');
  }
  return {
    done: steps.filter(({ path }) => !failures.has(path)),
    failed: [...failures].map(([path, why]) => ({ what: displayPath(path, cwd), why })),
  };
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
  if ((await reachable([path], workspace)).length === 0) throw new Error('its folder is now a link');
  const [status] = await workspace.inspect([path]);
  if (status && status.kind !== 'file') throw new Error('something else is in its place');
  const content = await snapshotsOf(context).store.get(id);
  if (!content) throw new Error(NOT_STORED);
  if (kind === 'link') await workspace.makeLink(path, Buffer.from(content).toString());
  else await workspace.writeFile(path, content, mode);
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
    if ((await capture(workspace, { argv, cwd: '/' })) === undefined) failed.push(...some);
  }
  return failed;
}
