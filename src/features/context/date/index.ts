import { defineExtension, isLean } from '../../../plugin/index.ts';

/** Tells the model the date, which changes, and so has no place in the system prompt. */
export const date = defineExtension({
  name: 'date',
  load: (context) => ({
    beforeTurn() {
      const now = new Date();
      const today = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
      context.pin('date', isLean(context.model) ? `Today is ${today}.` : today);
    },
  }),
});
