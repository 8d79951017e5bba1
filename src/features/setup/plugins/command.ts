import { type Context, controlOf } from '../../../plugin/index.ts';
import { didYouMean, messageOf, oneLine, own, plural, UsageError } from '../../../util/index.ts';
import { partsOfPlugin } from './describe.ts';
import { objectOr, textOf } from './folder.ts';
import { candidatesIn, idOf, install, type PluginFlags, refresh, update } from './install.ts';
import { knownMarketplaces, marketplaceNamed, saveMarketplace } from './marketplaces.ts';
import { partsOf } from './names.ts';
import { type ListedPlugin, listPlugins, switchesOf } from './roster.ts';
import { describeSource, parseSource } from './source.ts';
import { PluginStore } from './store.ts';
import { SCOPES, writeSwitch } from './switches.ts';

const USAGE = `Use one of:
  plugin list | browse [WORDS] | show NAME
  plugin install NAME[@MARKETPLACE] | FOLDER | GIT-URL [--scope user|project|local] [--yes]
  plugin update [NAME] [--yes] | enable NAME | disable NAME | remove NAME
  plugin marketplace list | add FOLDER | add GIT-URL | add OWNER/REPO | update [NAME] | remove NAME`;

const NO_MARKETPLACE = 'Add a marketplace with "plugin marketplace add", and a folder, a git URL or owner/repo.';

type Action = (subject: string, context: Context, flags: PluginFlags) => Promise<void>;

const ACTIONS: Record<string, Action> = {
  '': menu,
  help: async (_subject, { ui }) => ui.show(USAGE),
  list,
  browse,
  search: browse,
  show,
  install: installOne,
  update: updateSome,
  enable: (name, context, flags) => turn(true, name, context, flags),
  disable: (name, context, flags) => turn(false, name, context, flags),
  remove,
  uninstall: remove,
  marketplace: listMarketplaces,
  'marketplace list': listMarketplaces,
  'marketplace add': addMarketplace,
  'marketplace update': updateMarketplaces,
  'marketplace remove': removeMarketplace,
};

export async function runPlugin(argv: string[], context: Context): Promise<void> {
  const { words, flags } = readFlags(argv);
  const verb = words.splice(0, words[0] === 'marketplace' ? 2 : 1).join(' ');
  const action = own(ACTIONS, verb);
  if (!action) throw new UsageError(`There is no "plugin ${verb}".${didYouMean(verb, Object.keys(ACTIONS))} ${USAGE}`);
  await action(words.join(' '), context, flags);
}

function readFlags(given: string[]): { words: string[]; flags: PluginFlags } {
  const words: string[] = [];
  const flags: PluginFlags = { isAgreed: false };
  const rest = given.flatMap((word) => (word.startsWith('--scope=') ? word.split('=') : word));
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--yes' || word === '-y') flags.isAgreed = true;
    else if (word === '--scope' || word === '-s') {
      const value = rest.shift();
      flags.scope = SCOPES.find((scope) => scope === value);
      if (!flags.scope) throw new UsageError(`--scope must be one of ${SCOPES.join(', ')}.`);
    } else if (word.startsWith('-')) throw new UsageError(`There is no flag ${word}. ${USAGE}`);
    else words.push(word);
  }
  return { words, flags };
}

function required(subject: string): string {
  if (!subject) throw new UsageError(`Say which one. ${USAGE}`);
  return subject;
}

const allPlugins = ({ local, setup }: Context): Promise<ListedPlugin[]> => listPlugins(local, setup, 'all');
const stateOf = ({ contents, isEnabled }: ListedPlugin): string =>
  !contents ? 'broken' : isEnabled ? 'enabled' : 'disabled';

async function named(name: string, context: Context): Promise<ListedPlugin> {
  const roster = await allPlugins(context);
  const matches = roster.filter(({ id }) => [id, partsOf(id).name].includes(required(name)));
  if (matches.length > 1) throw new UsageError(`Say which: ${matches.map(({ id }) => id).join(' or ')}.`);
  if (matches[0]) return matches[0];
  const names = roster.map(({ id }) => partsOf(id).name);
  throw new UsageError(`No plugin ${required(name)} is installed.${didYouMean(name, names)}`);
}

