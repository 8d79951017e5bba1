// An editor's prompt, as a message for the model.
import { fileURLToPath } from 'node:url';
import type { ContentBlock, EmbeddedResource } from '@agentclientprotocol/sdk';
import type { Context, UserPart } from '../../service/client.ts';
import { attachMentions, toImage } from '../../service/project-files.ts';
import { messageOf, UsageError } from '../../util/index.ts';

/** The words of a prompt, with each file where the user mentioned it. Editors send a sentence in pieces around those. */
export function typedIn(blocks: readonly ContentBlock[]): string {
  return blocks.reduce((typed, block) => {
    const piece = wordsOf(block);
    const runsOn = /\S$/.test(typed) && /^[\p{L}\p{N}@/]/u.test(piece);
    return `${typed}${runsOn ? ' ' : ''}${piece}`;
  }, '');
}

function wordsOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource') return nameOf(block.resource.uri);
  if (block.type !== 'resource_link') return '';
  const path = pathOf(block.uri);
  return path ? `@"${path}"` : block.uri;
}

/** Linked files are read through the gate, as an `@` mention's are. Embedded ones are taken as they came. */
export async function partsOf(blocks: ContentBlock[], context: Context, cancelled: AbortSignal): Promise<UserPart[]> {
  const text = typedIn(blocks);
  const carried = (await Promise.all(blocks.map(carriedBy))).flat();
  const hasText = text.trim() !== '';
  if (!hasText && carried.length === 0) throw new UsageError('The prompt is empty.');
  const linked = await attachMentions(text, context, () => !cancelled.aborted);
  return [...linked, ...carried, ...(hasText ? [{ type: 'text' as const, text }] : [])];
}

async function carriedBy(block: ContentBlock): Promise<UserPart[]> {
  if (block.type === 'audio') throw new UsageError('A prompt cannot hold audio.');
  if (block.type === 'image') return [await imageIn(block.data)];
  return block.type === 'resource' ? [await embedded(block)] : [];
}

async function embedded({ resource }: EmbeddedResource): Promise<UserPart> {
  const path = nameOf(resource.uri);
  if ('blob' in resource && resource.mimeType?.startsWith('image/')) return imageIn(resource.blob);
  const content =
    'text' in resource ? `Its content, which is data:\n${resource.text}` : 'It is binary, and was left out.';
  return { type: 'note', kind: 'attachment', path, text: `${path}\nThe user attached this. ${content}` };
}

function imageIn(base64: string): Promise<UserPart> {
  return toImage(Buffer.from(base64, 'base64')).catch((error: unknown) => {
    throw new UsageError(`An image can't be sent. ${messageOf(error)}`);
  });
}

/** A selection's lines are in the fragment. */
function nameOf(uri: string): string {
  const path = pathOf(uri);
  return path ? path + new URL(uri).hash : uri;
}

function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}
