import { storeKey } from '../config/keys.ts';
import { writeTemplate } from '../config/template.ts';
import { describeGuarded, recordTrust } from '../config/trust.ts';
import { UsageError } from '../core/errors.ts';
import { resolveAddress } from '../models/endpoint.ts';
import type { ClientOptions } from './options.ts';
import { configure } from './settings.ts';

/** Writes the user's settings file from the options and variables. Gives lines that say what was done. */
export async function initConfig(options: ClientOptions): Promise<string[]> {
  // A project's settings have no place in the user's own.
  const { settings, places, env } = await configure({ ...options, readSettingsFiles: false });
  const key = settings.apiKey ?? settings.authToken;
  if (key && !settings.provider && !settings.baseURL)
    throw new UsageError('Say what the key is for, with --provider or --base-url.');
  const address = settings.provider || settings.baseURL ? resolveAddress(settings, env) : undefined;
  const permissions = options.permissionMode
    ? { ...settings.permissions, defaultMode: options.permissionMode }
    : settings.permissions;

  const lines = [`Wrote ${writeTemplate(places, { ...settings, permissions })}.`];
  if (address && settings.apiKey)
    lines.push(`The key is in ${storeKey(places, address.url, settings.apiKey)}, which only you can read.`);
  if (!address) lines.push('Choose a provider in it, and harness needs no flags.');
  return lines;
}

/** Trusts the project's settings as they now stand. Gives a line that says what that covers. */
export async function trustFolder(options: ClientOptions): Promise<string> {
  const { places, guarded } = await configure(options);
  if (Object.keys(guarded).length === 0) return `Nothing in ${places.cwd} needs trust.`;
  recordTrust(places, guarded);
  return `Trusted, until they change: ${describeGuarded(guarded)}.`;
}
