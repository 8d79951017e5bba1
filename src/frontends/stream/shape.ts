import { findFault, type Infer, type Schema, UsageError } from '../../util/index.ts';

export const TEXT = { type: 'string' } as const;
export const TEXTS = { type: 'array', items: TEXT } as const;
export const FLAG = { type: 'boolean' } as const;

/**
 * Checks what the client sent, which is called `name` in the error. Unknown fields pass. A field that is `null` counts
 * as absent, since clients in Python write it so.
 */
export async function shaped<const S extends Schema>(name: string, schema: S, value: unknown): Promise<Infer<S>> {
  const given = withoutNulls(value, schema);
  const fault = await findFault(schema, given ?? null);
  if (fault) throw new UsageError(`${[name, ...fault.path].join('.')} ${fault.problem}.`);
  return given as Infer<S>;
}

/** Goes only as deep as the schema, so that what it leaves open, such as a tool's input, is not touched. */
function withoutNulls(value: unknown, { items, properties, additionalProperties }: Schema): unknown {
  if (Array.isArray(value)) return items ? value.map((item) => withoutNulls(item, items)) : value;
  const others = typeof additionalProperties === 'object' ? additionalProperties : undefined;
  if (typeof value !== 'object' || value === null || !(properties || others)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) =>
      field === null ? [] : [[key, withoutNulls(field, properties?.[key] ?? others ?? {})]],
    ),
  );
}
