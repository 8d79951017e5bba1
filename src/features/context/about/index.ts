import { defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './description.md';

const tool = defineTool({
  name: 'AboutHarness',
  description,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: {
      page: { type: 'string', description: 'A page of the manual to read' },
      search: { type: 'string', description: 'Words to find in the manual' },
      offset: { type: 'integer', minimum: 0, description: 'Where a long answer said to continue' },
    },
  },
  prepare: (input, context) => ({
    summary: input.page || input.search || 'set-up',
    effects: [{ kind: 'session' }],
    run: async () => (await import('./answer.ts')).answer(input, context),
  }),
});

/** What the agent can find out about itself. */
export const about = defineExtension({ name: 'about', tools: [tool] });
