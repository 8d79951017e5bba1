import { stringOr } from '../protocol.ts';
import { objectsIn, type ServerKind, sizeIn } from './kind.ts';

export const vllm: ServerKind = {
  async list(ask) {
    const models = objectsIn((await ask('/v1/models')).data);
    return models.map((model) => ({
      id: stringOr(model.id),
      // An adapter is never the obvious choice, and has the window of its base.
      isLoaded: !model.parent,
      contextWindow: sizeIn(model.max_model_len ?? models.find(({ id }) => id === model.parent)?.max_model_len),
    }));
  },

  async inspect(id, ask) {
    return { info: { contextWindow: (await vllm.list(ask)).find((model) => model.id === id)?.contextWindow } };
  },

  howToWiden: (tokens) => `Restart vLLM with --max-model-len ${tokens}.`,
};
