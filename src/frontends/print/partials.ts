import { NO_USAGE } from '../../service/client.ts';
import type { JsonObject } from '../../util/index.ts';
import { type Reply, stopReasonOf, wireUsage } from './wire.ts';

const BLOCKS = {
  text: { start: { type: 'text', text: '' }, delta: (text: string) => ({ type: 'text_delta', text }) },
  reasoning: {
    start: { type: 'thinking', thinking: '', signature: '' },
    delta: (thinking: string) => ({ type: 'thinking_delta', thinking }),
  },
};
type Kind = keyof typeof BLOCKS;

/** One attempt at a reply, as the events of Anthropic's stream, whatever the provider. */
export class PartialReply {
  readonly #send: (event: JsonObject) => void;
  readonly #streamed = new Set<Kind>();
  #open: Kind | 'call' | undefined;
  #index = -1;

  constructor(id: string, model: string | undefined, send: (event: JsonObject) => void) {
    this.#send = send;
    const message = { id, type: 'message', role: 'assistant', model, content: [], stop_reason: null };
    send({ type: 'message_start', message: { ...message, usage: wireUsage(NO_USAGE) } });
  }

  add(kind: Kind, text: string): void {
    this.#streamed.add(kind);
    if (this.#open !== kind) this.#startBlock(kind, BLOCKS[kind].start);
    this.#send({ type: 'content_block_delta', index: this.#index, delta: BLOCKS[kind].delta(text) });
  }

  /** Calls come whole, as does whatever was not streamed. Without a `reply`, the attempt has failed. */
  end(reply?: Reply): void {
    for (const part of reply?.message.content ?? []) {
      if (part.type === 'call') {
        this.#startBlock('call', { type: 'tool_use', id: part.id, name: part.name, input: {} });
        const delta = { type: 'input_json_delta', partial_json: JSON.stringify(part.input) };
        this.#send({ type: 'content_block_delta', index: this.#index, delta });
      } else if (!this.#streamed.has(part.type)) this.add(part.type, part.text);
    }
    this.#stopBlock();
    if (reply) {
      const delta = { stop_reason: stopReasonOf(reply), stop_sequence: null };
      this.#send({ type: 'message_delta', delta, usage: wireUsage(reply.spend?.usage ?? NO_USAGE) });
    }
    this.#send({ type: 'message_stop' });
  }

  #startBlock(kind: Kind | 'call', block: JsonObject): void {
    this.#stopBlock();
    this.#open = kind;
    this.#send({ type: 'content_block_start', index: ++this.#index, content_block: block });
  }

  #stopBlock(): void {
    if (this.#open) this.#send({ type: 'content_block_stop', index: this.#index });
  }
}
