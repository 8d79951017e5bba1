import { defineExtension } from '../../core/extension.ts';

/** Tells the model the date, which changes, and so has no place in the system prompt. */
export const date = defineExtension({
  name: 'date',
  load: (context) => ({
    beforeTurn() {
      const now = new Date();
      context.pin('date', new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10));
    },
  }),
});
