// An administrator's settings, as layers that go above all others.
import { isObject, type JsonObject, pick, UsageError } from '../../util/index.ts';
import { checkSettings, repeatsIn, type SettingsText } from '../file.ts';
import {
  CLAUDE_KEYS,
  type ExtensionSettings,
  type LoadedLayer,
  type ParsedFile,
  readClaudes,
  readOwn,
  type Warn,
} from '../layer.ts';
import { isOff } from '../miswritten.ts';
import { SETTINGS_SCHEMA, type Settings } from '../schema.ts';
import { filesAt } from './files.ts';
import { assertEnforced, MANAGED_KEYS, WAIVER, withoutKeys } from './keys.ts';
import type { ManagedPlace } from './places.ts';

export { withLocks } from './locks.ts';

/** Lowest first. Rejects, naming the place, for anything that would not bind as it was meant to. */
export async function managedLayers(
  places: readonly ManagedPlace[],
  base: string,
  { extensionKeys }: ExtensionSettings,
  warn: Warn,
): Promise<LoadedLayer[]> {
  const files = await Promise.all(
    places.map(async (place) => (await filesAt(place)).map((file) => ({ file, isClaudes: place.isClaudes }))),
  );
  const extensions = {
    extensionKeys: { ...extensionKeys, ...MANAGED_KEYS, [WAIVER]: { type: 'array', items: { type: 'string' } } },
    claudeKeys: Object.keys(MANAGED_KEYS),
  };
  const waived = files
    .flat()
    .flatMap(({ file, isClaudes }) =>
      isClaudes ? [] : [file.values[WAIVER] ?? []].flat().filter((key) => typeof key === 'string'),
    );

  const layers: LoadedLayer[] = [];
  for (const { file, isClaudes } of files.flat()) {
    await assertNothingDropped(file);
    const parsed = isClaudes
      ? await readManagedClaudes({ ...file, values: withoutKeys(file.values, waived) }, extensions, warn)
      : await readOwn(file, extensions, warn);
    const enforced = isClaudes
      ? [...CLAUDE_KEYS, ...extensions.claudeKeys]
      : Object.keys({ ...SETTINGS_SCHEMA.properties, ...extensions.extensionKeys });
    await assertEnforced(parsed.file, isClaudes, enforced);
    layers.push({ ...parsed, source: file.source, scope: 'run', isClaudes, isManaged: true, base });
  }
  return withSandboxForced(layers);
}

async function readManagedClaudes(file: SettingsText, extensions: ExtensionSettings, warn: Warn): Promise<ParsedFile> {
  // To Claude Code, a null is a key that is not set.
  const values = pick(file.values, (key) => file.values[key] !== null);
  const parsed = await readClaudes({ ...file, values }, extensions, warn);
  await checkSettings({ ...file, values: parsed.values }, { type: 'object', properties: extensions.extensionKeys });
  if (isOff(values.autoMemoryEnabled)) parsed.values.memory = { enabled: false };
  return parsed;
}

/** Rules and hooks that are given twice add up. For anything else, there is no telling which was meant. */
async function assertNothingDropped(file: SettingsText): Promise<void> {
  const repeat = (await repeatsIn(file)).find(({ path: [key] }) => key !== 'permissions' && key !== 'hooks');
  if (repeat)
    throw new UsageError(`${file.source}:${repeat.line}: "${repeat.path.join('.')}" is given twice. Keep one.`);
}

/** Only `always` holds against a bypass, an allow rule and `--sandbox off`. So that is what asking for a sandbox means here. */
function withSandboxForced(layers: LoadedLayer[]): LoadedLayer[] {
  const sandboxOf = ({ values }: LoadedLayer) => (values as Settings).sandbox ?? {};
  const hasLimits = (layer: LoadedLayer): boolean => {
    const { filesystem: { denyRead = [], denyWrite = [] } = {}, deniedDomains = [] } = sandboxOf(layer);
    return denyRead.length + denyWrite.length + deniedDomains.length > 0 || layer.sandboxIntent?.isStrict === true;
  };
  const deciding =
    layers.findLast(({ sandboxIntent }) => sandboxIntent?.isEnabled !== undefined) ?? layers.findLast(hasLimits);
  if (!deciding || deciding.sandboxIntent?.isEnabled === false) return layers;
  const sandbox: JsonObject = { mode: 'always', ...(isObject(deciding.values.sandbox) && deciding.values.sandbox) };
  return layers.map((layer) => (layer === deciding ? { ...layer, values: { ...layer.values, sandbox } } : layer));
}
