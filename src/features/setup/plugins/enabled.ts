// The plugins that are on, as other features take them.

import { makePrivateFolder } from '../../../plugin/files.ts';
import type { Host, Plugin, Setup } from '../../../plugin/index.ts';
import { attempt, distinct, type JsonObject, own } from '../../../util/index.ts';
import { type Contents, objectOr } from './folder.ts';
import { listPlugins } from './roster.ts';
import { PluginStore } from './store.ts';

/** `isGuard` is set for a fault that takes a guard out of force. */
export type OnFault = (text: string, isGuard: boolean) => void;

/** Of two with one name an administrator's counts, and then the first. */
export async function enabledPlugins(local: Host, setup: Setup, onFault: OnFault): Promise<Plugin[]> {
  const roster = await listPlugins(local, setup, 'enabled');
  for (const { id, faults, guardFault } of roster) {
    for (const fault of faults) onFault(`Plugin ${id}: ${fault}`, false);
    if (guardFault) onFault(`the plugin ${id} may guard it, and can't be read. ${guardFault}`, true);
  }
  const store = new PluginStore(local, setup);
  const plugins = roster.flatMap(({ id, contents, isManaged }) => {
    if (!contents) return [];
    const data = attempt(() => store.dataOf(id)) ?? store.dataOf(`${contents.name}@inline`);
    attempt(() => makePrivateFolder(data));
    return { ...configured(contents, data, optionsOf(id, contents, setup)), isManaged };
  });
  return distinct([...plugins.filter(({ isManaged }) => isManaged), ...plugins]);
}

/** The defaults in its `userConfig`, under the user's `pluginConfigs`. */
function optionsOf(id: string, { userConfig }: Contents, { layers }: Setup): Record<string, string> {
  const given: JsonObject = Object.assign(
    {},
    ...layers.map(({ values }) => objectOr(objectOr(own(objectOr(values.pluginConfigs), id)).options)),
  );
  const options = Object.entries(userConfig).flatMap(([key, option]) => {
    const value = own(given, key) ?? objectOr(option).default;
    return value === undefined || !/^\w+$/.test(key) ? [] : [[key, String(value)]];
  });
  return Object.fromEntries(options);
}

/** Options are filled in only where no shell reads them. Hooks have them as variables. */
function configured(contents: Contents, data: string, options: Record<string, string>): Plugin {
  const fill = (_key: string, value: unknown): unknown =>
    typeof value === 'string'
      ? value.replace(/\$\{user_config\.(\w+)\}/g, (whole, key: string) => own(options, key) ?? whole)
      : value;
  const variables = Object.entries(options).map(([key, value]) => [`CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}`, value]);
  return {
    ...contents,
    variables: { ...Object.fromEntries(variables), CLAUDE_PLUGIN_ROOT: contents.root, CLAUDE_PLUGIN_DATA: data },
    mcpServers: JSON.parse(JSON.stringify(contents.mcpServers), fill),
    lspServers: JSON.parse(JSON.stringify(contents.lspServers), fill),
  };
}
