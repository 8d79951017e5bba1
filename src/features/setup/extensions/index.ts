import { defineExtension, type Host, type Plugin, pluginsOf, type Setup, withWords } from '../../../plugin/index.ts';
import type { Manager } from './manager.ts';
import { foldersOf, PROJECT_FOLDER } from './places.ts';

const isThere = async (host: Host, folder: string | undefined): Promise<boolean> =>
  folder !== undefined && (await host.inspect([folder]))[0] !== undefined;

async function hasAny(host: Host, setup: Setup, plugins: readonly Plugin[]): Promise<boolean> {
  const { user, project } = foldersOf(setup);
  return (
    setup.layers.some(({ values }) => values.extensions) ||
    plugins.some((plugin) => plugin.extensions?.length) ||
    (await isThere(host, user)) ||
    isThere(host, project)
  );
}

/** Modules of the user's own that call `defineExtension`. */
export const extensions = defineExtension({
  name: 'extensions',
  settings: {
    extensions: {
      type: 'array',
      items: { type: 'string' },
      description: 'Further code extensions, or folders of them',
    },
    extensionSettings: { type: 'object', description: 'The settings of each code extension, by its name' },
    extensionTimeout: {
      type: 'number',
      minimum: 0.1,
      maximum: 3600,
      description: 'Seconds that a hook of a code extension may take. By default, 30',
    },
  },
  commands: [
    {
      name: 'extension',
      aliases: ['extensions'],
      argumentHint: '[ACTION]',
      description: 'Show the status of code extensions, or activate or deactivate one',
      isSubcommand: true,
      run: withWords(async (words, context) => (await import('./command.ts')).runExtension(words, context)),
    },
  ],
  async needsTrust(host, setup): Promise<Record<string, string[]>> {
    if (!(await isThere(host, foldersOf(setup).project))) return {};
    const { item } = await (await import('./discovery.ts')).projectCode(host, setup);
    return item ? { [PROJECT_FOLDER]: [item] } : {};
  },
  inventory: async (context) => (await import('./report.ts')).wholeInventory(context),
  async discover(checkup) {
    if (!(await hasAny(checkup.host, checkup.setup, checkup.plugins))) return {};
    return { extensions: await (await import('./report.ts')).importAll(checkup) };
  },
  async load(context) {
    // A child has those that are active in its parent.
    if (context.depth > 0) return undefined;
    let manager: Manager | undefined;
    const sync = async (): Promise<void> => {
      manager ??= (await import('./manager.ts')).managerOf(context);
      await manager.sync();
    };
    const { remote, root, readsUserFiles } = context.setup;
    if (remote && readsUserFiles && (await isThere(context.workspace, `${root}/${PROJECT_FOLDER}`)))
      context.ui.warnOnce(`${PROJECT_FOLDER} is not used: a project on another machine can't run code on this one.`);
    if (await hasAny(context.local, context.setup, await pluginsOf(context))) await sync();
    return {
      reload: sync,
      catchUp: () => manager?.catchUp(),
      async beforePrompt() {
        const refuse = await manager?.missingGuard();
        return refuse ? { refuse } : undefined;
      },
    };
  },
});
