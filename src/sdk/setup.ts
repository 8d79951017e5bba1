import { join } from 'node:path';
import { storeKey } from '../config/keys.ts';
import { loadSettings } from '../config/load.ts';
import type { Places } from '../config/places.ts';
import { writeTemplate } from '../config/template.ts';
import { describeGuarded, recordTrust } from '../config/trust.ts';
import { UsageError } from '../core/errors.ts';
import type { Environment } from '../host/supervisor.ts';
import { cleanKey, resolveAddress } from '../models/endpoint.ts';
import { openLineup } from '../models/lineup.ts';
import type { ClientOptions } from './options.ts';
import { configure } from './settings.ts';

/** Writes the user's settings file from the options and variables. Gives lines that say what was done. */
export async function initConfig(options: ClientOptions): Promise<string[]> {
  // A project's settings have no place in the user's own.
  const { settings, places, env } = await configure({ ...options, readSettingsFiles: false });
  const credentials = { apiKey: cleanKey(settings.apiKey), authToken: cleanKey(settings.authToken) };
  const key = credentials.apiKey ?? credentials.authToken;
  if (key && !settings.provider && !settings.baseURL)
    throw new UsageError('Say what the key is for, with --provider or --base-url.');
  const address = settings.provider || settings.baseURL ? resolveAddress(settings, env) : undefined;
  if (settings.baseURL && address?.url.password)
    throw new UsageError('The base URL holds a password, which does not belong in a settings file. Use --api-key.');
  const permissions = options.permissionMode
    ? { ...settings.permissions, defaultMode: options.permissionMode }
    : settings.permissions;

  const lines = [`Wrote ${writeTemplate(places, { ...settings, permissions })}.`];
  if (address && key)
    lines.push(`The key is in ${storeKey(places, address.url, credentials)}, which only you can read.`);
  return [
    ...lines,
    ...(address ? await stillNeeded(places, env) : ['Choose a provider in it, and harness needs no flags.']),
  ];
}

/** What would stop a run that has only the user's files and the vendors' variables. Nothing is sent. */
async function stillNeeded(places: Places, env: Environment): Promise<string[]> {
  const extra = join(places.state, 'config.json');
  try {
    const saved = await loadSettings({
      places,
      env: {},
      overrides: {},
      extra,
      readFiles: false,
      trust: false,
      extensionKeys: {},
    });
    (await openLineup(saved, env, places)).close();
    return [];
  } catch (error) {
    if (error instanceof UsageError) return [`Not ready yet. ${error.message}`];
    throw error;
  }
}

/** Trusts the project's settings as they now stand. Gives a line that says what that covers. */
export async function trustFolder(options: ClientOptions): Promise<string> {
  const { places, guarded } = await configure(options);
  if (Object.keys(guarded).length === 0) return `Nothing in ${places.cwd} needs trust.`;
  recordTrust(places, guarded);
  return `Trusted, until they change: ${describeGuarded(guarded)}.`;
}
