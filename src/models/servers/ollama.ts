import type { JsonObject } from '../../util/index.ts';
import { objectOr } from '../../util/index.ts';
import { stringOr } from '../protocol.ts';
import type { Ask } from './client.ts';
import { objectsIn, type ServerKind, sizeIn } from './kind.ts';

const fullName = (id: string): string => (/:[^/]*$/.test(id) ? id : `${id}:latest`).toLowerCase();

const running = async (ask: Ask): Promise<JsonObject[]> => objectsIn((await ask('/api/ps')).models);

const named = (models: JsonObject[], id: string): JsonObject | undefined =>
  models.find(({ name }) => fullName(stringOr(name)) === fullName(id));

export const ollama: ServerKind = {
  truncates: true,

  async list(ask) {
    const [{ models }, loaded] = await Promise.all([ask('/api/tags'), running(ask).catch(() => [])]);
    return objectsIn(models)
      .filter(({ name, details }) => !/embed/i.test(stringOr(name)) && !/bert/.test(stringOr(objectOr(details).family)))
      .map(({ name }) => {
        const instance = named(loaded, stringOr(name));
        return { id: stringOr(name), isLoaded: Boolean(instance), contextWindow: sizeIn(instance?.context_length) };
      });
  },

  async inspect(id, ask, askAndLoad) {
    const body = { model: id };
    const shown = await ask('/api/show', { body });
    // The window depends on the server's memory and settings, so only a loaded model has one. With no prompt, this
    // only loads it, as the first request would: an instance that another client sized is replaced here too.
    if (!shown.remote_host) await askAndLoad('/api/generate', { body: { ...body, stream: false } });
    const details = objectOr(shown.model_info);
    const trainedWindow = sizeIn(details[`${stringOr(details['general.architecture'])}.context_length`]);
    const configured = sizeIn(Number(/^num_ctx\s+(\d+)/m.exec(stringOr(shown.parameters))?.[1]));
    const loaded = shown.remote_host ? trainedWindow : sizeIn(named(await running(ask), id)?.context_length);
    const capabilities = Array.isArray(shown.capabilities) ? shown.capabilities : undefined;
    return { info: { contextWindow: loaded ?? configured, images: capabilities?.includes('vision') }, trainedWindow };
  },

  howToWiden: (tokens) =>
    `Restart Ollama with OLLAMA_CONTEXT_LENGTH=${tokens}, or raise the context length in its settings.`,
};
