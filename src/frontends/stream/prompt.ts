import type { Content } from '../../service/client.ts';
import { oneLine, UsageError } from '../../util/index.ts';
import { FLAG, shaped, TEXT } from './shape.ts';

/** One that can't be used still takes its turn, since the client waits for a result for each. */
export type Prompt = { uuid?: string } & (
  | { fault: unknown }
  | {
      /** A string may be a slash command. */
      input: string | Content[];
      content: Content[];
      /** Otherwise it only joins the conversation. */
      wantsAnswer: boolean;
    }
);

const USER = {
  type: 'object',
  properties: {
    message: {
      type: 'object',
      properties: { role: { enum: ['user'] }, content: { type: ['string', 'array'] } },
      required: ['content'],
    },
    uuid: TEXT,
    shouldQuery: FLAG,
    client_composed: FLAG,
  },
  required: ['message'],
} as const;

const BLOCK = {
  type: 'object',
  properties: {
    type: TEXT,
    text: TEXT,
    source: { type: 'object', properties: { type: TEXT, media_type: TEXT, data: TEXT } },
  },
  required: ['type'],
} as const;

/** Reads a `user` message. Nothing of it is dropped: a block that can't be used refuses the whole. */
export async function promptIn(line: unknown): Promise<Prompt> {
  const { message, uuid, shouldQuery = true, client_composed: isVerbatim } = await shaped('user', USER, line);
  const blocks = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
  const content = (await shaped('user.message.content', { type: 'array', items: BLOCK }, blocks)).flatMap(
    ({ type, text, source }): Content | [] => {
      if (type === 'text' && text !== undefined)
        return text.trim() ? { type, text, ...(isVerbatim && { isPiped: true }) } : [];
      if (type === 'image' && source?.type === 'base64' && source.data)
        return { type, mediaType: source.media_type ?? '', data: source.data };
      throw new UsageError(`A block of the type "${oneLine(type, 40)}" can't be used. Send text, or images in base64.`);
    },
  );
  const [first] = content;
  if (!first) throw new UsageError('The prompt is empty.');
  const mayBeCommand = content.length === 1 && first.type === 'text' && !isVerbatim;
  return { input: mayBeCommand ? first.text : content, content, uuid, wantsAnswer: shouldQuery };
}
