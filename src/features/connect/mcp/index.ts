import {
  type Content,
  type Context,
  callsOf,
  defineExtension,
  type Hooks,
  type Host,
  pluginsOf,
  type Setup,
  withWords,
} from '../../../plugin/index.ts';
import type { Hub } from './hub.ts';
import { claudeFile, projectFiles } from './places.ts';

const NAMES = { type: 'array', items: { type: 'string' } } as const;
const SERVERS = {
  type: 'array',
  items: {
    type: ['object', 'string'],
    properties: { serverName: { type: 'string' }, serverUrl: { type: 'string' }, serverCommand: NAMES },
    additionalProperties: false,
    minProperties: 1,
    maxProperties: 1,
  },
} as const;

const hubOf = async (context: Context): Promise<Hub> => context.once((await import('./hub.ts')).createHub);

async function hasAny(paths: string[], host: Host, { readsUserFiles }: Setup): Promise<boolean> {
  return readsUserFiles && (await host.inspect(paths)).some(Boolean);
}

async function mayHaveServers(context: Context): Promise<boolean> {
  const { setup, local, workspace } = context;
  return (
    setup.layers.some(({ values }) => values.mcpServers || values.managedMcpServers) ||
    (await hasAny([claudeFile(setup)], local, setup)) ||
    (await hasAny(projectFiles(setup), workspace, setup)) ||
    (await pluginsOf(context)).some(({ mcpServers }) => Object.keys(mcpServers).length > 0)
  );
}

async function load(context: Context): Promise<Hooks | undefined> {
  if (context.depth > 0) return undefined;
  let hub: Hub | undefined;
  const typed: Content[] = [];
  const reload = async (): Promise<void> => {
    hub ??= (await mayHaveServers(context)) ? await hubOf(context) : undefined;
    await hub?.read();
  };
  await reload();
  return {
    reload,
    sessionStart: () => hub?.startRelayed(),
    beforePrompt: ({ prompt }) =>
      void typed.push(...prompt.filter((part) => part.type === 'text' && /@\S+:/.test(part.text))),
    async beforeTurn({ prompt }) {
      const mentioning = typed.splice(0);
      // Here too, so that what is known already comes before the user's words.
      hub?.brief();
      // A resumed session may have lost its last server.
      if (!hub && context.log.pinned('mcp')) (await import('./briefing.ts')).briefModel([], false, context, new Set());
      if (hub && mentioning.length > 0)
        await (await import('./mentions.ts')).attachResources(prompt, mentioning, hub, context);
    },
    beforeTool: (intent) => hub?.adviceOn(intent),
    afterTool: (result) => hub?.afterTool(result),
    beforeRequest: () => hub?.beforeRequest(),
    afterReply: ({ message }) => void (callsOf(message).length > 0 && hub?.start()),
    close: () => hub?.close(),
  };
}

export const mcp = defineExtension({
  name: 'mcp',
  settings: {
    mcpServers: { type: 'object', description: 'MCP servers by name, written as in .mcp.json' },
    strictMcpConfig: { type: 'boolean', description: 'Use only the MCP servers that are given for one run' },
    disabledMcpjsonServers: { ...NAMES, description: 'Servers of .mcp.json that stay off' },
    enabledMcpjsonServers: { ...NAMES, description: 'If any are named, the only servers of .mcp.json that run' },
    enableAllProjectMcpServers: { type: 'boolean', description: 'Sets enabledMcpjsonServers aside' },
    allowedMcpServers: {
      ...SERVERS,
      description: 'The only servers that may run, each by serverName, serverUrl or serverCommand',
    },
    deniedMcpServers: { ...SERVERS, description: 'Servers that may not run, named likewise' },
  },
  commands: [
    {
      name: 'mcp',
      argumentHint: '[list | add | help] …',
      description: 'Show, add and manage MCP servers',
      isSubcommand: true,
      // What follows "add" may hold a key anywhere.
      shownArguments: (args) => /^add(?:-json)?\b/.exec(args)?.[0] ?? args,
      run: withWords(async (words, context) =>
        (await import('./command.ts')).runMcp(words, await hubOf(context), context),
      ),
    },
  ],
  load,
  needsTrust: async (host, setup) =>
    (await hasAny(projectFiles(setup), host, setup)) ? (await import('./sources.ts')).needingTrust(setup) : {},
  inventory: async (context) => (await import('./report.ts')).inventoryOf(await hubOf(context)),
  check: async (checkup) => (await import('./check.ts')).checkServers(checkup),
});
