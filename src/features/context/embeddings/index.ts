import { defineExtension } from '../../../plugin/index.ts';
import { EMBEDDER, type Embedder } from '../shared/embedder.ts';
import { isOn, SETTINGS, settingsIn } from './settings.ts';

export const embeddings = defineExtension({
  name: 'embeddings',
  settings: { embeddings: SETTINGS },
  keyVariables: (settings) => [settingsIn(settings).apiKeyEnv].filter((name) => name !== undefined),
  check: async (checkup) => (checkup.settings.embeddings ? (await import('./check.ts')).checkEmbeddings(checkup) : []),
  load(context) {
    const settings = settingsIn(context.settings);
    if (context.depth > 0 || !isOn(settings)) return;
    let embedder: Promise<Embedder> | undefined;
    context.provide(EMBEDDER, () => {
      embedder ??= import('./embedder.ts').then(({ embedderFor }) => embedderFor(settings, context));
      return embedder;
    });
  },
});
