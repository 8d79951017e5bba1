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
