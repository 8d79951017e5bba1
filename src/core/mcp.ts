// What the rest of harness must know of MCP: how its tools are named, and which servers there are.
import type { ServiceKey } from './extension.ts';
import { hashOf } from './hash.ts';
import type { JsonObject } from './json.ts';

export const MCP_PREFIX = 'mcp__';
const MAX_NAME = 64;
const MAX_SERVER_PART = 28;

/** In Claude Code's words. */
export type McpStatus = 'pending' | 'connected' | 'failed' | 'needs-auth' | 'disabled';

export interface McpServers {
  list(): { name: string; status: McpStatus }[];
  /** The same at more length. Asking starts those that wait to be needed. */
  report(): { name: string; status: McpStatus; error?: string; scope: string; tools?: { name: string }[] }[];
}

export const MCP_SERVERS: ServiceKey<McpServers> = { name: 'mcp-servers' };

/** The way to the servers that live in the program which runs the session. Their entries have the type `sdk`. */
export interface McpRelay {
  /** Sends one JSON-RPC message, and gives the answer if it was a request. */
  send(server: string, message: JsonObject, signal: AbortSignal): Promise<unknown>;
  /** For what the server says of its own accord, until `signal` aborts. */
  listen(server: string, onMessage: (message: JsonObject) => void, signal: AbortSignal): void;
}

export const MCP_RELAY: ServiceKey<McpRelay> = { name: 'mcp-relay' };

export const legalSpelling = (name: string): string => name.replace(/[^\w-]/g, '_');

/** Rules ignore case, so the hash does too. */
const cutTo = (length: number, text: string): string =>
  text.length <= length ? text : `${text.slice(0, length - 7)}-${hashOf(text.toLowerCase()).slice(0, 6)}`;

/** The alias of a name that is too long. It serves for `mcp__server` and `mcp__server__*` too, so that rules can follow. */
export function shortMcpName(name: string): string {
  const [server = '', ...tool] = name.slice(MCP_PREFIX.length).split('__');
  const stem = MCP_PREFIX + cutTo(MAX_SERVER_PART, server);
  return tool.length === 0 ? stem : `${stem}__${cutTo(MAX_NAME - stem.length - 2, tool.join('__'))}`;
}

export function mcpName(server: string, tool: string): string {
  const name = legalSpelling(`${MCP_PREFIX}${server}__${tool}`);
  return name.length <= MAX_NAME ? name : shortMcpName(name);
}

/** Tells the names of a server's tools and prompts from others. */
export function namesOfServer(server: string): (name: string) => boolean {
  const prefix = mcpName(server, '');
  const alias = shortMcpName(prefix);
  return (name) => name.startsWith(prefix) || name.startsWith(alias);
}
