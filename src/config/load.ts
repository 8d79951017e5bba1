import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { SettingsLayer } from '../core/extension.ts';
import { isObject, type JsonObject, own } from '../core/json.ts';
import { findFault, type Schema } from '../core/schema.ts';
import { type FileScope, heeds } from '../core/scopes.ts';
import { didYouMean } from '../core/text.ts';
import { realPathOf } from '../host/files.ts';
import type { Environment } from '../host/supervisor.ts';
import { claudesSandbox, withOurSandbox } from './claude-sandbox.ts';
import { keptFar } from './far.ts';
import { checkSettings, placeOf, readSettingsFile, repeatedKeys, SettingError, type SettingsText } from './file.ts';
import { type GivenFiles, readGiven } from './given.ts';
import { mergeLayers } from './merge.ts';
import { CLAUDE_FILES, OWN_FILES, type Places, userSettingsPath } from './places.ts';
import { SETTING_VARIABLES, SETTINGS_SCHEMA, type Settings } from './schema.ts';
import {
  type Guarded,
  joinParts,
  mergeGuarded,
  type Part,
  partsOf,
  sortByTrust,
  splitByTrust,
  withAdmitted,
} from './trust.ts';

export interface SettingsRequest {
  places: Places;
  env: Environment;
  /** Flags, or the library's options: the highest layer. */
  overrides: JsonObject;
  /** A path or JSON text that ranks just below `overrides`. */
  extra?: string;
  givenFiles?: GivenFiles;
  readFiles: boolean;
  skippedScopes?: readonly FileScope[];
  /** Trusts the project for this run. */
  trust: boolean;
  /** The run bypasses permissions, and has not asked for the sandbox itself. */
  isBypassing?: boolean;
  /** What else in the project needs trust. */
  alsoGuarded?: readonly Guarded[];
  /** Those of the extensions' keys that are taken from Claude Code's files too, unchecked. */
  claudeKeys?: readonly string[];
  /** The keys that extensions declare. */
  extensionKeys: Record<string, Schema>;
}

/** The permission rules of one file, or of the flags. */
export interface RuleSource {
  source: string;
  /** What a path that starts with one slash is relative to. */
  base: string;
  allow?: string[];
  ask?: string[];
  deny?: string[];
}

export interface LoadedSettings {
  ruleSources: RuleSource[];
  layers: SettingsLayer[];
  settings: Settings;
  /** The part that was given for this run, above every file and variable. */
  given: Settings;
  /** The model in Claude Code's files. It names a Claude model, so it applies to Anthropic's provider only. */
  claudeModel: string | undefined;
  /** Those that only the project's files name, where it has not been trusted or is on another machine. */
  untrustedModels: unknown[];
  /** What the project sets that needs trust: the parts that are in force, and those that are not. */
  admitted: Part[];
  waiting: Part[];
  trusted: boolean;
  warnings: string[];
  /** Adds the file, line and key to a `SettingError` whose value came from a file. Any other error comes back as it is. */
  locate(error: unknown): Promise<unknown>;
}

interface Layer {
  path: string;
  values: JsonObject;
  isClaudes: boolean;
  /** Set for a project's file: its path in the project. */
  projectFile?: string;
}

const modelsIn = (layers: JsonObject[]): unknown[] =>
  layers.flatMap(({ model, smallModel, fallbackModel }) => [model, smallModel, fallbackModel]);

/** With the sandbox and the extensions' keys, all that is taken from Claude Code's files. None of it can choose the endpoint. */
const CLAUDE_KEYS = ['permissions', 'env', 'model'] as const;
const ENDPOINT_KEYS = ['provider', 'providers', 'baseURL', 'apiKey', 'authToken', 'model', 'smallModel', 'models'];
const CLAUDE_SECRETS = new Set(['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN']);

