// Installing and updating. The user is shown the very copy that will be used, and nothing is recorded before a yes.
import { basename } from 'node:path';
import { type Context, controlOf } from '../../../plugin/index.ts';
import { attempt, didYouMean, isObject, type JsonObject, messageOf, UsageError } from '../../../util/index.ts';
import { CATALOGUE, type Catalogue } from './catalogue.ts';
import { withCopy } from './copy.ts';
import { partsOfPlugin } from './describe.ts';
import { withFetched } from './fetch.ts';
import { type Contents, MANIFEST, objectOr, readJson, readPlugin } from './folder.ts';
import { catalogueOf, knownMarketplaces, type Marketplace, marketplaceNamed, saveMarketplace } from './marketplaces.ts';
import { checkedName, DIRECT, inside, partsOf } from './names.ts';
import { assertSourceAllowed } from './policy.ts';
import type { ListedPlugin } from './roster.ts';
import { describeSource, isLocal, parseSource } from './source.ts';
import { PluginStore, type StoredRecord } from './store.ts';
import { type Scope, writeSwitch } from './switches.ts';

export interface Candidate {
  marketplace: string;
  entry: JsonObject;
  catalogue?: Catalogue;
}

export interface PluginFlags {
  scope?: Scope;
  isAgreed: boolean;
}

export const idOf = ({ entry, marketplace }: Candidate): string => `${entry.name}@${marketplace}`;

/** All that these marketplaces offer. One that can't be read is named, and left out. */
export async function candidatesIn(marketplaces: Marketplace[], context: Context): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const marketplace of marketplaces) {
    try {
      const catalogue = await catalogueOf(marketplace, context);
      candidates.push(...catalogue.entries.map((entry) => ({ marketplace: marketplace.name, entry, catalogue })));
    } catch (error) {
      context.signal.throwIfAborted();
      context.ui.warn(`Marketplace ${marketplace.name}: ${messageOf(error)}`);
    }
  }
  return candidates;
}

/** `wanted` is a name, an id, or the source of one plugin. */
async function candidateFor(wanted: string, context: Context): Promise<Candidate> {
  if (/[/:]|^[.~]/.test(wanted)) return { marketplace: DIRECT, entry: { source: await parseSource(wanted, context) } };
  const { name, marketplace } = partsOf(wanted);
  const searched = marketplace ? [await marketplaceNamed(marketplace, context)] : await knownMarketplaces(context);
  const offered = await candidatesIn(searched, context);
  const matches = offered.filter(({ entry }) => entry.name === name);
  if (matches.length > 1) throw new UsageError(`Say which: ${matches.map(idOf).join(' or ')}.`);
  if (matches[0]) return matches[0];
  const names = offered.map(({ entry }) => String(entry.name));
  throw new Error(`No marketplace offers ${wanted}.${didYouMean(name, names) || ' See "plugin browse".'}`);
}

/** Gives its id, or `undefined` when the user said no. */
export async function install(wanted: string, flags: PluginFlags, context: Context): Promise<string | undefined> {
  const { setup, local } = context;
  const store = new PluginStore(local, setup);
  return withApproved(await candidateFor(wanted, context), 'Install', flags, context, (id, record) =>
    controlOf(context).reload(async () => {
      // First, since it is the likelier to fail, and alone does no harm.
      await writeSwitch(id, true, flags.scope ?? 'user', setup);
      await store.write('installed', id, record);
    }),
  );
}

/** One of Claude Code's gets a copy of harness's own. It asks only when what the plugin runs has changed. */
export async function update(
  { id, contents }: ListedPlugin,
  flags: PluginFlags,
  context: Context,
): Promise<string | undefined> {
  const store = new PluginStore(context.local, context.setup);
  const { name, marketplace } = partsOf(id);
  const direct = marketplace === DIRECT && {
    marketplace,
    entry: { name, source: store.read('installed', id)?.source },
  };
  if (!direct) await refresh(await marketplaceNamed(marketplace, context), context);
  const candidate = direct || (await candidateFor(id, context));
  return withApproved(candidate, 'Update', { ...flags, agreedTo: contents }, context, (_id, record) =>
    controlOf(context).reload(() => store.write('installed', id, record)),
  );
}

export async function refresh(marketplace: Marketplace, context: Context): Promise<void> {
  if (!isLocal(marketplace.source)) await saveMarketplace(marketplace.source, context, marketplace);
}

async function withApproved(
  { marketplace, entry, catalogue }: Candidate,
  verb: 'Install' | 'Update',
  { isAgreed, agreedTo }: PluginFlags & { agreedTo?: Contents },
  context: Context,
  commit: (id: string, record: StoredRecord) => Promise<void>,
): Promise<string | undefined> {
  const { local, ui, setup } = context;
  const source = sourceOf(entry, catalogue);
  // A marketplace was checked when its catalogue was read.
  if (!catalogue) assertSourceAllowed(source, setup);
  let id = '';

  async function decide(copy: string, path: string): Promise<boolean> {
    const name = checkedName(entry.name ?? (await ownNameOf(path, source)));
    id = `${name}@${checkedName(marketplace)}`;
    const contents = await readPlugin(local, path, { ...entry, name });
    const rows = partsOfPlugin(contents);
    if (rows.length === 0 && !catalogue) throw new Error(`${describeSource(source)} holds no plugin.`);
    if (!agreedTo || JSON.stringify(rows) !== JSON.stringify(partsOfPlugin(agreedTo))) {
      const title = `${[id, contents.version].filter(Boolean).join(' ')}, from ${describeSource(source)}, can run these as you:`;
      ui.show({ kind: 'table', title, rows });
      if (!isAgreed && !ui.interactive)
        throw new UsageError(`Nothing was changed. To ${verb.toLowerCase()} it, add --yes.`);
      if (!isAgreed && !(await ui.confirm(`${verb} ${id}?`))) return false;
    }
    await commit(id, { source, copy, entry: { ...entry, name } }).catch((error: unknown) => {
      // Once it is recorded the copy must stay, whatever became of the reload.
      if (attempt(() => new PluginStore(local, setup).read('installed', id))?.copy !== copy) throw error;
      ui.warn(messageOf(error));
    });
    return true;
  }

  const copy = (folder: string, boundary: string): Promise<boolean> => withCopy(folder, boundary, context, decide);
  const isBundled = catalogue && !isObject(entry.source);
  const isDone = await (isBundled ? copy(String(source.path), catalogue.root) : withFetched(source, context, copy));
  return isDone ? id : undefined;
}

function sourceOf({ source }: JsonObject, catalogue: Catalogue | undefined): JsonObject {
  if (catalogue && !isObject(source)) {
    const { root, pluginRoot } = catalogue;
    const isBare = typeof source === 'string' && /^\w/.test(source);
    return { source: 'directory', path: inside(root, isBare ? `${pluginRoot}/${source}` : source) };
  }
  if (catalogue && isLocal(objectOr(source))) throw new Error('A marketplace can name only folders of its own.');
  return objectOr(source);
}

async function ownNameOf(folder: string, { path, url, repo }: JsonObject): Promise<unknown> {
  const manifest = await readJson(inside(folder, MANIFEST));
  if (!manifest && (await readJson(inside(folder, CATALOGUE))))
    throw new UsageError('That is a marketplace. Add it with "plugin marketplace add".');
  return manifest?.name ?? basename(String(path ?? url ?? repo), '.git');
}
