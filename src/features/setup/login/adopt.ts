import { type Context, controlOf } from '../../../plugin/index.ts';
import { resolveAddress } from '../../../plugin/providers.ts';
import {
  editSettingsIn,
  OF_A_PROVIDER,
  readSettingsFile,
  type Settings,
  saveUserSettings,
  settingsPath,
} from '../../../plugin/settings.ts';
import { attempt, own, UsageError } from '../../../util/index.ts';
import type { Target } from './target.ts';

/** After a log-in: saves the provider where that is wanted, moves the session to it, and says where things stand. */
export async function adopt(target: Target, context: Context): Promise<void> {
  const { ui } = context;
  const control = controlOf(context);
  const { provider, baseURL, address } = target;
  const isSaved = await save(target, context);
  try {
    await control.reconnect();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    if (isSaved) return ui.show(`Not ready yet. ${error.message}`);
  }
  const isAtAddress = !address || !control.address || new URL(control.address).origin === address.url.origin;
  if (context.model.provider === provider && isAtAddress)
    ui.show(`Ready: prompts now go to ${context.model.id} on ${provider}.`);
  else if (isSaved)
    ui.show("A flag, a variable or the project's settings still choose another provider or address here.");
  else ui.show(`To use it, start harness with --provider ${provider}${baseURL ? ` --base-url ${baseURL}` : ''}.`);
}

/** Says whether the user's own settings now choose the target. */
async function save({ provider, baseURL, address }: Target, context: Context): Promise<boolean> {
  const { ui, setup } = context;
  if (!setup.readsUserFiles) return false;
  const path = settingsPath(setup, 'user');
  const saved = ((await readSettingsFile(path))?.values ?? {}) as Settings;
  const before = saved.provider ?? (saved.baseURL && 'anthropic');
  const leadsThere = (settings: Settings): boolean =>
    !address || attempt(() => resolveAddress(settings, setup.env).url.origin) === address.url.origin;
  if (before === provider && leadsThere(saved)) return true;
  // What only this project defines would mean nothing in the next.
  if (!leadsThere({ provider, baseURL, providers: saved.providers })) return false;
  const [from, to] = before === provider ? ['the saved address', address?.url.origin] : [before, provider];
  if (before && !(await ui.confirm(`Use ${to} from now on, in place of ${from}?`))) return false;

  const model = await modelFor({ provider, address }, saved, context);
  if (before)
    await editSettingsIn(setup, path, () =>
      OF_A_PROVIDER.filter((key) => key in saved).map((key) => [[key], undefined]),
    );
  await saveUserSettings(setup, { provider, ...(baseURL && { baseURL }), ...(model && { model }) });
  ui.show(`Saved ${provider} as your provider in ${path}.`);
  return true;
}

/** The model that was given for this provider, or else the user's answer where it has no default. */
async function modelFor({ provider, address }: Target, saved: Settings, context: Context): Promise<string | undefined> {
  const given = controlOf(context).given as Settings;
  const isForAnother = (given.provider ?? context.model.provider ?? provider) !== provider;
  if (given.model && !isForAnother) return given.model;
  if (!address || own(saved.providers, provider)?.model) return undefined;
  const hasDefault = address.preset.model && (address.needsKey || !provider.startsWith('openai'));
  return hasDefault ? undefined : (await context.ui.input("The model's id"))?.trim();
}