export async function loadSettings(request: SettingsRequest): Promise<LoadedSettings> {
  const schema: Schema = {
    ...SETTINGS_SCHEMA,
    properties: { ...request.extensionKeys, ...SETTINGS_SCHEMA.properties },
  };
  const warnings: string[] = [];
  const ownFiles: SettingsText[] = [];
  const warnOf = (file: SettingsText) => (message: string) => warnings.push(`${file.source}: ${message}`);
  const ownValues = async (written: SettingsText): Promise<JsonObject> => {
    const file = { ...written, values: withOurSandbox(written.values, warnOf(written)) };
    await checkSettings(file, schema);
    ownFiles.push(file);
    warnings.push(...(await repeatedKeys(written)));
    warnings.push(...unknownKeys(file.values, schema).map((warning) => `${file.source}: ${warning}`));
    return Object.fromEntries(Object.entries(trimmed(file.values)).filter(([key]) => own(schema.properties, key)));
  };

  const { root, cwd, remote } = request.places;
  const layers: Layer[] = [];
  for (const layer of request.readFiles ? settingsFiles(request.places) : []) {
    const isHeeded = heeds(request, scopeOf(layer));
    if (!isHeeded && (layer.isClaudes || layer.projectFile)) continue;
    const file = await readSettingsFile(layer.path, layer.projectFile ? remote?.workspace : undefined);
    if (file && !isHeeded) layers.push({ ...layer, values: endpointIn(await ownValues(file)) });
    else if (file) {
      const values = await (layer.isClaudes ? claudeValues(file, request, warnOf(file)) : ownValues(file));
      layers.push({ ...layer, values: remote && layer.projectFile ? keptFar(values, layer.path, warnings) : values });
    }
  }

  const guarded = mergeGuarded([
    ...(request.alsoGuarded ?? []),
    ...layers.map(({ projectFile, values }) => (projectFile ? { [projectFile]: splitByTrust(values).guarded } : {})),
  ]);
  const { admitted, waiting } = request.trust
    ? { admitted: partsOf(guarded), waiting: [] }
    : sortByTrust(request.places, guarded);
  const hasTrust = request.trust || (admitted.length > 0 && waiting.length === 0);
  const admittedByFile = joinParts(admitted);
  const inForce = ({ values, projectFile }: Layer): JsonObject =>
    hasTrust || !projectFile ? values : withAdmitted(values, admittedByFile[projectFile]);

  const { model: claudeModel, ...fromClaude } = mergeLayers(layers.filter((layer) => layer.isClaudes).map(inForce));
  const extra = request.extra
    ? await ownValues(await readGiven('--settings', request.extra, remote?.localCwd ?? cwd, request.givenFiles))
    : {};
  const fromVariables = await variableValues(request.env);
  const usersModels = modelsIn([
    ...layers.filter((layer) => !layer.projectFile).map(inForce),
    fromVariables,
    extra,
    request.overrides,
  ]);
  const settings = mergeLayers([
    fromClaude,
    ...layers.filter((layer) => !layer.isClaudes).map(inForce),
    fromVariables,
    extra,
    request.overrides,
  ]);
  const rulesOf = (source: string, base: string, values: JsonObject): RuleSource => ({
    ...(values as Settings).permissions,
    source,
    base,
  });
  const isInline = request.extra?.trimStart().startsWith('{') ?? true;
  return {
    ruleSources: [
      ...layers.map((layer) => rulesOf(layer.path, layer.projectFile ? root : dirname(layer.path), inForce(layer))),
      rulesOf('--settings', isInline ? cwd : dirname(resolve(cwd, request.extra ?? '')), extra),
      rulesOf('this run', cwd, request.overrides),
    ],
    layers: [
      ...layers.map((layer): SettingsLayer => {
        return { source: layer.path, scope: scopeOf(layer), isClaudes: layer.isClaudes, values: inForce(layer) };
      }),
      { source: '--settings', scope: 'run', isClaudes: false, values: extra },
      { source: 'this run', scope: 'run', isClaudes: false, values: request.overrides },
    ],
    settings: settings as Settings,
    given: mergeLayers([extra, request.overrides]) as Settings,
    claudeModel: claudeModel as string | undefined,
    untrustedModels:
      hasTrust && !remote
        ? []
        : modelsIn(layers.filter((layer) => layer.projectFile).map(inForce)).filter(
            (name) => !usersModels.includes(name),
          ),
    admitted,
    waiting,
    trusted: waiting.length === 0,
    warnings,
    locate: (error) => located(error, settings, ownFiles),
  };
}

