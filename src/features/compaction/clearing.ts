import type { Entry } from '../../core/events.ts';
import type { Context } from '../../core/extension.ts';
import { type Message, textOf, toContent } from '../../core/messages.ts';
import { formatBytes } from '../../core/text.ts';
import { storeOutput } from '../../tools/fit-output.ts';
import type { Meter } from './meter.ts';

/** A shorter result is not worth a stub. */
const MIN_TOKENS = 200;

/** Where the latest entries that fit in `tokens` begin. It is never at a result, which must stay with its call. */
export function startOfRecent(history: readonly Entry[], tokens: number, meter: Meter): number {
  let start = history.length;
  let room = tokens;
  for (let at = history.length - 1; at >= 0; at -= 1) {
    const { seq, message } = history[at] as Entry;
    room -= meter.sizeOf(message);
    if (room < 0) break;
    if (message.role !== 'tool' && history[at - 1]?.seq !== seq) start = at;
  }
  return start;
}

export function clearable(entries: readonly Entry[], meter: Meter): { results: Message[]; tokens: number } {
  const results = entries.flatMap(({ message }) =>
    message.role === 'tool' && meter.sizeOf(message) > MIN_TOKENS ? message : [],
  );
  return { results, tokens: results.reduce((sum, message) => sum + meter.sizeOf(message) - MIN_TOKENS / 4, 0) };
}

/** Swaps results for stubs that say where their text now is. */
export async function clearResults(results: readonly Message[], context: Context): Promise<void> {
  const stubs = new Map<Message, Message>();
  for (const message of results) {
    const bytes = Buffer.from(textOf(message.content));
    const image = message.content.some((part) => part.type === 'image') ? ' Its image is gone.' : '';
    const text = `[Cleared to save room. Its ${formatBytes(bytes.length)} are in ${await storeOutput(bytes, context)}.${image}]`;
    stubs.set(message, { ...message, content: toContent(text) } as Message);
  }
  const history = context.history();
  const changed = new Set(history.flatMap(({ seq, message }) => (stubs.has(message) ? seq : [])));
  context.replace({
    reason: 'clear',
    remove: Array.from(changed, (seq) => [seq, seq]),
    insert: history.flatMap(({ seq, message }) =>
      changed.has(seq) ? { seq, message: stubs.get(message) ?? message } : [],
    ),
  });
}
