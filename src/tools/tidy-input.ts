// Reads a model's common slips as they were meant: null for "not given", and a number, flag, list or object written as
// a string. A number is never taken for a string, since 2.0 has become 2 by now.
import { isObject, type JsonObject, own, resolveReference, type Schema, tryParseJson } from '../util/index.ts';

/** A schema may refer to itself, and its choices multiply. Past this many steps, it is taken to admit any value. */
const MAX_STEPS = 2000;

export const tidyInput = (input: JsonObject, schema: Schema): JsonObject =>
  tidyFields(input, choicesOf([schema], schema), schema);

function tidyFields(input: JsonObject, shapes: readonly Schema[], root: Schema): JsonObject {
  const entries = Object.entries(input).flatMap(([name, value]) => {
    const fields = shapes.flatMap(
      ({ properties, additionalProperties: others }) =>
        own(properties, name) ?? (isObject(others) ? others : properties ? [] : {}),
    );
    const choices = choicesOf(fields, root);
    const isLeftOut = value === undefined || (value === null && typesOf(choices)?.includes('null') === false);
    return isLeftOut ? [] : [[name, tidyValue(value, choices, root)]];
  });
  return Object.fromEntries(entries);
}

function tidyValue(given: unknown, choices: readonly Schema[], root: Schema): unknown {
  const types = typesOf(choices);
  if (!types) return given;
  const parsed = typeof given === 'string' && !types.includes('string') ? tryParseJson(given) : undefined;
  const losesDigits = Number.isInteger(parsed) && !Number.isSafeInteger(parsed);
  const value = parsed === undefined || losesDigits || (parsed === null && !types.includes('null')) ? given : parsed;
  const shapes = choices.filter((one) => typesOf([one])?.includes(Array.isArray(value) ? 'array' : 'object'));
  if (!Array.isArray(value)) return isObject(value) ? tidyFields(value, shapes, root) : value;
  return value.map((item, at) => {
    const items = shapes.map(({ items, prefixItems = items }) =>
      Array.isArray(prefixItems) ? prefixItems[at] : items,
    );
    return tidyValue(item, choicesOf(items, root), root);
  });
}

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The plain schemas that `schemas` admit between them, with `$ref`, `allOf`, `anyOf` and `oneOf` written out. */
function choicesOf(schemas: readonly unknown[], root: Schema): Schema[] {
  const choices: Schema[] = [];
  const open = schemas.map((schema): [known: Schema, parts: unknown[]] => [{}, [schema]]);
  for (const [known, parts] of open) {
    if (open.length > MAX_STEPS) return [{}];
    const { $ref, allOf, anyOf, oneOf, ...plain } = (isObject(parts[0]) ? parts[0] : {}) as Schema;
    // zod writes "left out" as a choice that admits nothing.
    if (isObject(plain.not) && Object.keys(plain.not).length === 0) continue;
    const properties = (known.properties ?? plain.properties) && { ...plain.properties, ...known.properties };
    const merged = { ...plain, ...known, properties };
    const rest = [...parts.slice(1), ...listIn(allOf), ...($ref ? [resolveReference(String($ref), root)] : [])];
    const others = listIn(anyOf ?? oneOf);
    if (others.length > 0) for (const other of others) open.push([merged, [other, ...rest]]);
    else if (rest.length > 0) open.push([merged, rest]);
    else choices.push(merged);
  }
  return choices;
}

/** Absent where any value will do. */
function typesOf(choices: readonly Schema[]): string[] | undefined {
  const lists = choices.map((choice) => {
    const { type = choice.properties && 'object', enum: values, nullable } = choice;
    if (type) return [type, nullable === true ? 'null' : []].flat();
    const listed = 'const' in choice ? [choice.const] : listIn(values);
    return listed.map((value) => (value === null ? 'null' : typeof value));
  });
  return lists.length > 0 && lists.every((list) => list.length > 0) ? lists.flat() : undefined;
}
