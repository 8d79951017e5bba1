import type { Infer, JsonObject } from '../../../util/index.ts';

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

export const SETTINGS = {
  type: 'object',
  properties: {
    provider: { enum: ['local', 'openai', 'off'], description: '`openai` is any compatible endpoint. Off by default.' },
    model: {
      type: 'string',
      minLength: 1,
      description: `For \`local\`, a Hugging Face repository or a folder; ${DEFAULT_MODEL} by default.`,
    },
    baseURL: { type: 'string', description: 'For `openai`: the address, without `/embeddings`.' },
    apiKeyEnv: { type: 'string', description: 'For `openai`: the variable that holds its key.' },
    queryPrefix: { type: 'string', description: 'Put before each question. Known models have their own.' },
    passagePrefix: { type: 'string', description: 'Put before each stored text.' },
    minSimilarity: {
      type: 'number',
      minimum: 0,
      maximum: 1,
      description: 'The least cosine of a match. By default it is measured for the model.',
    },
  },
  description: 'Lets memory and knowledge be searched by meaning.',
} as const;

export type EmbeddingSettings = Infer<typeof SETTINGS>;

export const settingsIn = ({ embeddings }: Readonly<JsonObject>): EmbeddingSettings =>
  (embeddings ?? {}) as EmbeddingSettings;

export const isOn = ({ provider = 'off' }: EmbeddingSettings): boolean => provider !== 'off';
