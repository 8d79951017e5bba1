// How servers are described to people and to the agent. None of it holds a secret.
import type { InventoryItem, View } from '../../../plugin/index.ts';
import { plural } from '../../../util/index.ts';
import { isRemote } from './entry.ts';
import type { Hub } from './hub.ts';
import type { Server } from './server.ts';

const WORDS = {
  pending: 'connecting',
  connected: 'connected',
  failed: 'failed',
  'needs-auth': 'signed out',
  disabled: 'off',
};

export function stateOf({ status, reason, catalogue }: Server): string {
  if (reason || !catalogue) return WORDS[status] + (reason ? `: ${reason}` : '');
  const counts = { tool: catalogue.tools, prompt: catalogue.prompts, resource: catalogue.resources ?? [] };
  const offered = Object.entries(counts).flatMap(([noun, { length }]) => (length > 0 ? plural(length, noun) : []));
  return [WORDS[status], ...offered].join(', ');
}

export function listOf(servers: readonly Server[]): string {
  return servers
    .map((server) => `${server.name} (${server.definition.scope}): ${stateOf(server)}\n  ${server.definition.target}`)
    .join('\n');
}

export function detailsOf(server: Server): View {
  const { scope, source, target, config } = server.definition;
  const { tools = [], prompts = [] } = server.catalogue ?? {};
  const names = (items: readonly { name: string }[]): string => items.map(({ name }) => name).join(', ');
  const rows = [
    ['State', stateOf(server)],
    ['From', `${source} (${scope})`],
    [config?.type ?? 'Entry', target],
    config?.type === 'stdio'
      ? ['Variables', Object.keys(config.env).join(', ')]
      : ['Headers', Object.keys(isRemote(config) ? config.headers : {}).join(', ')],
    ['Tools', names(tools)],
    ['Prompts', names(prompts)],
  ];
  return { kind: 'table', title: server.name, rows: rows.filter(([, value]) => value) };
}

export async function inventoryOf(hub: Hub): Promise<InventoryItem[]> {
  const kind = 'MCP server';
  const servers = (await hub.all()).map((server) => {
    const { source } = server.definition;
    // The model is not shown a command's arguments, since a secret among them need not look like one.
    const [target] = server.definition.target.split(' ', 1);
    const fault = server.status === 'disabled' ? undefined : server.reason;
    return { kind, name: server.name, source, detail: fault ? target : `${target}; ${stateOf(server)}`, fault };
  });
  return [...servers, ...hub.faults.map((fault) => ({ kind, name: '(unread file)', source: 'MCP set-up', fault }))];
}
