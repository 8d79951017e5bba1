// Which plugins there are, and which of them are on.

import { basename, dirname } from 'node:path';
import { type Host, localCwd, type SettingsLayer, type Setup } from '../../../plugin/index.ts';
import { absolutePath, type JsonObject, messageOf } from '../../../util/index.ts';
import { type Catalogue, readCatalogue } from './catalogue.ts';
import { claudeInstalls, claudeMarketplaces } from './claude.ts';
import { type Contents, GuardError, objectOr, readPlugin, textOf } from './folder.ts';
import { DIRECT, partsOf } from './names.ts';
import { assertSourceAllowed, hasSourcePolicy } from './policy.ts';
import { PluginStore } from './store.ts';

export interface ListedPlugin {
  id: string;
  origin: 'harness' | 'Claude Code' | 'folder' | 'nowhere';
  isEnabled: boolean;
  /** Its folder, or failing that the settings that name it. */
  source: string;
  /** Absent when it can't be read. */
  contents?: Contents;
  faults: string[];
  /** Managed settings turn it on or off. */
  isManaged?: boolean;
  /** Why a guard of its is not in force. */
  guardFault?: string;
}

/** By id: the highest layer that turns it on or off. */
export function switchesOf({ layers }: Setup): Map<string, { isOn: boolean; layer: SettingsLayer }> {
  const switches = layers.flatMap((layer) =>
    Object.entries(objectOr(layer.values.enabledPlugins)).map(
      ([id, value]) => [id, { isOn: value === true || Array.isArray(value), layer }] as const,
    ),
  );
  return new Map(switches);
}

/** Never rejects. Of two that are on and have one name, the first counts. */
export async function listPlugins(host: Host, setup: Setup, which: 'enabled' | 'all'): Promise<ListedPlugin[]> {
  const store = new PluginStore(host, setup);
  const switches = switchesOf(setup);
  const roster = await namedFolders(host, setup);
  const claudes = await claudeInstalls(setup).catch((error: unknown) => new Error(messageOf(error)));
  const ours = setup.readsUserFiles ? await store.ids('installed').catch((): string[] => []) : [];
  const catalogues = new Map<string, Promise<Catalogue | undefined>>();

  /** Claude Code's record leaves out part of what the marketplace declares. */
  async function claudeEntry(id: string): Promise<JsonObject> {
    const { name, marketplace } = partsOf(id);
    const read = async (): Promise<Catalogue | undefined> => {
      const location = textOf(objectOr((await claudeMarketplaces(setup))[marketplace]).installLocation);
      return location ? readCatalogue(host, location) : undefined;
    };
    if (!catalogues.has(marketplace))
      catalogues.set(
        marketplace,
        read().catch(() => undefined),
      );
    return (await catalogues.get(marketplace))?.entries.find((entry) => entry.name === name) ?? { name };
  }

  for (const id of new Set([...switches.keys(), ...ours, ...(claudes instanceof Map ? claudes.keys() : [])])) {
    const { isOn = false, layer } = switches.get(id) ?? {};
    const claude = claudes instanceof Map ? claudes.get(id) : undefined;
    const origin = ours.includes(id) ? 'harness' : claude ? 'Claude Code' : 'nowhere';
    // Those that are part of Claude Code or of --plugin-dir are never installed.
    const isAbsent = origin === 'nowhere' && (!isOn || /@(?:builtin|inline|skills-dir|synced)$/.test(id));
    if (isAbsent || (!isOn && which === 'enabled')) continue;
    const read = async (): Promise<Contents> => {
      const record = origin === 'harness' ? store.read('installed', id) : undefined;
      if (isOn) await assertOriginAllowed(id, record?.source, host, setup);
      if (record?.copy) return readPlugin(host, store.pathOf(record.copy), record.entry);
      if (claude) return readPlugin(host, claude.folder, { ...(await claudeEntry(id)), ...claude.entry });
      throw claudes instanceof Error ? claudes : new Error(`It is not installed. Run "harness plugin install ${id}".`);
    };
    roster.push(
      await listed({ id, origin, isEnabled: isOn, source: layer?.source ?? '', isManaged: layer?.isManaged }, read),
    );
  }
  return roster;
}

/** Those of `--plugin-dir` and `pluginDirs`, which are read where they lie. */
async function namedFolders(host: Host, setup: Setup): Promise<ListedPlugin[]> {
  const roster: ListedPlugin[] = [];
  const banned = [...switchesOf(setup)].filter(([, { isOn, layer }]) => !isOn && layer.isManaged);
  for (const { scope, source, values, isManaged } of setup.layers.toReversed()) {
    for (const path of Array.isArray(values.pluginDirs) ? values.pluginDirs.map(String) : []) {
      const read = async (): Promise<Contents> => {
        // Trust in the setting would outlast a change to the folder.
        if (scope !== 'user' && scope !== 'run') throw new Error('A project can\'t set "pluginDirs". Install it.');
        const folder = absolutePath(
          path,
          scope === 'run' && !isManaged ? localCwd(setup) : dirname(source),
          setup.home,
        );
        if (!isManaged && hasSourcePolicy(setup)) assertSourceAllowed({ source: 'directory', path: folder }, setup);
        const contents = await readPlugin(host, folder);
        const ban = banned.find(([id]) => id.split('@')[0] === contents.name)?.[1];
        if (ban) throw new Error(`${ban.layer.source} turns it off.`);
        return contents;
      };
      const item = await listed({ id: basename(path), origin: 'folder', isEnabled: true, source, isManaged }, read);
      roster.push({ ...item, id: `${item.contents?.name ?? item.id}@inline` });
    }
  }
  return roster;
}

const listed = (known: Omit<ListedPlugin, 'faults'>, read: () => Promise<Contents>): Promise<ListedPlugin> =>
  read().then(
    (contents) => ({
      ...known,
      source: contents.root,
      contents,
      faults: contents.faults,
      guardFault: contents.guardFault,
    }),
    (error: unknown) => {
      // An administrator's plugin may be there to guard, whatever can be seen of it.
      const isGuard = error instanceof GuardError || known.isManaged;
      return { ...known, faults: [messageOf(error)], guardFault: isGuard ? messageOf(error) : undefined };
    },
  );

/** `ownSource` is where a plugin came from that has no marketplace. */
async function assertOriginAllowed(
  id: string,
  ownSource: JsonObject | undefined,
  local: Host,
  setup: Setup,
): Promise<void> {
  if (!hasSourcePolicy(setup)) return;
  const { marketplace } = partsOf(id);
  const known = await (await import('./marketplaces.ts')).knownMarketplaces({ local, setup });
  assertSourceAllowed(
    (marketplace === DIRECT ? ownSource : known.find(({ name }) => name === marketplace)?.source) ?? {},
    setup,
  );
}
