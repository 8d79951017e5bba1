import { join } from 'node:path';
import { defineExtension, type HookName, type Hooks, USER_HOOKS } from '../../../plugin/index.ts';
import { PROJECT_FILES } from '../../../plugin/settings.ts';
import { isObject } from '../../../util/index.ts';
import { sourcesOf } from './sources.ts';

const TEXTS = { type: 'array', items: { type: 'string' } } as const;

const HANDLED = [
  'beforePrompt',
  'beforeTurn',
  'beforeTool',
  'beforeApproval',
  'approvalAsked',
  'afterTool',
  'beforeStop',
  'afterTurn',
  'beforeCompact',
  'afterCompact',
  'sessionEnd',
  'close',
] as const satisfies HookName[];

/** Runs the user's hooks, which are written as for Claude Code. */
export const hooks = defineExtension({
  name: 'hooks',
  settings: {
    hooks: { type: 'object', description: 'What to run at each event: see [Hooks](reference/hooks.md)' },
    disableAllHooks: { type: 'boolean', description: 'Switches off the hooks of settings, plugins and skills' },
    allowedHttpHookUrls: {
      ...TEXTS,
      description: 'The only addresses that `http` hooks may post to, with `*` for anything',
    },
    httpHookAllowedEnvVars: { ...TEXTS, description: 'The only variables that their headers may hold' },
  },
  commands: [
    {
      name: 'hooks',
      description: 'List the hooks, and how each last ran',
      isImmediate: true,
      isSubcommand: true,
      run: async (_args, context) => (await import('./report.ts')).showHooks(context),
    },
  ],
  async needsTrust(host, setup) {
    const paths = setup.readsUserFiles ? PROJECT_FILES.map((file) => join(setup.root, file)) : [];
    const present = (await host.inspect(paths)).flatMap((status, at) => (status && paths[at]) || []);
    return present.length > 0 ? (await import('./scripts.ts')).scriptsNeedingTrust(present, host, setup) : {};
  },
  inventory: async (context) => (await import('./report.ts')).inventoryOf(context),
  check: async (checkup) => (await import('./report.ts')).checkHooks(checkup),
  async load(context) {
    const sources = sourcesOf(context);
    context.provide(USER_HOOKS, sources);
    await sources.read();

    let handlers: Promise<Hooks> | undefined;
    const handle = async (name: HookName, event: never): Promise<unknown> => {
      if (sources.all().length > 0) handlers ??= import('./handlers.ts').then((module) => module.handlersOf(context));
      return (await handlers)?.[name]?.(event);
    };
    return {
      ...Object.fromEntries(HANDLED.map((name) => [name, (event: never) => handle(name, event)])),
      async sessionStart(event) {
        const { settings, setup, depth } = context;
        const file = (isObject(settings.env) && settings.env.CLAUDE_ENV_FILE) || setup.env.CLAUDE_ENV_FILE;
        // It is read now, before the model can have changed it or what it runs.
        if (typeof file === 'string' && file && depth === 0 && !setup.remote)
          await (await import('./env-file.ts')).readEnvFile(file, context);
        await handle('sessionStart', event as never);
      },
      async reload() {
        await sources.read();
        await handle('reload', undefined as never);
      },
    };
  },
});
