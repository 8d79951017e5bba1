// Reads a model's common slips as they were meant: null for "not given", a number, flag, list or object written as a
// string, and a whole number given for a string.
import { isObject, type JsonObject, own, tryParseJson } from '../core/json.ts';
import type { Schema } from '../core/schema.ts';

export function tidyInput(input: JsonObject, schema: Schema): JsonObject {
  const entries = Object.entries(input).flatMap(([name, value]) => {
    const field =
      own(schema.properties, name) ?? (isObject(schema.additionalProperties) ? schema.additionalProperties : {});
    const types = typesOf(field);
    const isLeftOut = value === undefined || (value === null && types && !types.includes('null'));
    return isLeftOut ? [] : [[name, tidyValue(value, field)]];
  });
  return Object.fromEntries(entries);
}

function tidyValue(given: unknown, schema: Schema): unknown {
  const types = typesOf(schema);
  if (!types) return given;
  // A larger number has lost digits by now, and a fraction its zeros: 1.10 is not the version 1.1.
  if (
    Number.isSafeInteger(given) &&
    types.includes('string') &&
    !types.includes('integer') &&
    !types.includes('number')
  )
    return String(given);
  const parsed = typeof given === 'string' && !types.includes('string') ? tryParseJson(given) : undefined;
  const value = parsed === undefined || (parsed === null && !types.includes('null')) ? given : parsed;
  const [only, ...others] = choicesOf(schema).filter((one) =>
    typesOf(one)?.includes(Array.isArray(value) ? 'array' : 'object'),
  );
  if (!only || others.length > 0) return value;
  if (Array.isArray(value)) return value.map((item) => tidyValue(item, only.items ?? {}));
  return isObject(value) ? tidyInput(value, only) : value;
}

function choicesOf(schema: Schema): Schema[] {
  const choices = schema.anyOf ?? schema.oneOf;
  return Array.isArray(choices) && !schema.type ? choices.filter(isObject).flatMap(choicesOf) : [schema];
}

/** Absent where any value will do. */
function typesOf(schema: Schema): string[] | undefined {
  const lists = choicesOf(schema).map(({ type, enum: values }) =>
    type ? [type].flat() : values?.map((value) => (value === null ? 'null' : typeof value)),
  );
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}
