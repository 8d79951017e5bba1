import { posix } from 'node:path';
import { bothEnds } from '../../../plugin/files.ts';
import type { Context, Footprint, HookTypes, Host } from '../../../plugin/index.ts';
import type { Task } from '../../../plugin/shell.ts';
import { foldersUp, hostPath, isWithin } from '../../../util/index.ts';
import type { Claim } from './timeline.ts';

/** A target's content is stored up to this many paths, even in a folder that is otherwise skipped. */
const MAX_TARGETS = 1000;

export type Call = HookTypes['beforeRun'][0];

/** A call that may change files, from its start until it and all that it started have ended. */
export interface Activity extends Claim, Pick<Footprint, 'readOnly'> {
  /** The call may change more than its targets, so the whole project is watched. */
  isWhole: boolean;
  /** It may change a repository. */
  reachesGit: boolean;
  /** The call's input as text, and the paths of the scripts that it runs. */
  text: string;
  scripts: readonly string[];
  /** An edit that failed has most likely changed nothing. */
  hasFailed?: boolean;
  /** The call has returned, and `tasks` still run. */
  isJob?: boolean;
  tasks?: Task[];
}

/** `undefined` for a call that changes nothing but the scratch folder. */
export async function activityOf(call: Call, { workspace, scratch, cwd }: Context): Promise<Activity | undefined> {
  const { effects, writes, footprint, input } = call;
  const paths = new Set([...(writes ?? []), ...(footprint?.targets ?? [])]);
  for (const effect of effects)
    for (const path of effect.kind === 'write' ? await bothEnds(effect, workspace) : []) paths.add(path);
  const targets = [...paths].filter((path) => !isWithin(scratch, path));
  const isUnbounded = effects.some(
    ({ kind }) => kind === 'unknown' || kind === 'input' || (kind === 'command' && !writes),
  );
  if (!isUnbounded && targets.length === 0) return undefined;
  const isWhole = isUnbounded || (await workspace.inspect(targets)).some((status) => status?.kind === 'folder');
  const { isOpen = isUnbounded, git = [], scripts = [], readOnly, opensGit } = footprint ?? {};
  return {
    from: Date.now(),
    project: cwd,
    targets,
    isOpen,
    git,
    readOnly,
    isWhole,
    reachesGit: isUnbounded && (!readOnly || opensGit === true) && (isOpen || git.length > 0),
    text: isWhole ? Object.values(input).join('\n') : '',
    scripts,
  };
}

/** Each target and all under it, as long as that makes few paths. No repository's own files are among them. */
export async function treesAt(targets: readonly string[], host: Host): Promise<string[]> {
  const all: string[] = [];
  for (const target of targets) all.push(...(await treeAt(target, MAX_TARGETS - all.length, host)));
  return all;
}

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
