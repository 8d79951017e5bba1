// What an `initialize` request adds to the options that the flags gave.
import { resolve } from 'node:path';
import { type ClientOptions, mergeLayers, PROFILES } from '../../service/client.ts';
import { type Infer, type JsonObject, oneLine, UsageError } from '../../util/index.ts';
import type { Client } from './client.ts';
import { HOOKS, isHookEvent, remoteHooks } from './hooks.ts';
import { FLAG, shaped, TEXT, TEXTS } from './shape.ts';

const OBJECT = { type: 'object' } as const;
const REQUEST = {
  type: 'object',
  properties: {
    hooks: HOOKS,
    sdkMcpServers: TEXTS,
    sdkMcpServerConfigs: { type: 'object', additionalProperties: OBJECT },
    mcpServers: OBJECT,
    systemPrompt: TEXTS,
    appendSystemPrompt: TEXT,
    agents: PROFILES,
    jsonSchema: OBJECT,
    settings: OBJECT,
    disallowedTools: TEXTS,
    additionalDirectories: TEXTS,
    plugins: {
      type: 'array',
      items: { type: 'object', properties: { path: TEXT, skipMcpDiscovery: { enum: [false] } }, required: ['path'] },
    },
    forwardSubagentText: FLAG,
  },
} as const;
export type Initialize = Infer<typeof REQUEST> & JsonObject;

/** A client may count on these to keep the agent in bounds, so the session does not start without them. */
const REFUSED = ['managedSettings', 'toolAliases'];
const WITHOUT_EFFECT = ['skills', 'planModeInstructions', 'appendSubagentSystemPrompt', 'promptSuggestions', 'title'];
/** Where Claude Code would split its prompt for the cache. */
const CACHE_BOUNDARY = '__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__';

export async function readInitialize(request: unknown): Promise<Initialize> {
  const read: Initialize = await shaped('initialize', REQUEST, request);
  const refused = REFUSED.find((field) => read[field] !== undefined);
  if (refused) throw new UsageError(`The option ${refused} is not supported.`);
  return read;
}

/** Equal for two requests that ask for the same session. */
export const essenceOf = (request: Initialize): string =>
  JSON.stringify(Object.keys(REQUEST.properties).map((field) => request[field]));

export function warningsAbout(request: Initialize): string[] {
  const events = Object.keys(request.hooks ?? {}).filter((event) => !isHookEvent(event));
  return [
    ...WITHOUT_EFFECT.filter((field) => request[field]).map((field) => `The option ${field} has no effect.`),
    ...events.map((event) => `There is no event ${oneLine(event, 40)}, so its hooks never run.`),
  ];
}

export function optionsFor(request: Initialize, given: ClientOptions, client: Client): ClientOptions {
  const { hooks, agents, plugins, disallowedTools, additionalDirectories, sdkMcpServers = [] } = request;
  const relayed = sdkMcpServers.map((name) => [name, { ...request.sdkMcpServerConfigs?.[name], type: 'sdk' }]);
  const mcpServers = { ...request.mcpServers, ...Object.fromEntries(relayed) };
  const hasServers = Object.keys(mcpServers).length > 0;
  // One would take the other's place, and its deny rules would lapse.
  if (request.settings && given.settingsSource)
    throw new UsageError('Give the settings with --settings or in initialize, not both.');
  const settingsSource = request.settings ? JSON.stringify(request.settings) : given.settingsSource;
  return {
    ...given,
    hooks: hooks && remoteHooks(hooks, client),
    systemPrompt: request.systemPrompt?.filter((part) => part !== CACHE_BOUNDARY).join('\n\n') ?? given.systemPrompt,
    appendSystemPrompt: request.appendSystemPrompt ?? given.appendSystemPrompt,
    outputSchema: request.jsonSchema ?? given.outputSchema,
    mcpConfig: hasServers ? [...(given.mcpConfig ?? []), JSON.stringify({ mcpServers })] : given.mcpConfig,
    settingsSource,
    settings: mergeLayers([
      given.settings ?? {},
      {
        agents: agents && { profiles: agents },
        pluginDirs: plugins && [given.settings?.pluginDirs ?? [], plugins.map(({ path }) => resolve(path))].flat(),
        permissions: {
          deny: disallowedTools,
          additionalDirectories: additionalDirectories?.map((path) => resolve(path)),
        },
      },
    ]),
  };
}
