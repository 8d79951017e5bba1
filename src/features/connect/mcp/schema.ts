import { isObject, type JsonObject, resolveReference, type Schema } from '../../../util/index.ts';

const MAX_NODES = 2000;
const MAX_DEPTH = 16;
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const BOUNDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];
/** Providers and validators differ on these, so the model gets them in words and the server checks them. */
const HINTS = ['format', 'pattern', 'default', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const UNPORTABLE = ['allOf', 'not', 'if', 'prefixItems', 'patternProperties', 'dependentSchemas', '$dynamicRef'];

/** A tool's input schema in the plain form that all providers take, or `undefined` when it can't be put that way. */
export function portableSchema(root: JsonObject): Schema | undefined {
  let nodes = 0;
  let isPortable = true;
  const refuse = (): Schema => {
    isPortable = false;
    return {};
  };

  function convert(node: unknown, depth: number): Schema {
    if (node === true) return {};
    if (!isObject(node) || ++nodes > MAX_NODES || depth > MAX_DEPTH) return refuse();
    const inner = (child: unknown): Schema => convert(child, depth + 1);
    const { $ref, ...rest } = node;
    if (typeof $ref === 'string') {
      const target = resolveReference($ref, root);
      return isObject(target) ? inner({ ...target, ...rest }) : refuse();
    }
    // pydantic wraps a reference like this to give it a description.
    const { allOf, ...beside } = node;
    if (Array.isArray(allOf) && allOf.length === 1 && isObject(allOf[0]) && !node.properties)
      return inner({ ...allOf[0], ...beside });
    const { type, properties, required, items, additionalProperties: others } = node;
    const choices = node.anyOf ?? node.oneOf;
    const fields = isObject(properties) ? Object.entries(properties) : undefined;
    const types = [type ?? []].flat();
    if (Array.isArray(choices) && choices.length === 0) return refuse();
    if (UNPORTABLE.some((key) => key in node) || types.some((name) => !TYPES.includes(String(name)))) return refuse();
    if (fields?.some(([name]) => !/^[\w.-]{1,64}$/.test(name))) return refuse();

    const hints = HINTS.flatMap((key) => (key in node ? `(${key}: ${JSON.stringify(node[key])})` : []));
    const description = [typeof node.description === 'string' ? node.description : [], hints].flat().join(' ');
    // Schemas made with zod list a field that has a default as required, though the server does without it.
    const isNeeded = (name: unknown): boolean =>
      fields?.some(([key, field]) => key === name && !(isObject(field) && 'default' in field)) ?? false;
    const parts = {
      type: type && node.nullable === true ? [...new Set([...types, 'null'])] : type,
      description: description || undefined,
      enum: 'const' in node ? [node.const] : Array.isArray(node.enum) && node.enum.length > 0 ? node.enum : undefined,
      anyOf: Array.isArray(choices) ? choices.map(inner) : undefined,
      items: types.includes('array') ? inner(items ?? true) : undefined,
      properties: fields && Object.fromEntries(fields.map(([name, field]) => [name, inner(field)])),
      required: Array.isArray(required) ? [...new Set(required)].filter(isNeeded) : undefined,
      additionalProperties: isObject(others) ? inner(others) : others === false ? false : undefined,
      ...Object.fromEntries(BOUNDS.map((key) => [key, typeof node[key] === 'number' ? node[key] : undefined])),
    };
    return Object.fromEntries(Object.entries(parts).filter(([, value]) => value !== undefined));
  }

  const schema = convert(root, 0);
  return isPortable && !schema.anyOf && !schema.enum ? { properties: {}, ...schema, type: 'object' } : undefined;
}
