import { join } from 'node:path';
import { isFar, type Setup } from '../../../plugin/index.ts';
import { editSettingsIn, LOCAL_FILE, OWN_FILES, userSettingsPath } from '../../../plugin/settings.ts';
import { own, UsageError } from '../../../util/index.ts';
import { objectOr } from './folder.ts';

export const SCOPES = ['user', 'project', 'local'] as const;
export type Scope = (typeof SCOPES)[number];

function settingsPath(scope: Scope, { state, root }: Setup): string {
  return scope === 'user'
    ? userSettingsPath({ state })
    : join(root, scope === 'local' ? LOCAL_FILE : String(OWN_FILES[0]));
}

/** Turns a plugin on or off in one of harness's settings files. `undefined` takes its entry out. */
export async function writeSwitch(id: string, isOn: boolean | undefined, scope: Scope, setup: Setup): Promise<void> {
  if (isFar(setup, scope))
    throw new UsageError("Plugins run on this machine, so a project on another can't switch them. Use --scope user.");
  const path = settingsPath(scope, setup);
  await editSettingsIn(setup, path, ({ enabledPlugins }) =>
    own(objectOr(enabledPlugins), id) === isOn ? [] : [[['enabledPlugins', id], isOn]],
  );
}
