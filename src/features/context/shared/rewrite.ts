import type { Context, Message } from '../../../plugin/index.ts';

/** Replaces messages of the history in place. `changes` maps each old message to its new form. */
export function rewriteMessages(changes: ReadonlyMap<Message, Message>, reason: string, context: Context): void {
  const history = context.history();
  const changed = new Set(history.flatMap(({ seq, message }) => (changes.has(message) ? seq : [])));
  context.replace({
    reason,
    remove: Array.from(changed, (seq) => [seq, seq]),
    // Mended entries may share a number, and a range takes them all.
    insert: history.flatMap(({ seq, message }) =>
      changed.has(seq) ? { seq, message: changes.get(message) ?? message } : [],
    ),
  });
}
