import { displayPath, isWithin } from '../../util/index.ts';
import type { Policy } from '../policy.ts';
import type { Verdict } from '../verdict.ts';

export const isInProject = (path: string, { folders, scratch }: Policy): boolean =>
  folders.some((folder) => isWithin(folder, path)) && !isWithin(scratch, path);

export const askAboutNoUndo = (what: string): Verdict => ({
  answer: 'askPerson',
  reason: `/undo could not bring back ${what}`,
});

/** For a tool that replaces or removes a file. Whoever switches checkpoints off has still accepted edits. */
export async function askAboutOverwrite(realPath: string, policy: Policy): Promise<Verdict | undefined> {
  const cover = isInProject(realPath, policy) ? await policy.cover?.([realPath]) : undefined;
  const why = cover?.fault?.code === 'failed' ? cover.fault.why : cover?.gaps.get(realPath);
  if (!why || !(await policy.workspace.stat(realPath))) return undefined;
  return askAboutNoUndo(`${displayPath(realPath, policy.places.cwd)} (${why})`);
}
