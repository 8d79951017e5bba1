import type { Context } from '../../../plugin/index.ts';
import type { Infer } from '../../../util/index.ts';

export const SETTINGS = {
  type: 'object',
  properties: {
    enabled: { type: 'boolean', description: 'Keeps a library of documents. On, unless settings files are not read.' },
    graph: {
      type: 'boolean',
      description: 'Every ingest is as with `--graph`: a small-model request for each passage',
    },
  },
} as const;

export const settingsOf = ({ settings, setup }: Context): Required<Infer<typeof SETTINGS>> => ({
  enabled: setup.readsUserFiles,
  graph: false,
  ...(settings.knowledge as Infer<typeof SETTINGS> | undefined),
});
