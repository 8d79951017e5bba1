import { defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './description.md';
import { QUESTION } from './schema.ts';

const tool = defineTool({
  name: 'AskUserQuestion',
  description,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: { questions: { type: 'array', items: QUESTION, minItems: 1, maxItems: 4 } },
    required: ['questions'],
  },
  prepare: ({ questions }, { ui }) => ({
    summary: questions.map(({ header, question }) => header ?? question).join(', '),
    effects: [{ kind: 'session' }],
    run: async ({ callId }) => (await import('./ask.ts')).askAll(questions, callId, ui),
  }),
});

export const askUser = defineExtension({ name: 'ask-user', tools: [tool] });
