import { posix } from 'node:path';
import type { Context, HookTypes } from '../../core/extension.ts';
import type { Host } from '../../core/host.ts';
import { foldersUp, hostPath, isWithin } from '../../core/paths.ts';
import { snapshotsOf } from './snapshots.ts';

/** A command's targets are stored up to this many paths, which leaves out the likes of `node_modules`. */
const MAX_TARGETS = 1000;

export type Call = HookTypes['beforeRun'][0];

/** What a call may change: these paths, and with `isWhole` any other too. */
export interface Reach {
  paths: string[];
  isWhole: boolean;
  /** What a command names. It is covered only beside a whole snapshot, which tells a moved file from a new one. */
  targets: string[];
}

export async function reachOf(call: Call, context: Context): Promise<Reach> {
  const { effects, writes } = call;
  const { workspace, scratch } = context;
  const paths = new Set(writes);
  for (const effect of effects) {
    if (effect.kind !== 'write') continue;
    // Writing changes what a link leads to, and removing takes the link itself.
    paths.add(effect.realPath ?? effect.path);
    paths.add(posix.join(await workspace.realPath(hostPath.dirname(effect.path)), hostPath.basename(effect.path)));
  }
  const named = [...paths].filter((path) => !isWithin(scratch, path));
  const isWhole =
    effects.some(({ kind }) => kind === 'unknown' || (kind === 'command' && !writes)) ||
    (await workspace.inspect(named)).some((status) => status?.kind === 'folder');
  return { paths: named, isWhole, targets: isWhole ? await targetsOf(call, context) : [] };
}

/** What a command such as `rm` or `sed -i` names in the project. Naming it covers it even if git ignores it. */
async function targetsOf({ named = [] }: Call, context: Context): Promise<string[]> {
  const targets: string[] = [];
  for (const { kind, realPath } of named) {
    if (kind !== 'write' || snapshotsOf(context).lineageOf(realPath).length === 0) continue;
    targets.push(...(await treeAt(realPath, MAX_TARGETS - targets.length, context.workspace)));
  }
  return targets;
}

/** A path and all under it, or nothing if that is over `limit` paths or has a repository in it. */
async function treeAt(root: string, limit: number, host: Host): Promise<string[]> {
  const [paths, folders] = [[root], [root]];
  for (const folder of folders) {
    for (const { name, kind } of await host.list(folder).catch(() => [])) {
      paths.push(posix.join(folder, name));
      if (kind === 'folder') folders.push(posix.join(folder, name));
    }
    if (paths.length > limit) return [];
  }
  return paths.some((path) => foldersUp(path).some((folder) => hostPath.basename(folder) === '.git')) ? [] : paths;
}
