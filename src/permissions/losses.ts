import { posix } from 'node:path';
import { isWithin } from '../core/paths.ts';
import { runQuietGit } from './quiet-git.ts';
import type { Step } from './shell/analyse.ts';
import { type Threat, threatOf } from './shell/hazards.ts';
import { Operands } from './shell/operands.ts';
import type { Policy } from './verdict.ts';

const MAX_NAMED = 8;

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
  for (const step of steps) {
    const threat = threatOf(step.args);
    if (!threat) continue;
    if (threat.to.includes('unlisted')) return 'it destroys work that git cannot bring back';
    const isRemoval = threat.folder === undefined;
    const places = isRemoval
      ? await new Operands(policy.workspace).places(threat.paths ?? [], step.cwds, 'existing')
      : [];
    if (places.some(({ path }) => isWithin(path, policy.places.cwd))) return 'it removes the whole project';
    if (isRemoval && threat.paths?.some(({ value }) => value === undefined) && !isUndoable)
      return 'what it removes is only known when it runs';

    const isVague = threat.paths?.some(({ value }) => value === undefined);
    const inside = places.map(({ path }) => path).filter((path) => isWithin(policy.places.root, path));
    const paths = isRemoval
      ? inside.map((path) => `:(literal)${path}`)
      : isVague
        ? undefined
        : threat.paths?.map(({ value = '' }) => value.replaceAll('\0', ''));
    const to = isRemoval && isUndoable ? ['changes' as const] : threat.to;
    for (const cwd of paths?.length === 0 ? [] : step.cwds) {
      for (const file of await uncommitted(posix.resolve(cwd, threat.folder ?? ''), paths ?? [], to, policy))
        lost.add(file);
    }
  }
  const more = lost.size > MAX_NAMED ? ` and ${lost.size - MAX_NAMED} more` : '';
  return lost.size === 0
    ? undefined
    : `it would destroy uncommitted work in ${[...lost].slice(0, MAX_NAMED).join(', ')}${more}`;
}

async function uncommitted(
  cwd: string,
  paths: string[],
  kinds: Threat['to'],
  { workspace }: Policy,
): Promise<string[]> {
  const status = await runQuietGit(
    ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal', '--', ...paths],
    cwd,
    workspace,
  );
  const entries = status?.split('\0').filter(Boolean) ?? [];
  return entries
    .filter((entry) => kinds.includes(entry.startsWith('??') ? 'untracked' : 'changes'))
    .map((entry) => entry.slice(3));
}
