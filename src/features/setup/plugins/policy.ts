// Where managed settings let plugins come from.

import type { Setup } from '../../../plugin/index.ts';
import { allowList, denyLists } from '../../../plugin/settings.ts';
import { attempt, isObject, type JsonObject } from '../../../util/index.ts';
import { describeSource, gitUrlOf, isLocal } from './source.ts';

export const hasSourcePolicy = ({ layers }: Setup): boolean =>
  layers.some(({ values }) => values.strictKnownMarketplaces || values.blockedMarketplaces);

/** Throws for a marketplace, or a plugin without one, that may not be used. `{}` is a source that is not known. */
export function assertSourceAllowed(source: JsonObject, { layers }: Setup): void {
  const isIn = (entries: unknown[]): boolean => entries.filter(isObject).some((entry) => covers(entry, source));
  const blocking = denyLists(layers, 'blockedMarketplaces').find(({ entries }) => isIn(entries));
  const allowed = allowList(layers, 'strictKnownMarketplaces');
  const place = describeSource(source) || 'Its marketplace';
  if (blocking) throw new Error(`${place} is in ${blocking.name}.`);
  if (allowed && !isIn(allowed.entries)) throw new Error(`${place} is not in ${allowed.name}.`);
}

/** An entry without a `ref` or `path` covers every one. */
function covers(entry: JsonObject, source: JsonObject): boolean {
  const place = placeOf(source);
  if (!place) return false;
  if (entry.source === 'pathPattern') return isLocal(source) && new RegExp(String(entry.pathPattern)).test(place);
  if (entry.source === 'hostPattern')
    return !isLocal(source) && new RegExp(String(entry.hostPattern)).test(place.split('/')[0] ?? '');
  const [, owner] = /^([\w.-]+)\/\*$/.exec(String(entry.repo)) ?? [];
  const isSamePlace = owner ? place.startsWith(`github.com/${owner.toLowerCase()}/`) : placeOf(entry) === place;
  return (
    isSamePlace &&
    (isLocal(entry) || ['ref', 'path'].every((key) => entry[key] === undefined || entry[key] === source[key]))
  );
}

/** A folder's path, or a repository as `host/owner/name` however its address is spelt. */
function placeOf(source: JsonObject): string | undefined {
  if (isLocal(source)) return String(source.path).replace(/\/+$/, '');
  if (source.source === 'npm') return `npm/${source.package}`;
  return attempt(() => gitUrlOf(source))
    ?.replace(
      /^(?:\w+:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?|[^/]*@([^/:]*):)\/*/,
      (_all, host, scpHost) => `${host ?? scpHost}/`,
    )
    .replace(/(?:\.git)?\/*$/, '')
    .toLowerCase();
}
