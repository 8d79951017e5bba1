// What people and the model are shown of the profiles.

import type { Checkup, Context, Finding, InventoryItem } from '../../../plugin/index.ts';
import type { Broken } from '../../../plugin/settings.ts';
import { displayPath, oneLine } from '../../../util/index.ts';
import type { Profile } from './profile.ts';
import { agentPlaces, asTrusted, findProfiles, profilesOf } from './profiles.ts';

const faultsIn = (found: readonly (Profile | Broken)[]): { path: string; fault: string }[] =>
  found.flatMap((one) => ('fault' in one ? one : one.flaws.map((fault) => ({ path: one.file?.path ?? '', fault }))));

export async function showProfiles(context: Context): Promise<void> {
  const { ui, cwd } = context;
  const profiles = profilesOf(context);
  profiles.expire();
  const rows = (await profiles.all()).map(({ name, description, file, isFromSettings }) => [
    name,
    file?.place.scope ?? (isFromSettings ? 'settings' : 'built in'),
    oneLine(description, 100),
  ]);
  const faults = faultsIn(await profiles.found()).map(({ path, fault }) => `${displayPath(path, cwd)}: ${fault}.`);
  ui.show({ kind: 'table', rows });
  if (faults.length > 0) ui.show(faults.join('\n'));
}

export async function inventoryOf(context: Context): Promise<InventoryItem[]> {
  return (await profilesOf(context).found()).map((one) =>
    'fault' in one
      ? { kind: 'agent', name: one.trail.join('/'), source: one.path, fault: one.fault }
      : { kind: 'agent', name: one.name, source: one.file?.path ?? '', fault: one.flaws[0] },
  );
}

export async function checkProfiles({ workspace, setup }: Checkup): Promise<Finding[]> {
  const found = await Promise.all(agentPlaces(setup, []).map((place) => findProfiles(place, workspace, setup)));
  return faultsIn(found.flat().map((one) => asTrusted(one, setup.isTrusted, setup))).map(({ path, fault }) => ({
    subject: 'Agents',
    status: 'warning',
    detail: `${displayPath(path, setup.cwd)}: ${fault}.`,
    remedy: fault.endsWith('trust') ? 'Run "harness trust".' : 'Mend the file, or remove it.',
  }));
}
