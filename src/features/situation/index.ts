import { defineExtension } from '../../core/extension.ts';

const PLANNING = 'Plan mode is on: look and plan, but change nothing. Edits and commands will be refused.';

/** Tells the model the facts that can change, and so have no place in the system prompt. */
export const situation = defineExtension({
  name: 'situation',
  load(context) {
    const update = (): void => {
      context.pin('date', today());
      if (context.mode === 'plan') context.pin('mode', PLANNING);
      else if (context.pinned('mode')) context.pin('mode', 'Plan mode is off.');
    };
    return { beforeTurn: update, beforeRequest: update };
  },
});

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
