import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import type { McpRelay } from '../../../plugin/index.ts';
import { isObject, type JsonObject } from '../../../util/index.ts';

/** To a server inside the program that runs the session. */
export class RelayedTransport implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  readonly #server: string;
  readonly #relay: McpRelay;
  readonly #lifetime = new AbortController();

  constructor(server: string, relay: McpRelay | undefined) {
    if (!relay) throw new Error('its type is sdk, which needs a program on --input-format stream-json to serve it');
    this.#server = server;
    this.#relay = relay;
  }

  async start(): Promise<void> {
    this.#relay.listen(this.#server, (message) => this.onmessage?.(message as JSONRPCMessage), this.#lifetime.signal);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const answer = await this.#relay.send(this.#server, message as JsonObject, this.#lifetime.signal);
    // Whatever else is sent gets an answer too, which means nothing.
    if (!('method' in message && 'id' in message)) return;
    if (!isObject(answer)) throw new Error('the host answered without an mcp_response');
    this.onmessage?.(answer as JSONRPCMessage);
  }

  async close(): Promise<void> {
    if (this.#lifetime.signal.aborted) return;
    this.#lifetime.abort();
    this.onclose?.();
  }
}
