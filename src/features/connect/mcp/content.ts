import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ContentBlock } from '@modelcontextprotocol/client';
import { type Content, type Context, isBlank } from '../../../plugin/index.ts';
import { formatBytes, hashOf, isObject, tryParseJson } from '../../../util/index.ts';

const text = (text: string): Content => ({ type: 'text', text });

/** A server's blocks as a model takes them. */
export async function contentOf(blocks: readonly ContentBlock[], context: Context): Promise<Content[]> {
  const parts = await Promise.all(blocks.map((block) => partOf(block, context)));
  return parts.filter((part) => !isBlank(part));
}

/**
 * Whether `blocks` already hold a result's structured `data`. Servers are meant to repeat it as text, but may send only
 * a summary. Data must be an object, so frameworks wrap any other value in one field, and give a list a block an item.
 */
export function isRepeated(data: unknown, blocks: readonly ContentBlock[]): boolean {
  const isIn = (block: ContentBlock | undefined, value: unknown): boolean =>
    isDeepStrictEqual(block, value) ||
    (block?.type === 'text' && (block.text === value || isDeepStrictEqual(tryParseJson(block.text), value)));
  const isTold = (value: unknown): boolean =>
    blocks.some((block) => isIn(block, value)) ||
    (Array.isArray(value) && value.length === blocks.length && value.every((item, at) => isIn(blocks[at], item)));
  const fields = isObject(data) ? Object.values(data) : [data];
  return blocks.length > 0 && (isTold(data) || (fields.length <= 1 && fields.every(isTold)));
}

/** An integer past 2^53 was rounded when it was parsed. Its digits would pass for an id, so it is marked as inexact. */
export const structuredText = (data: unknown): string =>
  JSON.stringify(data, (_key, value: unknown) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? `about ${value} (too large to be read exactly)` : value,
  );

async function partOf(block: ContentBlock, context: Context): Promise<Content> {
  switch (block.type) {
    case 'text':
      return text(block.text);
    case 'image':
    case 'audio':
      return binary(block.data, block.mimeType, context);
    case 'resource_link':
      return text(`Resource ${block.uri}: ${block.description ?? block.name}`);
    case 'resource': {
      const { resource } = block;
      return 'text' in resource ? text(resource.text) : binary(resource.blob, resource.mimeType ?? '', context);
    }
  }
}

async function binary(data: string, mediaType: string, context: Context): Promise<Content> {
  if (/^image\/(?:png|jpeg|gif|webp)$/.test(mediaType)) return { type: 'image', mediaType, data };
  if (/^text\/|[/+](?:json|xml)$/.test(mediaType)) return text(Buffer.from(data, 'base64').toString());
  return text(await saveBinary(data, mediaType, context));
}

/** Puts it in the scratch folder, and says where. */
export async function saveBinary(base64: string, mediaType: string, { scratch, workspace }: Context): Promise<string> {
  const bytes = Buffer.from(base64, 'base64');
  const extension = /\/([a-z\d]{1,5})$/.exec(mediaType)?.[1] ?? 'bin';
  const path = posix.join(scratch, 'outputs', `${hashOf(bytes).slice(0, 12)}.${extension}`);
  await workspace.writeQuickly(path, bytes);
  return `[${formatBytes(bytes.length)} of ${mediaType || 'binary data'}, saved in ${path}]`;
}
