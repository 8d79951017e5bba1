import { defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './description.md';

const option = {
  type: 'object',
  properties: { label: { type: 'string', minLength: 1 }, description: { type: 'string' } },
  required: ['label'],
} as const;

export const QUESTION = {
  type: 'object',
  properties: {
    question: { type: 'string', minLength: 1 },
    header: { type: 'string', description: 'A word or two' },
    multiSelect: { type: 'boolean' },
    options: { type: 'array', items: option, minItems: 2, maxItems: 4 },
  },
  required: ['question', 'options'],
} as const;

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
