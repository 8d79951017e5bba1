import { isObject, type JsonObject } from '../core/json.ts';

/** Lists under these keys add up across layers. Any other list replaces the one below it. */
const ADDITIVE = new Set(['permissions', 'hooks']);

/** These mean something only for the provider or address that they were set beside. */
const OF_A_PROVIDER = ['baseURL', 'apiKey', 'authToken', 'model', 'smallModel', 'fallbackModel'];

/** Merges layers of settings, given lowest first. */
export function mergeLayers(layers: readonly JsonObject[]): JsonObject {
  const provider = layers.findLast((layer) => layer.provider !== undefined)?.provider;
  const forChosenProvider = (layer: JsonObject): JsonObject =>
    layer.provider === undefined || layer.provider === provider
      ? layer
      : Object.fromEntries(Object.entries(layer).filter(([key]) => !OF_A_PROVIDER.includes(key)));
  return layers.map(forChosenProvider).reduce((lower, higher) => merge(lower, higher, undefined), {});
}

function merge(lower: JsonObject, higher: JsonObject, additive: boolean | undefined): JsonObject {
  const merged = { ...lower };
  for (const [key, value] of Object.entries(higher)) {
    if (value === undefined || key === '__proto__') continue;
    const below = Object.hasOwn(lower, key) ? lower[key] : undefined;
    const adds = additive ?? ADDITIVE.has(key);
    if (isObject(value)) merged[key] = merge(isObject(below) ? below : {}, value, adds);
    else merged[key] = adds && Array.isArray(below) && Array.isArray(value) ? [...below, ...value] : value;
  }
  return merged;
}
