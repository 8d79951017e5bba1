export type JsonObject = { [key: string]: unknown };

const MAX_DEPTH = 64;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Returns `undefined` for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  // Throwing is slow, and a missing file often comes as no text.
  if (text === '') return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Looks up a key that came from outside, which may well be `constructor`. */
export function own<T>(table: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** Why a value from outside is too deep to work on, if it is. `JSON.parse` takes more than `JSON.stringify` can. */
export function depthFault(value: unknown): string | undefined {
  return isDeeperThan(MAX_DEPTH, value) ? `is nested over ${MAX_DEPTH} deep` : undefined;
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(depth - 1, child));
}

/** `value` if it is an object, or else an empty one. */
export const objectOr = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** The entries whose keys `isKept` takes. */
export const pick = <T>(values: Record<string, T>, isKept: (key: string) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(values).filter(([key]) => isKept(key)));

/** The value that `keys` lead to, through nested objects. */
export const valueAt = (root: unknown, keys: readonly string[]): unknown =>
  keys.reduce((node, key) => own(objectOr(node), key), root);
