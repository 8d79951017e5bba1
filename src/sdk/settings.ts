import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pick } from '../config/layer.ts';
import { type LoadedSettings, loadSettings } from '../config/load.ts';
import { mergeLayers } from '../config/merge.ts';
import { type Places, PROJECT_FILES, placesOf } from '../config/places.ts';
import type { Settings } from '../config/schema.ts';
import { joinParts } from '../config/trust.ts';
import { UsageError } from '../core/errors.ts';
import type { Extension, Setup } from '../core/extension.ts';
import { type HookFunctions, USER_HOOKS } from '../core/user-hooks.ts';
import { unlessAbsent } from '../host/files.ts';
import { LocalHost } from '../host/local.ts';
import type { Environment } from '../host/supervisor.ts';
import { BUILTINS, INTERACTIVE_BUILTINS } from './builtins.ts';
import type { ClientOptions } from './options.ts';

export interface Configuration extends LoadedSettings {
  places: Places;
  env: Environment;
  extensions: readonly Extension[];
  setup: Setup;
}

/** The settings that a session with these options would have. */
export async function configure(options: ClientOptions): Promise<Configuration> {
  const env = options.env ?? process.env;
  const places = options.reached?.places ?? placesOf(options.cwd ?? currentFolder(), env);
  const { remote } = places;
  if (!remote) assertFolder(places.cwd);
  remote?.workspace.refresh?.(
    'set-up',
    PROJECT_FILES.map((file) => join(places.root, file)),
  );
  const extensions = [
    ...BUILTINS,
    ...(options.questions ? INTERACTIVE_BUILTINS : []),
    ...(options.hooks ? [addingHooks(options.hooks)] : []),
    ...(options.extensions ?? []),
  ];
  const { provider, baseURL, apiKey, model, smallModel, fallbackModel, effort } = options;
  const named = {
    provider: typeof provider === 'string' ? provider : undefined,
    baseURL,
    apiKey,
    model,
    smallModel,
    fallbackModel,
    effort,
    strictMcpConfig: options.strictMcpConfig,
    mcpServers:
      options.mcpConfig &&
      (await (
        await import('../config/mcp-config.ts')
      ).givenMcpServers(options.mcpConfig, remote?.localCwd ?? places.cwd, options.givenFiles)),
  };
  const readsUserFiles = options.readSettingsFiles ?? false;
  const asIfTrusted: Setup = {
    ...places,
    folders: [places.cwd],
    readsUserFiles,
    skippedScopes: options.skippedScopes,
    env,
    layers: [],
    awaitingTrust: {},
    isTrusted: () => true,
    handover: new Map(),
  };
  const listed = await Promise.all(
    extensions.map((extension) => extension.needsTrust?.(remote?.workspace ?? new LocalHost(env), asIfTrusted) ?? {}),
  );
  const reaching = listed.flatMap((byFile, at) => {
    // Stored fingerprints know the instructions' entries by this name.
    const key = extensions[at]?.name === 'instructions' ? 'imports' : String(extensions[at]?.name);
    return Object.entries<string[]>(byFile).map(([file, items]) => ({ file, key, items }));
  });
  // A key that a caller declares has the caller's meaning, so the built-in of that key gets none of its values.
  const callersKeys = (options.extensions ?? []).flatMap(({ settings }) => Object.keys(settings ?? {}));
  const taken = BUILTINS.flatMap(({ settings }) => Object.keys(settings ?? {})).filter((key) =>
    callersKeys.includes(key),
  );
  const isOurs = (key: string): boolean => !taken.includes(key);
  const loaded = await loadSettings({
    alsoGuarded: reaching.map(({ file, key, items }) => ({ [file]: { [key]: items } })),
    places,
    env,
    overrides: mergeLayers([options.settings ?? {}, named]),
    extra: options.settingsSource,
    givenFiles: options.givenFiles,
    readFiles: readsUserFiles,
    skippedScopes: options.skippedScopes,
    trust: options.trust ?? false,
    permissionMode: options.permissionMode,
    claudeKeys: extensions.flatMap(({ claudeKeys = [] }) => claudeKeys),
    callersKeys,
    extensionKeys: Object.assign({}, ...extensions.map((extension) => extension.settings)),
  });
  const trustedItems = new Set(
    loaded.admitted.flatMap((part) =>
      reaching.some(({ file, key }) => file === part.file && key === part.key) ? part.value : [],
    ),
  );
  const isTrusted = (item: string): boolean => options.trust === true || trustedItems.has(item);
  const awaitingTrust = Object.fromEntries(
    Object.entries(joinParts(loaded.waiting)).map(([file, values]) => [file, Object.keys(values)]),
  );
  const layers = loaded.layers.map((layer) =>
    layer.isManaged ? layer : { ...layer, values: pick(layer.values, isOurs) },
  );
  const { settings, managed, warnings } = loaded;
  const hasClaudes =
    settings.env ||
    'autoMemoryEnabled' in settings ||
    Object.keys(env).some((name) => /^(?:CLAUDE|DISABLE)_/.test(name));
  const claude = hasClaudes ? await import('./claude-variables.ts') : undefined;
  const managedEnv = withManagedRoutes(env, managed.env);
  const routed = claude?.withSettingsVariables(managedEnv, settings) ?? managedEnv;
  return {
    ...loaded,
    settings: claude?.withClaudeDefaults(settings, routed, warnings) ?? settings,
    places,
    env: routed,
    extensions,
    setup: { ...asIfTrusted, env: routed, layers, awaitingTrust, isTrusted },
  };
}

/** A managed proxy or gateway is for harness's own requests too, and no variable of the user's makes an exception to it. */
function withManagedRoutes(env: Environment, managed: Settings['env'] = {}): Environment {
  const isProxy = (name: string): boolean => /^(?:https?|all|no)_proxy$/i.test(name);
  const routes = Object.entries(managed).filter(([name]) => isProxy(name) || name === 'ANTHROPIC_BASE_URL');
  if (routes.length === 0) return env;
  const rest = routes.some(([name]) => /^(?:https?|all)_proxy$/i.test(name))
    ? pick(env, (name) => !isProxy(name))
    : env;
  return { ...rest, ...Object.fromEntries(routes.map(([name, value]) => [name, String(value)])) };
}

const addingHooks = (hooks: HookFunctions): Extension => ({
  name: 'hook-functions',
  load(context) {
    if (context.depth === 0) context.service(USER_HOOKS)?.add('the hooks option', hooks);
  },
});

export function assertFolder(path: string): void {
  if (!unlessAbsent(() => statSync(path))?.isDirectory()) throw new UsageError(`There is no folder ${path}.`);
}

function currentFolder(): string {
  const folder = unlessAbsent(() => process.cwd());
  if (!folder) throw new UsageError('The current folder no longer exists. Change to another one.');
  return folder;
}
