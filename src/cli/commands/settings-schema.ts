import { SETTINGS_SCHEMA } from '../../config/schema.ts';
import { BUILTINS, INTERACTIVE_BUILTINS } from '../../service/builtins.ts';
import { isObject, type Schema } from '../../util/index.ts';

/** Where harness would warn of a key that it does not know, so does an editor. */
function closed(schema: Schema): Schema {
  const { properties, additionalProperties } = schema;
  return {
    ...schema,
    ...(properties && { properties: allClosed(properties), additionalProperties: additionalProperties ?? false }),
    ...(isObject(additionalProperties) && { additionalProperties: closed(additionalProperties) }),
  };
}

const allClosed = (properties: Record<string, Schema>): Record<string, Schema> =>
  Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, closed(schema)]));

/** For editors. Its top level is open, as code extensions add keys there. */
export function settingsSchema(): Schema {
  const ofFeatures = [...BUILTINS, ...INTERACTIVE_BUILTINS].map(({ settings }) => settings);
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Settings for harness',
    type: 'object',
    // VS Code's own keywords.
    allowComments: true,
    allowTrailingCommas: true,
    properties: allClosed(Object.assign({}, ...ofFeatures, SETTINGS_SCHEMA.properties)),
  };
}
