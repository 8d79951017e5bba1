// Between our messages and node-llama-cpp's, which keeps a call and its result together in the model's turn.

import { type AssistantPart, callsOf, type UserPart } from '../../core/messages.ts';
import type { ModelRequest } from '../../core/model.ts';
import { isObject } from '../../util/index.ts';
import { wireText } from '../protocol.ts';
import type { HistoryItem, Response, Segment, Wrapper } from './llama.ts';

const textIn = (parts: readonly UserPart[]): string =>
  parts.map((part) => (part.type === 'image' ? '(An image, which you cannot see.)' : wireText(part))).join('\n\n');

/** What the library puts before a reply of Qwen's to keep it from thinking, and leaves out of the reply. */
const NO_THOUGHT: Segment = {
  type: 'segment',
  segmentType: 'thought',
  text: '',
  ended: true,
  raw: [{ type: 'specialTokensText', value: '<think>\n\n</think>\n\n' }],
};

/** What the model wrote goes back token for token, so that the context which holds it can be used again. */
export function toHistory({ system, messages }: ModelRequest, { wrapperName }: Wrapper): HistoryItem[] {
  const results = new Map(messages.flatMap((message) => (message.role === 'tool' ? [[message.callId, message]] : [])));
  const history: HistoryItem[] = system.trim() ? [{ type: 'system', text: system }] : [];
  for (const message of messages) {
    const last = history.at(-1);
    if (message.role === 'user') {
      if (last?.type === 'user') last.text += `\n\n${textIn(message.content)}`;
      else history.push({ type: 'user', text: textIn(message.content) });
    } else if (message.role === 'assistant') {
      const turn = last?.type === 'model' ? last : { type: 'model' as const, response: [] };
      if (turn !== last) history.push(turn);
      if (wrapperName === 'Qwen' && message.content[0]?.type !== 'reasoning') turn.response.push(NO_THOUGHT);
      for (const part of message.content) {
        const raw = part.replay?.raw;
        if (part.type === 'text') turn.response.push(part.text);
        else if (part.type === 'reasoning')
          turn.response.push({ type: 'segment', segmentType: 'thought', text: part.text, ended: true, raw });
        else {
          const result = textIn(results.get(part.id)?.content ?? []);
          const startsNewChunk = part === callsOf(message)[0];
          turn.response.push({
            type: 'functionCall',
            name: part.name,
            params: part.input,
            rawCall: raw,
            result,
            startsNewChunk,
          });
        }
      }
    }
  }
  return history.at(-1)?.type === 'model' ? history : [...history, { type: 'model', response: [] }];
}

export function toParts({ fullResponse, functionCalls = [] }: Response): AssistantPart[] {
  const prose = fullResponse.map((piece): AssistantPart => {
    if (typeof piece === 'string') return { type: 'text', text: piece };
    const { segmentType, text, raw } = piece;
    return segmentType === 'thought' ? { type: 'reasoning', text, replay: { raw } } : { type: 'text', text };
  });
  const calls = functionCalls.map(({ functionName: name, params, raw }): AssistantPart => {
    return { type: 'call', id: '', name, input: isObject(params) ? params : {}, replay: { raw } };
  });
  return [...prose, ...calls];
}
