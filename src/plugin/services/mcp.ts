import type { ServiceKey } from '../../core/context.ts';
import type { JsonObject } from '../../util/index.ts';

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
