// What the layers of settings say together, where the highest does not simply win.
import type { SettingsLayer } from '../core/setup.ts';

/** The source that turns a restriction on. No other can turn it off. */
export const sourceThatSets = (layers: readonly SettingsLayer[], key: string): string | undefined =>
  layers.findLast(({ values }) => values[key] === true)?.source;

export interface Listing {
  entries: unknown[];
  /** Names the setting and its file, for a message. */
  name: string;
}

/** Every layer's list of that name. */
export const denyLists = (layers: readonly SettingsLayer[], key: string): Listing[] =>
  layers.flatMap(({ values, source }) =>
    Array.isArray(values[key]) ? { entries: values[key], name: `${key} in ${source}` } : [],
  );

/**
 * The list of the highest authority that has one: an administrator, then the user, then the project. So nobody widens
 * a list that was set above them. `undefined` when there is none, which allows everything.
 */
export function allowList(layers: readonly SettingsLayer[], key: string): Listing | undefined {
  const users = layers.filter(({ scope }) => scope === 'user' || scope === 'run');
  const lists = [layers.filter(({ isManaged }) => isManaged), users, layers]
    .map((group) => denyLists(group, key))
    .find(({ length }) => length > 0);
  const last = lists?.at(-1);
  return lists && last && { entries: lists.flatMap(({ entries }) => entries), name: last.name };
}
