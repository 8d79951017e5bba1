import { defineExtension, defineTool, REVEAL_TOOL } from '../../../plugin/index.ts';

const SETTINGS = {
  type: 'object',
  properties: {
    enabled: { type: 'boolean', description: '`false` lets the model and the log see secrets.' },
    ignore: {
      type: 'array',
      items: { type: 'string' },
      description: 'Names of variables, or values, that are no secrets. `*` stands for any text.',
    },
  },
  description: 'The masking of secrets.',
} as const;

const reveal = defineTool({
  name: REVEAL_TOOL,
  description:
    'Unmasks a secret.\nThe user is asked, since its value then goes to the provider. Editing a file and running a program never need it.',
  deferred: true,
  isTopOnly: true,
  inputSchema: {
    type: 'object',
    properties: { mask: { type: 'string', description: 'As it was shown, such as [secret:0123456789ab]' } },
    required: ['mask'],
  },
  prepare: async ({ mask }, context) => (await import('./reveal.ts')).prepareReveal(mask, context),
});

/** The user's say over the secret filter, which itself is part of every session. */
export const secrets = defineExtension({ name: 'secrets', settings: { secrets: SETTINGS }, tools: [reveal] });
