import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { makePrivateFolder, writeWhole } from '../host/files.ts';
import type { Places } from './places.ts';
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

/** For those who keep their home folder in git. */
const IGNORE_FILE = '# Keys and sessions stay out of git.\n*\n!.gitignore\n!config.json\n';

/** Writes the user's settings file: `chosen` in force, the rest as comments, and never a key. Gives its path. */
export function writeTemplate({ state }: Places, chosen: Settings): string {
  const path = join(state, 'config.json');
  if (existsSync(path))
    throw new UsageError(`${path} already exists and was left as it is. Edit it, or move it away first.`);

  const entries = (Object.keys(EXAMPLES) as (keyof typeof EXAMPLES)[]).map((key) => {
    const setting = `"${key}": ${JSON.stringify(chosen[key] ?? EXAMPLES[key])},`;
    return `  // ${SETTINGS_SCHEMA.properties[key].description}\n  ${chosen[key] === undefined ? '// ' : ''}${setting}\n`;
  });
  const heading =
    "// Settings for harness. Keys don't belong here: use the provider's own variable or HARNESS_API_KEY.";
  makePrivateFolder(state);
  if (!existsSync(join(state, '.gitignore'))) writeWhole(join(state, '.gitignore'), IGNORE_FILE);
  writeWhole(path, `${heading}\n{\n  "version": ${SETTINGS_VERSION},\n\n${entries.join('\n')}}\n`, 0o600);
  return path;
}