async function menu(_subject: string, context: Context, flags: PluginFlags): Promise<void> {
  const { ui } = context;
  if (!ui.interactive) return list('', context);
  const roster = await allPlugins(context);
  const chosen = await ui.select('Plugins', [
    ...roster.map((plugin) => ({ value: plugin.id, label: plugin.id, detail: stateOf(plugin) })),
    { value: 'browse', label: 'Browse the marketplaces' },
    { value: 'add', label: 'Add a marketplace' },
  ]);
  if (chosen === 'browse') return browse('', context, flags);
  if (chosen === 'add') {
    const source = (await ui.input('A folder, a git URL or owner/repo'))?.trim();
    return source ? addMarketplace(source, context) : undefined;
  }
  const plugin = roster.find(({ id }) => id === chosen);
  if (!plugin) return;
  const verbs = {
    harness: ['show', plugin.isEnabled ? 'disable' : 'enable', 'update', 'remove'],
    'Claude Code': ['show', plugin.isEnabled ? 'disable' : 'enable', 'update'],
    folder: ['show'],
    nowhere: ['install', 'disable'],
  }[plugin.origin];
  const verb = await ui.select(
    plugin.id,
    verbs.map((value) => ({ value, label: value })),
  );
  if (verb) await ACTIONS[verb]?.(plugin.id, context, flags);
}

async function list(_subject: string, context: Context): Promise<void> {
  const rows = (await allPlugins(context)).map((plugin) => {
    const { id, contents, origin, faults } = plugin;
    return [id, contents?.version ?? '', stateOf(plugin), origin, oneLine(faults[0] ?? contents?.description ?? '')];
  });
  context.ui.show(rows.length > 0 ? { kind: 'table', rows } : 'No plugins are installed. See "plugin browse".');
}

async function browse(query: string, context: Context, flags: PluginFlags): Promise<void> {
  const { ui } = context;
  const marketplaces = await knownMarketplaces(context);
  if (marketplaces.length === 0) return ui.show(NO_MARKETPLACE);
  const installed = (await allPlugins(context)).flatMap(({ id, contents }) => (contents ? id : []));
  const choices = (await candidatesIn(marketplaces, context))
    .map((candidate) => {
      const id = idOf(candidate);
      const description = oneLine(textOf(candidate.entry.description) ?? '', 300);
      return {
        value: id,
        label: oneLine(id),
        detail: installed.includes(id) ? `(installed) ${description}` : description,
      };
    })
    .filter(({ label, detail }) =>
      query.split(' ').every((word) => `${label} ${detail}`.toLowerCase().includes(word.toLowerCase())),
    );
  if (choices.length === 0) return ui.show('No plugin matches.');
  if (!ui.interactive) return ui.show({ kind: 'table', rows: choices.map(({ label, detail }) => [label, detail]) });
  const id = await ui.select('Install a plugin', choices);
  if (id) await installOne(id, context, flags);
}

async function show(name: string, context: Context): Promise<void> {
  const plugin = await named(name, context);
  const { id, contents, source, faults } = plugin;
  const rows = contents ? partsOfPlugin(contents) : faults.map((fault) => ['Fault', fault]);
  context.ui.show({ kind: 'table', title: `${id} (${stateOf(plugin)}), in ${source}`, rows });
}

async function installOne(wanted: string, context: Context, flags: PluginFlags): Promise<void> {
  const id = await install(required(wanted), flags, context);
  context.ui.show(id ? `Installed ${id}.` : 'Nothing was installed.');
  if (id) warnUnless(true, id, context);
}

async function updateSome(name: string, context: Context, flags: PluginFlags): Promise<void> {
  const plugins = name
    ? [await named(name, context)]
    : (await allPlugins(context)).filter(({ origin }) => origin === 'harness');
  if (plugins.length === 0) context.ui.show('There is nothing to update.');
  await forEach(plugins, context, async (plugin) => {
    if (plugin.origin === 'folder') throw new UsageError(`${plugin.id} is read where it lies. Use /reload.`);
    const isUpdated = await update(plugin, flags, context);
    const version = (await named(plugin.id, context)).contents?.version;
    context.ui.show(
      isUpdated ? `${plugin.id} is up to date${version ? `, at ${version}` : ''}.` : `${plugin.id} is as it was.`,
    );
  });
}

