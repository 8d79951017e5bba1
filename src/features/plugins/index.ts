import { defineExtension, type Setup } from '../../core/extension.ts';
import { PLUGINS, type Plugin } from '../../core/plugins.ts';

const namesAny = ({ layers }: Setup): boolean =>
  layers.some(({ values }) => values.enabledPlugins || values.pluginDirs);

/** Plugins in Claude Code's format. This finds and installs them; other features put their parts to work. */
export const plugins = defineExtension({
  name: 'plugins',
  settings: {
    enabledPlugins: { type: 'object', description: 'true or false for each installed plugin@marketplace' },
    pluginDirs: { type: 'array', items: { type: 'string' }, description: 'Plugin folders to use where they lie' },
    pluginConfigs: { type: 'object', description: 'The "options" of each plugin@marketplace' },
    extraKnownMarketplaces: { type: 'object', description: 'Further marketplaces by name, each with a "source"' },
  },
  claudeKeys: ['enabledPlugins', 'pluginConfigs', 'extraKnownMarketplaces'],
  async load(context) {
    if (context.depth > 0) return undefined;
    const told = new Set<string>();
    const find = async (): Promise<Plugin[]> =>
      namesAny(context.setup) ? (await import('./enabled.ts')).enabledPlugins(context, told) : [];
    let found = find();
    context.provide(PLUGINS, { list: () => found });
    await found;
    return {
      async reload() {
        found = find();
        await found;
      },
    };
  },
});
