// The sandbox in which git runs. Hooks run there too, so what can be written must not be able to run code later.

import type { LinePart, Restrictions } from '../../core/action.ts';
import type { Confinement } from '../../core/confinement.ts';
import { shellQuoted } from '../../util/index.ts';
import type { Repository } from './repository.ts';

export interface GitOpening {
  /** Their objects, refs and index can be written. */
  writable: Pick<Repository, 'top' | 'gitFolder' | 'common'>[];
  /** The hidden files that are tracked. Git must find them as they are, or it reports and records false changes. */
  shown: string[];
  /** Git notes a branch's upstream there, and nothing else runs. */
  opensConfig?: boolean;
  /** All that the command runs, where that is only git and programs that read. */
  programs?: string[];
}

/** In the common folder: what names programs, other work trees and submodules, and the history that is packed. */
const READ_ONLY = ['config', 'hooks', 'info', 'modules', 'worktrees', 'objects/info', 'objects/pack'];
/** In a work tree's own folder, these lead git to another config. No placeholder can stand for them: git would read it. */
const POINTERS = ['commondir', 'config.worktree', 'gitdir'];

/** Packing would write where it may not. */
const ALWAYS = ['gc.auto=0', 'maintenance.auto=false', 'core.fsmonitor=false'];
const WITHOUT_OTHER_PROGRAMS = [
  'core.hooksPath=/dev/null',
  'submodule.recurse=false',
  'filter.lfs.required=false',
  ...['process', 'clean', 'smudge'].map((key) => `filter.lfs.${key}=`),
];

/** Unlike `GIT_CONFIG_COUNT`, it leaves the user's own such variables in force. */
export const gitSettings = (settings: readonly string[]): Record<string, string> => ({
  GIT_CONFIG_PARAMETERS: settings.map(shellQuoted).join(' '),
});

export function openedToGit(
  restrictions: Restrictions,
  { writable, shown, opensConfig, programs }: GitOpening,
): Restrictions {
  const { confinement: usual, env } = restrictions;
  if (!usual) return restrictions;
  const folders = writable.flatMap(({ common, gitFolder }) => [common, gitFolder]);
  const isClosed = (path: string): boolean => !folders.includes(path);
  const locked = READ_ONLY.filter((name) => !(opensConfig && name === 'config'));
  const pointers = folders.flatMap((folder) => POINTERS.map((name) => `${folder}/${name}`));
  const confinement: Confinement = {
    ...usual,
    writable: [...usual.writable, ...folders],
    protected: [
      ...usual.protected.filter(isClosed),
      ...writable.flatMap(({ common }) => locked.map((name) => `${common}/${name}`)),
      ...pointers,
      ...shown,
    ],
    creatable: [...(usual.creatable ?? []), ...pointers],
    watchedPointers: pointers,
    openRepositories: writable.map(({ top, gitFolder }) => ({ top, gitFolder, runsCommands: !programs })),
    unrecoverable: usual.unrecoverable?.filter(isClosed),
    hidden: usual.hidden.filter((path) => !shown.includes(path)),
  };
  const settings =
    folders.length > 0 ? gitSettings([...ALWAYS, ...(opensConfig ? WITHOUT_OTHER_PROGRAMS : [])]) : undefined;
  const unattended = opensConfig ? { GIT_EDITOR: ':', GIT_PAGER: 'cat' } : undefined;
  return { ...restrictions, confinement, env: { ...env, ...settings, ...unattended }, trustedPrograms: programs };
}

export interface GitPart extends Omit<LinePart, 'restrictions'> {
  opening?: GitOpening;
}
