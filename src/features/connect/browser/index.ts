import { defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './description.md';
import { inputSchema } from './input.ts';
import { slot } from './slot.ts';

export const browser = defineExtension({
  name: 'browser',
  tools: [
    defineTool({
      name: 'Browser',
      description,
      deferred: true,
      inputSchema,
      prepare: async (input, context) => (await import('./tool.ts')).prepareAction(input, context),
    }),
  ],
  settings: {
    chromePath: { type: 'string', description: 'The Chrome or Chromium that the Browser tool starts' },
  },
  load: (context) => ({ close: () => context.once(slot).browser?.close() }),
});
