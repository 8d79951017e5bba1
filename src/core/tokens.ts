import type { Message } from './messages.ts';

const TOKENS_PER_IMAGE = 1600;
/** Roles, ids and the like. */
const TOKENS_PER_PART = 8;

/** A guess that errs high. A character of Chinese, Japanese or Korean takes about a token, where ASCII takes a quarter. */
export function estimateTokens(text: string): number {
  if (!/[^\x00-\x7f]/.test(text)) return Math.ceil(text.length / 3.8);
  let tokens = 0;
  for (let at = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    tokens += code < 0x80 ? 1 / 3.8 : code < 0x2e80 ? 0.5 : 1.1;
  }
  return Math.ceil(tokens);
}

export function estimatePart(part: Message['content'][number]): number {
  if (part.type === 'image') return TOKENS_PER_IMAGE;
  return TOKENS_PER_PART + estimateTokens(part.type === 'call' ? part.name + JSON.stringify(part.input) : part.text);
}
