import type { Entry } from '../core/events.ts';
import {
  type AssistantMessage,
  callsOf,
  isBlank,
  type Message,
  type TextPart,
  type ToolMessage,
  withoutReasoning,
} from '../core/messages.ts';
import { isLean, type Model, originOf } from '../core/model.ts';

const NO_OUTPUT: TextPart = { type: 'text', text: '(no output)' };
const NO_IMAGE: TextPart = { type: 'text', text: '[An image was left out: this model cannot see images.]' };

/**
 * A mended history as `model` is sent it. Each message is projected by itself, so a longer history gives a longer
 * request with the same start.
 */
export function projectMessages(history: readonly Entry[], model: Model): Message[] {
  const origin = originOf(model);
  const messages: Message[] = [];
  let results: ToolMessage[] = [];
  let callIds: string[] = [];
  // Results are logged as they finish, and sent in the order of their calls.
  const flushResults = (): void => {
    messages.push(...results.sort((a, b) => callIds.indexOf(a.callId) - callIds.indexOf(b.callId)));
    results = [];
  };

  for (const { message: logged } of history) {
    const message = tidied(
      logged.role === 'assistant' && logged.origin !== origin ? withoutReasoning(logged) : logged,
      model,
    );
    if (message.role === 'tool') {
      results.push(message.content.length > 0 ? message : { ...message, content: [NO_OUTPUT] });
      continue;
    }
    if (results.length > 0) flushResults();
    if (message.role === 'assistant') callIds = callsOf(message).map((call) => call.id);
    const sendable = message.role === 'assistant' ? withoutDanglingReasoning(message) : message;
    if (sendable.content.length > 0) messages.push(sendable);
  }
  flushResults();
  return messages;
}

/** Projects a history that is being appended to, going over each part of it once. */
export class Projection {
  readonly history: readonly Entry[];
  readonly model: Model;
  /** Of the entries before the latest reply, which nothing later can alter. */
  readonly #settled: Message[] = [];
  #settledEntries = 0;

  constructor(history: readonly Entry[], model: Model) {
    this.history = history;
    this.model = model;
  }

  messages(): Message[] {
    const { history, model } = this;
    const latest = Math.max(
      0,
      history.findLastIndex(({ message }) => message.role === 'assistant'),
    );
    for (const message of projectMessages(history.slice(this.#settledEntries, latest), model))
      this.#settled.push(message);
    this.#settledEntries = latest;
    return this.#settled.concat(projectMessages(history.slice(latest), model));
  }
}

function tidied(message: Message, model: Model): Message {
  type Part = Message['content'][number];
  const standIn = (part: Part): Part | [] | undefined => {
    if (isBlank(part)) return [];
    if (part.type === 'image' && model.info?.images === false) return NO_IMAGE;
    // A small model takes a note's markup for a pattern, and answers with a copy of it.
    return part.type === 'note' && isLean(model) ? { type: 'text', text: part.text } : undefined;
  };
  if (!message.content.some(standIn)) return message;
  return { ...message, content: message.content.flatMap((part) => standIn(part) ?? part) } as Message;
}

/** Providers refuse reasoning that leads to nothing. */
function withoutDanglingReasoning(message: AssistantMessage): AssistantMessage {
  const end = message.content.findLastIndex((part) => part.type !== 'reasoning') + 1;
  return end === message.content.length ? message : { ...message, content: message.content.slice(0, end) };
}
