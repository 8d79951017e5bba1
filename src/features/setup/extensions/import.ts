// Runs a module's top level, and checks what it exports.

import type { Checkup, Setup } from '../../../plugin/index.ts';
import { withStraysTo } from '../../../plugin/shell.ts';
import { codeOf, findFault, isObject, type JsonObject, messageOf, oneLine, own } from '../../../util/index.ts';
import { type Contained, contained, runnerFor } from './contain.ts';
import type { Module } from './discovery.ts';
import { checkedExtension } from './shape.ts';

const DEFAULT_LIMIT_SECONDS = 30;

/** By path, the latest `onStray`. A module that was imported ahead of its session reports to that session. */
const strayListeners = new Map<string, (error: unknown) => void>();

/** `onStray` is given what its code throws outside any call of ours. */
export async function importExtension(
  { name, path }: Module,
  { settings, setup, importModule }: Pick<Checkup, 'settings' | 'setup' | 'importModule'>,
  onStray?: (error: unknown) => void,
): Promise<Contained> {
  if (onStray) strayListeners.set(path, onStray);
  const limitMs = Number(settings.extensionTimeout ?? DEFAULT_LIMIT_SECONDS) * 1000;
  const run = runnerFor(limitMs, (work) =>
    withStraysTo(onStray ?? ((error) => strayListeners.get(path)?.(error)), work),
  );
  const extension = checkedExtension(await run('Importing it', () => importModule(path)));

  const given = settingsOf(name, setup);
  const wrong = await findFault({ type: 'object', properties: extension.settings ?? {} }, given);
  if (wrong) throw new Error(`"extensionSettings.${name}.${wrong.path.join('.')}" ${wrong.problem}.`);
  return contained({ ...extension, name }, given, run);
}

export function settingsOf(name: string, { layers }: Setup): JsonObject {
  const given = layers.map(({ values: { extensionSettings } }) =>
    isObject(extensionSettings) ? own(extensionSettings, name) : undefined,
  );
  return Object.assign({}, ...given.filter(isObject));
}

export function reasonOf(error: unknown): string {
  if (codeOf(error) === 'ERR_UNKNOWN_FILE_EXTENSION')
    return 'This Node runs only JavaScript. TypeScript needs 22.18 or later.';
  const place = error instanceof Error && /([^/\s]+)\?harness=\w+(:\d+)/.exec(error.stack ?? '');
  const message = oneLine(messageOf(error), 400).replace(/\.$/, '');
  return `${message}${place ? ` (${place[1]}${place[2]})` : ''}.`;
}
