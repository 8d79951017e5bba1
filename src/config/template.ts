import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { makePrivateFolder, writeWhole } from '../host/files.ts';
import { shippedPath } from '../host/shipped.ts';
import { isObject, type JsonObject, type Schema } from '../util/index.ts';
import { editSettings, type SettingChange } from './edit.ts';
import { OF_A_PROVIDER } from './merge.ts';
import { type Places, userSettingsPath } from './places.ts';
import { SETTINGS_SCHEMA, SETTINGS_VERSION, type Settings } from './schema.ts';

const EXAMPLES = {
  provider: 'anthropic',
  baseURL: 'https://gateway.example.com',
  model: 'claude-sonnet-5-5',
  smallModel: 'claude-haiku-5-5',
  fallbackModel: 'claude-sonnet-5',
  effort: 'medium',
  maxOutputTokens: 32000,
  apiTimeoutMs: 600000,
  permissions: { defaultMode: 'acceptEdits' },
  sandbox: { mode: 'auto' },
  env: { NODE_ENV: 'test' },
} as const;

const HEADING =
  "// Settings for harness. Keys don't belong here: `harness --init-config --api-key KEY` stores one apart.";

/** The state folder's `.gitignore`, for users who keep their home folder in git. */
const IGNORE_FILE = '# Keys and sessions stay out of git.\n*\n!.gitignore\n!config.json\n';

/**
 * Saves `chosen` in the user's settings file, and gives its path. A new file has the rest as comments. In one that
 * exists, only those values change. A key is never written.
 */
export async function saveUserSettings(
  { state }: Places,
  { apiKey: _key, authToken: _token, ...chosen }: Settings,
): Promise<string> {
  const path = userSettingsPath({ state });
  if (existsSync(path)) {
    await editSettings(path, (values) => {
      // What was set beside another provider means nothing to this one.
      const isSwitch =
        chosen.provider !== undefined && values.provider !== undefined && values.provider !== chosen.provider;
      const stale = isSwitch ? OF_A_PROVIDER.filter((key) => key in values) : [];
      return [...stale.map((key): SettingChange => [[key], undefined]), ...leavesOf(chosen)];
    });
    return path;
  }
  const described: Record<string, Schema | undefined> = SETTINGS_SCHEMA.properties;
  const entries = Object.entries({ ...EXAMPLES, ...chosen }).map(([key, value]) => {
    return `  // ${described[key]?.description ?? key}\n  ${key in chosen ? '' : '// '}"${key}": ${JSON.stringify(value)},\n`;
  });
  makePrivateFolder(state);
  if (!existsSync(join(state, '.gitignore'))) writeWhole(join(state, '.gitignore'), IGNORE_FILE);
  const schema = JSON.stringify(pathToFileURL(shippedPath('settings.schema.json')));
  writeWhole(
    path,
    `${HEADING}\n{\n  "$schema": ${schema},\n  "version": ${SETTINGS_VERSION},\n\n${entries.join('\n')}}\n`,
    0o600,
  );
  return path;
}

function leavesOf(values: JsonObject, path: string[] = []): SettingChange[] {
  return Object.entries(values).flatMap(([key, value]) =>
    isObject(value) ? leavesOf(value, [...path, key]) : [[[...path, key], value]],
  );
}
