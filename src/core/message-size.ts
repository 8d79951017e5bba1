// Tells text that no request could hold, before anything is spent on it.
import { formatBytes, formatTokens } from '../util/index.ts';
import type { UserPart } from './messages.ts';
import type { Model } from './model.ts';
import { estimateTokens } from './tokens.ts';

/** Whatever the model. It is more than a window of two million tokens holds. */
export const MAX_MESSAGE_CHARS = 10 * 1024 * 1024;

/** The estimate errs high. What is only a little over is left to the server, whose count is exact. */
const LEAST_SHARE_OF_ESTIMATE = 0.8;

export const textsIn = (parts: readonly UserPart[]): string[] =>
  parts.flatMap((part) => ('text' in part ? part.text : []));

/** Completes "It is too long: …", or gives `undefined` if the texts together may fit. */
export function excessOf(texts: readonly string[], model?: Pick<Model, 'id' | 'info'>): string | undefined {
  if (texts.reduce((sum, { length }) => sum + length, 0) > MAX_MESSAGE_CHARS)
    return `over the limit of ${formatBytes(MAX_MESSAGE_CHARS)}`;
  const window = model?.info?.contextWindow ?? Infinity;
  const tokens = texts.reduce((sum, text) => sum + estimateTokens(text), 0);
  return tokens * LEAST_SHARE_OF_ESTIMATE > window
    ? `about ${formatTokens(tokens)} tokens, where ${model?.id} takes ${formatTokens(window)}`
    : undefined;
}

/** Why a message can't be sent to `model`, if so. */
export function messageTooLong(texts: readonly string[], model?: Pick<Model, 'id' | 'info'>): string | undefined {
  const excess = excessOf(texts, model);
  return (
    excess && `Your message is too long, and was not sent: ${excess}. Save the text to a file, and name that instead.`
  );
}
