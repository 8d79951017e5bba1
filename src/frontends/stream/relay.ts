import type { McpRelay } from '../../service/client.ts';
import { type JsonObject, onAbort } from '../../util/index.ts';
import type { Client } from './client.ts';

/** Carries JSON-RPC to and from the MCP servers that live in the client. */
export class Relay implements McpRelay {
  readonly #client: Client;
  readonly #listeners = new Set<{ server: string; onMessage(message: JsonObject): void }>();

  constructor(client: Client) {
    this.#client = client;
  }

  async send(server: string, message: JsonObject, signal: AbortSignal): Promise<unknown> {
    return (await this.#client.ask({ subtype: 'mcp_message', server_name: server, message }, signal)).mcp_response;
  }

  listen(server: string, onMessage: (message: JsonObject) => void, signal: AbortSignal): void {
    const listener = { server, onMessage };
    this.#listeners.add(listener);
    onAbort(signal, () => this.#listeners.delete(listener));
  }

  /** Passes on what a server says of its own accord. */
  deliver(server: string, message: JsonObject): void {
    for (const listener of this.#listeners) if (listener.server === server) listener.onMessage(message);
  }
}
