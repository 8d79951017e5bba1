// What people and the model are shown of the profiles.

import type { Context, InventoryItem } from '../../../plugin/index.ts';
import { displayPath, oneLine } from '../../../util/index.ts';
import { profilesOf } from './profiles.ts';

export async function showProfiles(context: Context): Promise<void> {
  const { ui, cwd } = context;
  const profiles = profilesOf(context);
  profiles.expire();
  const rows = (await profiles.all()).map(({ name, description, file, isFromSettings }) => [
    name,
    file?.place.scope ?? (isFromSettings ? 'settings' : 'built in'),
    oneLine(description, 100),
  ]);
  const { definitions, broken } = await profiles.found();
  const flawed = definitions.flatMap(({ file, flaws }) => flaws.map((fault) => ({ path: file?.path ?? '', fault })));
  const faults = [...broken, ...flawed].map(({ path, fault }) => `${displayPath(path, cwd)}: ${fault}.`);
  ui.show({ kind: 'table', rows });
  if (faults.length > 0) ui.show(faults.join('\n'));
}

export async function inventoryOf(context: Context): Promise<InventoryItem[]> {
  const { definitions, broken } = await profilesOf(context).found();
  return [
    ...definitions.map(({ name, file, flaws }) => ({ kind: 'agent', name, source: file?.path ?? '', fault: flaws[0] })),
    ...broken.map(({ trail, path, fault }) => ({ kind: 'agent', name: trail.join('/'), source: path, fault })),
  ];
}
