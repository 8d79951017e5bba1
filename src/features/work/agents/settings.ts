import { type Context, isFar, PROFILES } from '../../../plugin/index.ts';
import type { Infer } from '../../../util/index.ts';

export const SETTINGS = {
  type: 'object',
  description: 'Subagents',
  properties: {
    models: {
      type: 'object',
      additionalProperties: { type: 'string' },
      description: 'A model for each profile, by its name: an id, `small` or `inherit`',
    },
    profiles: PROFILES,
    maxAtOnce: { type: 'integer', minimum: 1, description: 'How many may run at once, outside a batch; 16 by default' },
    maxPerPrompt: {
      type: 'integer',
      minimum: 1,
      description: 'How many one prompt may start, outside a batch; 100 by default',
    },
    timeoutMinutes: {
      type: 'number',
      minimum: 0.001,
      maximum: 10_000,
      description: 'The deadline of each; 30 by default',
    },
  },
} as const;

export const settingsOf = ({ settings }: Context): Required<Infer<typeof SETTINGS>> => ({
  models: {},
  profiles: {},
  maxAtOnce: 16,
  maxPerPrompt: 100,
  timeoutMinutes: 30,
  ...(settings.agents as Infer<typeof SETTINGS> | undefined),
});

/** Layers are merged, so if a far project has any part in these settings, they are all taken for its own. */
export const areFar = ({ setup }: Context): boolean =>
  setup.layers.some(({ scope, values }) => isFar(setup, scope) && values.agents !== undefined);
