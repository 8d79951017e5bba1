import { type Context, controlOf } from '../../../plugin/index.ts';
import { SETTINGS_SCHEMA, shownValue } from '../../../plugin/settings.ts';
import {
  didYouMean,
  findFault,
  isObject,
  type JsonObject,
  own,
  type Schema,
  tryParseJson,
  UsageError,
} from '../../../util/index.ts';

export async function runConfig(args: string, context: Context): Promise<void> {
  const [, key, text] = /^(\S+)(?:\s+(.+))?$/s.exec(args) ?? [];
  if (!key || text === undefined) {
    const rows = rowsOf(context.settings).filter(([name]) => !key || name?.startsWith(key));
    return context.ui.show(rows.length > 0 ? { kind: 'table', rows } : 'Nothing is set.');
  }
  if (/(?:apiKey|authToken)$/.test(key) || /"(?:apiKey|authToken)"\s*:/.test(text))
    throw new UsageError('Keys are kept apart from the settings. Use /login, or harness --init-config --api-key.');
  const path = key.split('.');
  const schema = schemaAt(path, controlOf(context).settingsSchema());
  const value = schema.type === 'string' ? text : (tryParseJson(text) ?? text);
  const fault = own(SETTINGS_SCHEMA.properties, String(path[0])) ? undefined : await findFault(schema, value);
  if (fault) throw new UsageError(`${[key, ...fault.path].join('.')} ${fault.problem}.`);
  context.ui.show(`Saved in ${await controlOf(context).saveSetting(path, value)}. It applies from the next start.`);
}

function schemaAt(path: readonly string[], root: Schema): Schema {
  return path.reduce<Schema>((schema, key) => {
    const inner = own(schema.properties, key) ?? schema.additionalProperties;
    if (isObject(inner)) return inner;
    throw new UsageError(
      `"${path.join('.')}" is not a setting.${didYouMean(key, Object.keys(schema.properties ?? {}))}`,
    );
  }, root);
}

function rowsOf(values: Readonly<JsonObject>, prefix = ''): string[][] {
  return Object.entries(values).flatMap(([key, value]) => {
    if (isObject(value)) return rowsOf(value, `${prefix}${key}.`);
    if (Array.isArray(value) && value.some(isObject))
      return rowsOf(Object.fromEntries(value.entries()), `${prefix}${key}.`);
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return [[prefix + key, shownValue(prefix + key, text)]];
  });
}
