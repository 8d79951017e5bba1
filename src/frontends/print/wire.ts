// Our messages in the shapes that Claude Code prints.
import { randomUUID } from 'node:crypto';
import {
  type AssistantPart,
  type Content,
  type SessionEvent,
  type Spend,
  type TurnResult,
  textOf,
  type Usage,
} from '../../service/client.ts';
import type { JsonObject } from '../../util/index.ts';

export type Reply = Extract<SessionEvent, { type: 'assistant' }>;

const STOP_REASONS = {
  end: 'end_turn',
  length: 'max_tokens',
  pause: 'pause_turn',
  refusal: 'refusal',
  interrupted: null,
};

/** Also escapes what JSON allows raw but a terminal would act on, or a reader take for the end of a line. */
export function jsonLine(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029]/g, escaped)}\n`;
}

export const newReplyId = (): string => `msg_${randomUUID().replaceAll('-', '')}`;

export const stopReasonOf = ({ message, stop }: Reply): string | null =>
  message.content.some((part) => part.type === 'call') ? 'tool_use' : STOP_REASONS[stop];

export function replyBlock(part: AssistantPart): JsonObject {
  if (part.type === 'call') return { type: 'tool_use', id: part.id, name: part.name, input: part.input };
  if (part.type === 'text') return { type: 'text', text: part.text };
  return { type: 'thinking', thinking: part.text, signature: part.replay?.signature ?? '' };
}

export function wireContent(content: Content[]): string | JsonObject[] {
  if (content.every((part) => part.type === 'text')) return textOf(content);
  return content.map((part) =>
    part.type === 'text'
      ? { type: 'text', text: part.text }
      : { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } },
  );
}

export function wireReceipt(receipt: NonNullable<TurnResult['receipt']>): JsonObject {
  return {
    verdict: receipt.verdict,
    files: receipt.files,
    checks: receipt.checks.map(({ command, status, isCurrent }) => ({ command, status, is_current: isCurrent })),
    required: receipt.required,
    is_partial: receipt.isPartial ?? false,
  };
}

export function wireUsage({ input, output, cacheRead, cacheWrite }: Usage): JsonObject {
  return {
    input_tokens: input,
    output_tokens: output,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite,
  };
}

export function wireSpend(spend: readonly Spend[]): JsonObject {
  return Object.fromEntries(
    spend.map(({ model, usage, costUsd }) => [
      model,
      {
        inputTokens: usage.input,
        outputTokens: usage.output,
        cacheReadInputTokens: usage.cacheRead,
        cacheCreationInputTokens: usage.cacheWrite,
        costUSD: costUsd,
      },
    ]),
  );
}
