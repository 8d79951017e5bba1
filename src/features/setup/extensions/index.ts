import { type Context, defineExtension, type Host, pluginsOf } from '../../../plugin/index.ts';
import type { Manager } from './manager.ts';
import { foldersOf, PROJECT_FOLDER } from './places.ts';

const isThere = async (host: Host, folder: string | undefined): Promise<boolean> =>
  folder !== undefined && (await host.inspect([folder]))[0] !== undefined;

async function hasAny(context: Context): Promise<boolean> {
  const { local, setup } = context;
  const { user, project } = foldersOf(setup);
  return (
    setup.layers.some(({ values }) => values.extensions) ||
    (await pluginsOf(context)).some((plugin) => plugin.extensions?.length) ||
    (await isThere(local, user)) ||
    isThere(local, project)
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
      run: async (args, context) => (await import('./command.ts')).runExtension(args, context),
    },
  ],
  async needsTrust(host, setup): Promise<Record<string, string[]>> {
    if (!(await isThere(host, foldersOf(setup).project))) return {};
    const { item } = await (await import('./discovery.ts')).projectCode(host, setup);
    return item ? { [PROJECT_FOLDER]: [item] } : {};
  },
  inventory: async (context) => (await import('./report.ts')).inventory(context),
  check: async (checkup) => (await import('./report.ts')).check(checkup),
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
    if (await hasAny(context)) await sync();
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
