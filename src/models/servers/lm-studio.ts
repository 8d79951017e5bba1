import { objectOr } from '../../util/index.ts';
import { stringOr } from '../protocol.ts';
import type { Ask } from './client.ts';
import { flagIn, objectsIn, type ServedModel, type ServerKind, sizeIn } from './kind.ts';

interface Entry extends ServedModel {
  trainedWindow?: number;
  images?: boolean;
}

/** A loaded model answers to the id of each of its instances, and any other to its key. */
async function entries(ask: Ask): Promise<Entry[]> {
  const { models } = await ask('/api/v1/models').catch(() => ({ models: undefined }));
  if (!Array.isArray(models)) return olderEntries(ask);
  return objectsIn(models)
    .filter(({ type }) => type !== 'embedding')
    .flatMap((model): Entry[] => {
      const images = flagIn(objectOr(model.capabilities).vision);
      const common = { trainedWindow: sizeIn(model.max_context_length), images };
      const loaded = objectsIn(model.loaded_instances).map(({ id, config }) => ({
        ...common,
        id: stringOr(id),
        isLoaded: true,
        contextWindow: sizeIn(objectOr(config).context_length),
      }));
      return loaded.length > 0 ? loaded : [{ ...common, id: stringOr(model.key), isLoaded: false }];
    });
}

/** Before LM Studio 0.4. */
async function olderEntries(ask: Ask): Promise<Entry[]> {
  return objectsIn((await ask('/api/v0/models')).data)
    .filter(({ type }) => type !== 'embeddings')
    .map((model) => ({
      id: stringOr(model.id),
      isLoaded: model.state === 'loaded',
      contextWindow: sizeIn(model.loaded_context_length),
      trainedWindow: sizeIn(model.max_context_length),
    }));
}

export const lmStudio: ServerKind = {
  truncates: true,
  list: entries,

  // A model that we loaded would escape the user's rules for unloading, so that is left to the first request.
  async inspect(id, ask) {
    const { contextWindow, images, trainedWindow } = (await entries(ask)).find((entry) => entry.id === id) ?? {};
    return { info: { contextWindow, images }, trainedWindow };
  },

  howToWiden: (tokens) => `Load it again with a larger context length: lms load --context-length ${tokens}.`,
};
