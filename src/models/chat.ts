import {
  type AssistantMessage,
  type CallPart,
  callsOf,
  type ImagePart,
  type Message,
  textOf,
  type UserPart,
} from '../core/messages.ts';
import type { Effort, ModelInfo } from '../core/model.ts';
import type { JsonObject } from '../util/index.ts';
import { effortFor } from './catalogue.ts';
import { ChatDecoder } from './chat-decoder.ts';
import { withInlineThought } from './inline-thought.ts';
import type { ChatDialect } from './presets.ts';
import { bearerHeaders, dataURL, type Protocol, stringOr, wireText } from './protocol.ts';

/** Gemini's documented stand-in for a call that it did not sign. */
const UNSIGNED = { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } };

interface WireMessage extends JsonObject {
  role: string;
  content: string | JsonObject[] | null;
}

/** OpenAI Chat Completions, in the form that the most servers take. */
export const chat: Protocol = {
  headers: bearerHeaders,

  items: (messages, { endpoint, info }) => toWire(messages, endpoint.dialect, info),

  encode(request, { endpoint, id, info }, earlier = []) {
    const { dialect } = endpoint;
    const system: WireMessage[] = request.system.trim() ? [{ role: 'system', content: request.system }] : [];
    const history = toWire(request.messages, dialect, info);
    if (request.cacheKey && dialect.marksClaudeCache && id.includes('claude')) markCache([system[0], history.at(-1)]);
    const tools = request.tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: inputSchema },
    }));
    // OpenAI's reasoning models refuse the older name, wherever they are hosted.
    const limitField = /^(?:gpt-(?:[5-9]|\d\d)|o\d)/.test(id) ? 'max_completion_tokens' : 'max_tokens';
    return {
      model: id,
      stream: true,
      stream_options: { include_usage: true },
      [limitField]: request.maxOutputTokens,
      ...dialect.body,
      ...effortFields(effortFor(info, request.effort), dialect),
      tools: tools.length > 0 ? tools : undefined,
      messages: [...system, ...earlier, ...history],
    };
  },

  decoder: (onDelta) => new ChatDecoder(onDelta),
};

function effortFields(effort: Effort | undefined, { effortAs }: ChatDialect): JsonObject {
  if (!effort) return {};
  if (effortAs === 'reasoning') return { reasoning: { effort } };
  return effortAs === 'thinking' && effort === 'none'
    ? { thinking: { type: 'disabled' } }
    : { reasoning_effort: effort };
}

function toWire(history: readonly Message[], dialect: ChatDialect, info: ModelInfo): WireMessage[] {
  const wire: WireMessage[] = [];
  // A result can hold only text, so its images follow the last result of the step.
  let images: ImagePart[] = [];
  let said: UserPart[] = [];
  const addUserParts = (parts: UserPart[]): void => {
    const joins = dialect.joinsUserMessages && wire.at(-1)?.role === 'user';
    if (joins) wire.pop();
    said = joins ? [...said, ...parts] : parts;
    wire.push(userMessage(said));
  };
  for (const [at, message] of history.entries()) {
    if (message.role === 'assistant') wire.push(assistantMessage(message, dialect, info));
    else if (message.role === 'user') addUserParts(message.content);
    else {
      images.push(...message.content.filter((part) => part.type === 'image'));
      wire.push({ role: 'tool', tool_call_id: message.callId, content: textOf(message.content) || '(see the image)' });
      if (images.length > 0 && history[at + 1]?.role !== 'tool') {
        addUserParts([{ type: 'note', kind: 'images', text: 'From the results above.' }, ...images]);
        images = [];
      }
    }
  }
  return wire;
}

function userMessage(parts: readonly UserPart[]): WireMessage {
  const texts = parts.filter((part) => part.type !== 'image');
  if (texts.length === parts.length) return { role: 'user', content: texts.map(wireText).join('\n\n') };
  const content = parts.map((part) =>
    part.type === 'image'
      ? { type: 'image_url', image_url: { url: dataURL(part) } }
      : { type: 'text', text: wireText(part) },
  );
  return { role: 'user', content };
}

/** A call as the model wrote it, or else in the commonest markup. */
function callText({ name, input, replay }: CallPart): string {
  return stringOr(replay?.written, `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`);
}

function assistantMessage(message: AssistantMessage, dialect: ChatDialect, info: ModelInfo): WireMessage {
  const written = info.replayCallsAsText ? callsOf(message).map(callText) : [];
  const text = [textOf(message.content), ...written].filter(Boolean).join('\n');
  const wire: WireMessage = { role: 'assistant', content: text || null };
  if (dialect.reasoningOnEveryMessage) wire.reasoning_content = '';
  for (const part of message.content) {
    if (part.type !== 'reasoning') continue;
    const { field, isInline, ...opaque } = part.replay ?? {};
    if (isInline) wire.content = withInlineThought(part.text, text);
    Object.assign(wire, opaque, typeof field === 'string' && { [field]: part.text });
  }
  const calls = callsOf(message).map(({ id, name, input, replay }, at) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
    ...(replay && replay.written === undefined ? replay : dialect.thoughtSignatures && at === 0 && UNSIGNED),
  }));
  return calls.length > 0 ? { ...wire, tool_calls: calls } : wire;
}

function markCache(messages: (WireMessage | undefined)[]): void {
  for (const message of messages) {
    if (!message?.content) continue;
    const parts: JsonObject[] =
      typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    message.content = parts.with(-1, { ...parts.at(-1), cache_control: { type: 'ephemeral' } });
  }
}
