import type { Schema as LibrarySchema, ValidationResult } from '@cfworker/json-schema';
import { valueAt } from './json.ts';
import type { Schema } from './schema.ts';

/** These keywords only report that something below them failed. */
const WRAPPERS = new Set([
  'properties',
  'additionalProperties',
  'patternProperties',
  'items',
  'prefixItems',
  '$ref',
  'allOf',
]);

const TYPE_NAMES: Record<string, string> = {
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

const segmentsOf = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((segment) => decodeURI(segment).replaceAll('~1', '/').replaceAll('~0', '~'));

/** The first thing wrong with `value`, which must be JSON data. */
export async function findFault(schema: Schema, value: unknown): Promise<SchemaFault | undefined> {
  const { validate } = await import('@cfworker/json-schema');
  try {
    // The validator annotates the schema that it is given.
    return faultIn(validate(value, structuredClone(schema) as LibrarySchema, '2020-12'), schema);
  } catch (error) {
    // The validator puts each key into a URI.
    if (error instanceof URIError) return { path: [], problem: 'has a key with half a character in it' };
    throw error;
  }
}

function faultIn({ errors }: ValidationResult, schema: Schema): SchemaFault | undefined {
  const error = errors.find(({ keyword }) => !WRAPPERS.has(keyword)) ?? errors[0];
  if (!error) return undefined;

  const path = segmentsOf(error.instanceLocation);
  const expected = valueAt(schema, segmentsOf(error.keywordLocation));
  const missing = error.keyword === 'required' ? /"(.*)"/.exec(error.error)?.[1] : undefined;
  if (missing) return { path: [...path, missing], problem: 'is required' };
  if (error.keyword === 'false') return { path, problem: 'is not a known field' };
  return { path, problem: describe(error.keyword, expected) ?? `is wrong: ${error.error.replace(/\.$/, '')}` };
}

function describe(keyword: string, expected: unknown): string | undefined {
  if (expected === undefined) return undefined;
  const choices = [expected].flat().map(String);
  switch (keyword) {
    case 'type':
      return `must be ${choices.map((type) => TYPE_NAMES[type] ?? `a ${type}`).join(' or ')}`;
    case 'enum':
      return `must be one of ${choices.join(', ')}`;
    case 'minimum':
      return `must be at least ${expected}`;
    case 'maximum':
      return `must be at most ${expected}`;
    default:
      return keyword === 'minLength' && expected === 1 ? 'must not be empty' : undefined;
  }
}

export interface SchemaFault {
  /** The keys that lead to the wrong value. */
  path: string[];
  /** Completes a sentence that starts with the value's name. */
  problem: string;
}