/** One that fails does not stop the rest. */
async function forEach<T>(items: T[], { signal }: Context, work: (item: T) => Promise<void>): Promise<void> {
  const errors: unknown[] = [];
  for (const item of items) {
    signal.throwIfAborted();
    await work(item).catch((error: unknown) => errors.push(error));
  }
  if (errors.length > 0) throw errors.length === 1 ? errors[0] : new Error(errors.map(messageOf).join('\n'));
}

async function turn(isOn: boolean, name: string, context: Context, { scope }: PluginFlags): Promise<void> {
  const { id, origin } = await named(name, context);
  if (origin === 'folder') throw new UsageError(`${id} comes from --plugin-dir or "pluginDirs". Change that.`);
  // What a project shares is overruled for this user alone.
  const deciding = switchesOf(context.setup).get(id)?.layer.scope;
  const usual = deciding === 'project' || deciding === 'local' ? 'local' : 'user';
  await controlOf(context).reload(() => writeSwitch(id, isOn, scope ?? usual, context.setup));
  if (warnUnless(isOn, id, context)) context.ui.show(`${isOn ? 'Enabled' : 'Disabled'} ${id}.`);
}

/** Says whether the plugin is now as it was meant to be. */
function warnUnless(isOn: boolean, id: string, { setup, ui }: Context): boolean {
  const { isOn: isNowOn = false, layer } = switchesOf(setup).get(id) ?? {};
  const reason = layer ? `${layer.source} has the last word` : 'this project is not trusted. Run "harness trust"';
  if (isNowOn !== isOn) ui.warn(`${id} is still ${isNowOn ? 'on' : 'off'}, because ${reason}.`);
  return isNowOn === isOn;
}

async function remove(name: string, context: Context): Promise<void> {
  const { local, setup, ui } = context;
  const { id, origin } = await named(name, context);
  if (origin !== 'harness')
    throw new UsageError(`${id} was not installed by harness, so its files stay. Use "plugin disable ${id}".`);
  const scopes = SCOPES.filter((scope) =>
    setup.layers.some(
      (layer) => layer.scope === scope && !layer.isClaudes && Object.hasOwn(objectOr(layer.values.enabledPlugins), id),
    ),
  );
  // Its servers are stopped before their files go.
  await controlOf(context).reload(async () => {
    for (const scope of scopes) await writeSwitch(id, undefined, scope, setup);
  });
  await new PluginStore(local, setup).remove('installed', id);
  const remaining = switchesOf(setup).get(id);
  if (remaining?.isOn) await controlOf(context).reload();
  ui.show(`Removed ${id}.${remaining?.isOn ? ` ${remaining.layer.source} still turns it on.` : ''}`);
}

async function listMarketplaces(_subject: string, context: Context): Promise<void> {
  const rows = (await knownMarketplaces(context)).map(({ name, source, origin }) => [
    name,
    describeSource(source),
    origin,
  ]);
  context.ui.show(rows.length > 0 ? { kind: 'table', rows } : NO_MARKETPLACE);
}

async function addMarketplace(source: string, context: Context): Promise<void> {
  const { name, entries } = await saveMarketplace(await parseSource(required(source), context), context);
  context.ui.show(`Added ${name}, with ${plural(entries.length, 'plugin')}. See "plugin browse".`);
}

async function updateMarketplaces(name: string, context: Context): Promise<void> {
  const marketplaces = name ? [await marketplaceNamed(name, context)] : await knownMarketplaces(context);
  await forEach(marketplaces, context, async (marketplace) => {
    await refresh(marketplace, context);
    context.ui.show(`${marketplace.name} is up to date.`);
  });
}

async function removeMarketplace(name: string, context: Context): Promise<void> {
  const { origin } = await marketplaceNamed(required(name), context);
  if (origin !== 'harness') throw new UsageError(`${name} comes from ${origin}. Remove it there.`);
  await new PluginStore(context.local, context.setup).remove('marketplaces', name);
  context.ui.show(`Removed ${name}. The plugins that came from it stay installed.`);
}
