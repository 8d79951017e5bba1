import { isFar, type Setup } from '../../../plugin/index.ts';
import { editSettingsIn, settingsPath } from '../../../plugin/settings.ts';
import { own, UsageError } from '../../../util/index.ts';
import { objectOr } from './folder.ts';

export const SCOPES = ['user', 'project', 'local'] as const;
export type Scope = (typeof SCOPES)[number];

/** Turns a plugin on or off in one of harness's settings files. `undefined` takes its entry out. */
export async function writeSwitch(id: string, isOn: boolean | undefined, scope: Scope, setup: Setup): Promise<void> {
  if (isFar(setup, scope))
    throw new UsageError("Plugins run on this machine, so a project on another can't switch them. Use --scope user.");
  await editSettingsIn(setup, settingsPath(setup, scope), ({ enabledPlugins }) =>
    own(objectOr(enabledPlugins), id) === isOn ? [] : [[['enabledPlugins', id], isOn]],
  );
}
