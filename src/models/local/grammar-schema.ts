import { isObject, type Schema } from '../../util/index.ts';

const MAX_FREELY_COMBINED = 3;
const MAX_DEPTH = 8;
const ANYTHING: Schema = {
  oneOf: [
    { type: ['string', 'number', 'boolean', 'null'] },
    { type: 'array' },
    { type: 'object', additionalProperties: true },
  ],
};

/**
 * A tool's schema in the dialect that node-llama-cpp makes grammars from. There every listed field must be written,
 * so optional ones become alternatives. What the dialect can't say is left open, for the tool's own check to catch.
 */
export function grammarSchema(schema: Schema | undefined, depth = 0): Schema {
  if (!isObject(schema) || depth > MAX_DEPTH) return ANYTHING;
  const inner = (part: Schema | undefined): Schema => grammarSchema(part, depth + 1);
  const { type, properties, required = [], items } = schema as Schema;
  const values = 'const' in schema ? [schema.const] : schema.enum;
  const alternatives = schema.oneOf ?? schema.anyOf;
  if (Array.isArray(values) && values.every((value) => value === null || typeof value !== 'object'))
    return { enum: values };
  if (!type && Array.isArray(alternatives)) return { oneOf: alternatives.map(inner) };
  if (Array.isArray(type)) return { oneOf: type.map((one) => inner({ ...schema, type: one })) };
  if (type === 'array') return { type, items: inner(items) };
  if (type !== 'object') return type ? { type } : ANYTHING;
  if (!properties) return { type, additionalProperties: true };

  const names = Object.keys(properties);
  const optional = names.filter((name) => !required.includes(name));
  const form = (chosen: string[], mayBeNull = false): Schema => {
    const fields = names.flatMap((name) => {
      if (required.includes(name)) return [[name, inner(properties[name])]];
      const value = inner(properties[name]);
      return chosen.includes(name) ? [[name, mayBeNull ? { oneOf: [value, { type: 'null' }] } : value]] : [];
    });
    return { type, properties: Object.fromEntries(fields) };
  };
  // Every alternative is followed at every token, so many fields are offered singly, or all with null for "not given".
  const forms =
    optional.length <= MAX_FREELY_COMBINED
      ? subsetsOf(optional).map((chosen) => form(chosen))
      : [form([]), ...optional.map((name) => form([name])), form(optional, true)];
  return { oneOf: forms };
}

const subsetsOf = (names: string[]): string[][] =>
  names.reduce<string[][]>((subsets, name) => subsets.flatMap((subset) => [subset, [...subset, name]]), [[]]);
