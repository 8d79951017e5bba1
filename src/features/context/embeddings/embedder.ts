import type { Context } from '../../../plugin/index.ts';
import { headOf } from '../../../util/index.ts';
import type { Embedder } from '../shared/embedder.ts';
import { conventionsOf } from './conventions.ts';
import { embedRemotely, endpointOf } from './endpoint.ts';
import { LocalModel } from './local.ts';
import { DEFAULT_MODEL, type EmbeddingSettings } from './settings.ts';

/** Each text is cut to this length. Most models read less. */
const MAX_CHARS = 4000;

/** Making an embedder never throws: a fault in the settings is told by `embed`, so that a search can go on by words. */
export function embedderFor(settings: EmbeddingSettings, context: Context): Embedder {
  const { provider, baseURL = '', model = DEFAULT_MODEL, minSimilarity } = settings;
  const known = conventionsOf(model);
  const prefixes = { query: settings.queryPrefix ?? known.query, passage: settings.passagePrefix ?? known.passage };
  const local = provider === 'local' ? new LocalModel(model, context) : undefined;
  return {
    // Two servers may give one name to different models.
    id: JSON.stringify([local ? 'local' : hostOf(baseURL), model, prefixes.passage]),
    minSimilarity,
    async embed(texts, as, signal) {
      if (texts.length === 0) return [];
      const inputs = texts.map((text) => prefixes[as] + headOf(text, MAX_CHARS).toWellFormed());
      return local ? local.embed(inputs, signal) : embedRemotely(inputs, endpointOf(settings, context.setup), signal);
    },
  };
}

const hostOf = (address: string): string => (URL.canParse(address) ? new URL(address).host : '');
