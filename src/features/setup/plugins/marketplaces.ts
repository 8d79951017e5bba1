// The marketplaces that are known here: harness's own, Claude Code's, and those that the settings name.
import { dirname } from 'node:path';
import type { Context, SettingsLayer } from '../../../plugin/index.ts';
import { absolutePath, attempt, didYouMean, hashOf, type JsonObject } from '../../../util/index.ts';
import { type Catalogue, readCatalogue } from './catalogue.ts';
import { claudeMarketplaces } from './claude.ts';
import { withCopy } from './copy.ts';
import { withFetched } from './fetch.ts';
import { objectOr, textOf } from './folder.ts';
import { inside } from './names.ts';
import { assertSourceAllowed } from './policy.ts';
import { describeSource, isLocal } from './source.ts';
import { PluginStore } from './store.ts';

export interface Marketplace {
  name: string;
  /** `harness`, `Claude Code`, or the settings that name it. */
  origin: string;
  source: JsonObject;
  /** Absent until it has been fetched. */
  location?: string;
}

export async function knownMarketplaces({
  local,
  setup,
  ui,
}: Pick<Context, 'local' | 'setup'> & { ui?: Context['ui'] }): Promise<Marketplace[]> {
  const known = new Map<string, Marketplace>();
  const store = new PluginStore(local, setup);
  const fetched = (source: JsonObject): string | undefined => {
    const copy = attempt(() => store.read('declared', keyOf(source)))?.copy;
    return copy && attempt(() => locationOf(source, store.pathOf(copy)));
  };
  // The user's own outranks a project's of the same name, which would otherwise supply the updates of its plugins.
  const rank = ({ scope }: SettingsLayer): number => Number(scope === 'user' || scope === 'run');
  for (const { source: origin, scope, values } of setup.layers.toSorted((a, b) => rank(a) - rank(b))) {
    for (const [name, value] of Object.entries(objectOr(values.extraKnownMarketplaces))) {
      const source = objectOr(objectOr(value).source);
      const base = scope === 'user' ? dirname(origin) : setup.root;
      const location = isLocal(source) ? absolutePath(String(source.path), base, setup.home) : undefined;
      known.set(name, {
        name,
        origin,
        source: location ? { ...source, path: location } : source,
        location: location ?? fetched(source),
      });
    }
  }
  const claudes = await claudeMarketplaces(setup).catch((error: Error) => ui?.warnOnce(error.message));
  for (const [name, value] of Object.entries(objectOr(claudes))) {
    const { source, installLocation } = objectOr(value);
    known.set(name, {
      name,
      origin: 'Claude Code',
      source: objectOr(source),
      location: fetched(objectOr(source)) ?? textOf(installLocation),
    });
  }
  for (const name of await store.ids('marketplaces')) {
    const { source, copy } = attempt(() => store.read('marketplaces', name)) ?? {};
    if (source)
      known.set(name, { name, origin: 'harness', source, location: locationOf(source, copy && store.pathOf(copy)) });
    else ui?.warnOnce(`The record of the marketplace ${name} can't be read. Add it again.`);
  }
  return [...known.values()];
}

const keyOf = (source: JsonObject): string => hashOf(JSON.stringify(Object.entries(source).sort()));

/** A repository may keep its list at a `path` of its own. */
const locationOf = (source: JsonObject, copy: string | undefined): string =>
  copy ? inside(copy, source.path ?? '.') : String(source.path);

export async function marketplaceNamed(name: string, context: Context): Promise<Marketplace> {
  const known = await knownMarketplaces(context);
  const found = known.find((marketplace) => marketplace.name === name);
  if (found) return found;
  const names = known.map((marketplace) => marketplace.name);
  throw new Error(
    `There is no marketplace ${name}.${didYouMean(name, names) || ' Add it with "plugin marketplace add".'}`,
  );
}

/** Fetches it first, if it is not here yet. */
export async function catalogueOf(marketplace: Marketplace, context: Context): Promise<Catalogue> {
  const { source, location } = marketplace;
  assertSourceAllowed(source, context.setup);
  return location ? readCatalogue(context.local, location) : saveMarketplace(source, context, marketplace);
}

/** Fetches and records it. Without `knownAs` the user is adding it, under its own name, for every project. */
export async function saveMarketplace(source: JsonObject, context: Context, knownAs?: Marketplace): Promise<Catalogue> {
  assertSourceAllowed(source, context.setup);
  const store = new PluginStore(context.local, context.setup);
  let name = '';
  const save = async (copy?: string, path?: string): Promise<boolean> => {
    const catalogue = await readCatalogue(context.local, locationOf(source, path));
    name = knownAs?.name ?? catalogue.name;
    const rival = knownAs ? undefined : (await knownMarketplaces(context)).find((known) => known.name === name);
    // It would otherwise supply the updates of the other's plugins.
    if (rival && describeSource(rival.source) !== describeSource(source))
      throw new Error(`There is a marketplace ${name} already, from ${describeSource(rival.source)}.`);
    if (knownAs && knownAs.origin !== 'harness') await store.write('declared', keyOf(source), { source, copy });
    else await store.write('marketplaces', name, { source, copy });
    return true;
  };
  if (isLocal(source)) await save();
  else if (String(source.url).endsWith('.json')) throw new Error('A marketplace must be a folder or a git repository.');
  else await withFetched(source, context, (folder, boundary) => withCopy(folder, boundary, context, save));
  return catalogueOf(await marketplaceNamed(name, context), context);
}
