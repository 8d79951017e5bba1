import { isObject, own } from './json.ts';

/** A JSON Schema. Tool inputs and settings are declared in it, so what is written is what the model is sent. */
export interface Schema {
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly properties?: { readonly [name: string]: Schema };
  readonly required?: readonly string[];
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;
  readonly [keyword: string]: unknown;
}

type Primitives = { string: string; number: number; integer: number; boolean: boolean };

type RequiredNames<S> = S extends { required: readonly (infer Name)[] } ? Name : never;

type Fields<Properties, Required> = {
  -readonly [Name in keyof Properties as Name extends Required ? Name : never]: Infer<Properties[Name]>;
} & {
  -readonly [Name in keyof Properties as Name extends Required ? never : Name]?: Infer<Properties[Name]>;
};

/** The type of the values that a literal schema admits. */
export type Infer<S> = S extends { enum: readonly (infer Value)[] }
  ? Value
  : S extends { type: infer Name extends keyof Primitives }
    ? Primitives[Name]
    : S extends { items: infer Item }
      ? Infer<Item>[]
      : S extends { properties: infer Properties }
        ? Fields<Properties, RequiredNames<S>>
        : S extends { additionalProperties: infer Value extends object }
          ? Record<string, Infer<Value>>
          : S extends { type: 'object' }
            ? Record<string, unknown>
            : unknown;

/** What a `$ref` within `root` points at. */
export function resolveReference(pointer: string, root: Schema): unknown {
  const [base, ...keys] = pointer.split('/');
  const step = (node: unknown, key: string): unknown => {
    if (Array.isArray(node)) return node[Number(key)];
    return isObject(node) ? own(node, key.replaceAll('~1', '/').replaceAll('~0', '~')) : undefined;
  };
  return base === '#' ? keys.reduce(step, root) : undefined;
}