const scopeOf = ({ projectFile }: Pick<Layer, 'projectFile'>): FileScope =>
  !projectFile ? 'user' : projectFile.includes('.local.') ? 'local' : 'project';

/** What still counts of the user's file when it is left out, since there would be no model without it. */
const endpointIn = (values: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(values).filter(([key]) => ENDPOINT_KEYS.includes(key)));

/** As with a variable, spaces around a text are dropped, and a blank one sets nothing. */
function trimmed(values: JsonObject): JsonObject {
  const entries = Object.entries(values).map(([key, value]) => [key, typeof value === 'string' ? value.trim() : value]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ''));
}

async function located(error: unknown, settings: JsonObject, files: readonly SettingsText[]): Promise<unknown> {
  if (!(error instanceof SettingError)) return error;
  const valueIn = (values: JsonObject): string | undefined =>
    JSON.stringify(error.path.reduce<unknown>((node, key) => (isObject(node) ? own(node, key) : undefined), values));
  const wrong = valueIn(settings);
  const file = wrong && files.findLast(({ values }) => valueIn(trimmed(values)) === wrong);
  return file ? new UsageError(`${await placeOf(file, error.path)}: ${error.message}`) : error;
}

/** Lowest first. */
function settingsFiles({ root, claude, state }: Places): Omit<Layer, 'values'>[] {
  const family = (isClaudes: boolean, user: string, project: string[]): ReturnType<typeof settingsFiles> => [
    { path: user, isClaudes },
    ...project
      .map((projectFile) => ({ path: join(root, projectFile), isClaudes, projectFile }))
      // In the home folder, the project's file is the user's own.
      .filter(({ path }) => path !== realPathOf(user) && path !== user),
  ];
  return [
    ...family(true, join(claude, 'settings.json'), CLAUDE_FILES),
    ...family(false, userSettingsPath({ state }), OWN_FILES),
  ];
}

async function claudeValues(
  file: SettingsText,
  { claudeKeys = [], isBypassing = false }: SettingsRequest,
  warn: (message: string) => void,
): Promise<JsonObject> {
  const values = Object.fromEntries(
    [...CLAUDE_KEYS, ...claudeKeys].flatMap((key) => (key in file.values ? [[key, file.values[key]]] : [])),
  );
  if (isObject(file.values.sandbox)) values.sandbox = claudesSandbox(file.values.sandbox, isBypassing, warn);
  await checkSettings({ ...file, values }, SETTINGS_SCHEMA);
  if (!isObject(values.env)) return values;
  return {
    ...values,
    env: Object.fromEntries(Object.entries(values.env).filter(([name]) => !CLAUDE_SECRETS.has(name))),
  };
}

async function variableValues(env: Environment): Promise<JsonObject> {
  const values: JsonObject = {};
  for (const [variable, key] of Object.entries(SETTING_VARIABLES)) {
    const text = env[variable]?.trim();
    if (!text) continue;
    const schema = SETTINGS_SCHEMA.properties[key];
    values[key] = schema.type === 'integer' && /^\d+$/.test(text) ? Number(text) : text;
    const fault = schema.type === 'string' ? undefined : await findFault(schema, values[key]);
    if (fault) throw new UsageError(`${variable} ${fault.problem}, not "${text}".`);
  }
  return values;
}

/** A misspelt key is a warning, not an error, so that a file written for a later version still opens. */
function unknownKeys(values: JsonObject, schema: Schema, prefix = ''): string[] {
  const { properties = {}, additionalProperties } = schema;
  return Object.entries(values).flatMap(([key, value]) => {
    const inner = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (isObject(inner)) return isObject(value) ? unknownKeys(value, inner, `${prefix}${key}.`) : [];
    if (!schema.properties) return [];
    return `"${prefix}${key}" is not a setting, and is ignored.${didYouMean(key, Object.keys(properties))}`;
  });
}
