import {
  type Context,
  type Entry,
  type Message,
  type ModelError,
  type TextPart,
  withoutReasoning,
} from '../../../plugin/index.ts';
import { rewriteMessages } from '../shared/rewrite.ts';

const ABOUT_IMAGES = /image|\bvision|multi.?modal|media.?type/i;
const ABOUT_REASONING = /thinking|reasoning|signature|encrypted|\brs_\w/i;

const IMAGE_GONE: TextPart = { type: 'text', text: '[An image was removed: the provider would not take it.]' };

/** Says whether the history was changed in a way that might satisfy the server. */
export function repair({ kind, status, message, complaint: said = message }: ModelError, context: Context): boolean {
  // A 413 is about bytes, not tokens, and images hold most of those.
  const isTooHeavy = kind === 'too_long' && status === 413;
  if (kind !== 'rejected' && !isTooHeavy) return false;
  // The name of a model may well hold one of the words.
  const complaint = said.replaceAll(context.model.id, (id) => (/\W/.test(id) ? '' : id));
  const history = context.history();
  if (isTooHeavy || ABOUT_IMAGES.test(complaint)) {
    // Images that an earlier request carried are known to be good, so the new ones go first.
    const unproven = history.slice(history.findLastIndex(({ message }) => message.role === 'assistant') + 1);
    if (rewrite(unproven, withoutImages, 'image', context) || rewrite(history, withoutImages, 'image', context)) {
      context.ui.warn('The provider refused an image, so the model gets a note in its place.');
      return true;
    }
  }
  return ABOUT_REASONING.test(complaint) && rewrite(history, withoutReasoning, 'reasoning', context);
}

function withoutImages(message: Message): Message {
  if (!message.content.some((part) => part.type === 'image')) return message;
  return { ...message, content: message.content.map((part) => (part.type === 'image' ? IMAGE_GONE : part)) } as Message;
}

function rewrite(
  entries: readonly Entry[],
  change: (message: Message) => Message,
  what: string,
  context: Context,
): boolean {
  const changes = new Map(
    entries.flatMap(({ message }) => (change(message) === message ? [] : [[message, change(message)]])),
  );
  if (changes.size > 0) rewriteMessages(changes, `refused ${what}`, context);
  return changes.size > 0;
}
