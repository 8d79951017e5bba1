// A server's catalogue as tools, slash commands and mentions.

import { bound, type Command, defineTool, type Offer, type Tool } from '../../../plugin/index.ts';
import { legalSpelling, mcpName } from '../../../plugin/rules.ts';
import { hashOf, type JsonObject, oneLine } from '../../../util/index.ts';
import type { ListedPrompt, ListedTool } from './catalogue.ts';
import type { Server } from './server.ts';

/** Never that of one of the server's own tools, which a mention would then call. */
export function resourceToolName({ name: server, catalogue }: Server): string {
  let name = 'read_resource';
  while (catalogue?.tools.some((tool) => legalSpelling(tool.name) === name)) name += '_';
  return mcpName(server, name);
}

export function offerOf(server: Server): Offer {
  const { tools = [], prompts = [], resources } = server.catalogue ?? {};
  const [toolName, promptName] = [namer(server, tools), namer(server, prompts)];
  return {
    tools: [
      ...tools.map((tool) => toolFor(server, tool, toolName(tool))),
      ...(resources ? [resourceTool(server)] : []),
    ],
    commands: prompts.map((prompt) => commandFor(server, prompt, promptName(prompt))),
    mentions: resources
      ?.toSorted((a, b) => Number(isTemplate(a)) - Number(isTemplate(b)))
      .map(({ uri, name }) => {
        const label = `${server.name}:${uri}`;
        return { value: /\s/.test(label) ? `@"${label}"` : `@${label}`, label, detail: name };
      }),
  };
}

/** It has yet to be filled in, so what can be used as it is comes first. */
const isTemplate = ({ uri }: { uri: string }): boolean => uri.includes('{');

/** Where `a.b` would be spelt like `a_b`, it gets a mark of its own, whatever their order. */
function namer(server: Server, items: readonly { name: string }[]): (item: { name: string }) => string {
  const spellings = items.map(({ name }) => legalSpelling(name));
  return ({ name }) => {
    const spelling = legalSpelling(name);
    const isShared = spelling !== name && spellings.indexOf(spelling) !== spellings.lastIndexOf(spelling);
    return mcpName(server.name, isShared ? `${name}-${hashOf(name).slice(0, 6)}` : name);
  };
}

function toolFor(server: Server, tool: ListedTool, name: string): Tool {
  return {
    name,
    description: tool.description,
    inputSchema: tool.inputSchema,
    fullSchema: tool.fullSchema,
    deferred: !tool.alwaysLoad && !server.definition.config?.alwaysLoad,
    lean: false,
    prepare: (input, context) => ({
      summary: summaryOf(input) || name,
      effects: [{ kind: 'unknown', claimsReadOnly: tool.isReadOnly }],
      run: async (options) => (await import('./requests.ts')).callTool(server, tool.name, input, options, context),
    }),
  };
}

function summaryOf(input: JsonObject): string {
  const named = (key: string): string => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));
  return oneLine(
    Object.entries(input)
      .map(([key, value]) => `${named(key)}: ${JSON.stringify(value)}`)
      .join(', '),
  );
}

/** Each server has its own, so that a rule about the server covers its resources too. */
function resourceTool(server: Server): Tool {
  return defineTool({
    name: resourceToolName(server),
    description: 'Reads a resource of this server, or with no uri lists them.',
    inputSchema: { type: 'object', properties: { uri: { type: 'string' } } },
    deferred: true,
    prepare: ({ uri }, context) => ({
      summary: uri || 'list resources',
      effects: [{ kind: 'unknown', claimsReadOnly: true }],
      async run({ signal }) {
        const { listResources, readResource } = await import('./requests.ts');
        return uri ? { content: await readResource(server, uri, signal, context) } : listResources(server, signal);
      },
    }),
  });
}

function commandFor(server: Server, prompt: ListedPrompt, name: string): Command {
  return {
    name,
    description: prompt.description || `A prompt of ${server.name}`,
    argumentHint: prompt.parameters.map(({ name, isRequired }) => (isRequired ? `<${name}>` : `[${name}]`)).join(' '),
    run: bound(async (args, context) => (await import('./requests.ts')).runPrompt(server, prompt, args, context)),
  };
}
