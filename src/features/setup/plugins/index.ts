import {
  defineExtension,
  type Host,
  PLUGIN_NAMES,
  PLUGINS,
  type Plugin,
  type Setup,
  withWords,
} from '../../../plugin/index.ts';
import { withoutPasswords } from '../../../util/index.ts';
import type { OnFault } from './enabled.ts';

const namesAny = ({ layers }: Setup): boolean =>
  layers.some(({ values }) => values.enabledPlugins || values.pluginDirs);

const enabledIn = async (host: Host, setup: Setup, onFault: OnFault = () => {}): Promise<Plugin[]> =>
  namesAny(setup) ? (await import('./enabled.ts')).enabledPlugins(host, setup, onFault) : [];

/** Plugins in Claude Code's format. This finds and installs them; other features put their parts to work. */
export const plugins = defineExtension({
  name: 'plugins',
  settings: {
    enabledPlugins: { type: 'object', description: 'true or false for each installed plugin@marketplace' },
    pluginDirs: { type: 'array', items: { type: 'string' }, description: 'Plugin folders to use where they lie' },
    pluginConfigs: { type: 'object', description: 'The "options" of each plugin@marketplace' },
    extraKnownMarketplaces: { type: 'object', description: 'Further marketplaces by name, each with a "source"' },
  },
  commands: [
    {
      name: 'plugin',
      aliases: ['plugins'],
      argumentHint: '[ACTION | help]',
      description: 'Browse, install, update, enable, disable and remove plugins',
      isSubcommand: true,
      shownArguments: withoutPasswords,
      run: withWords(async (words, context) => (await import('./command.ts')).runPlugin(words, context)),
    },
  ],
  inventory: async (context) => (await import('./report.ts')).inventory(context),
  discover: async ({ host, setup }) => ({ plugins: await enabledIn(host, setup) }),
  check: async (checkup) => (await import('./report.ts')).check(checkup),
  async load(context) {
    if (context.depth > 0) return undefined;
    let brokenGuards: string[] = [];
    const find = async (): Promise<Plugin[]> => {
      brokenGuards = [];
      const enabled = await enabledIn(context.local, context.setup, (text, isGuard) =>
        isGuard ? brokenGuards.push(text) : context.ui.warnOnce(text),
      );
      context.provide(
        PLUGIN_NAMES,
        enabled.map(({ name, variables }) => ({ name, path: variables.CLAUDE_PLUGIN_ROOT })),
      );
      return enabled;
    };
    let found = find();
    context.provide(PLUGINS, { list: () => found });
    await found;
    return {
      beforePrompt: () => (brokenGuards[0] ? { refuse: brokenGuards[0] } : undefined),
      async reload() {
        found = find();
        await found;
      },
    };
  },
});
