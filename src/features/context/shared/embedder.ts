import type { Context, ServiceKey } from '../../../plugin/index.ts';

/** Turns texts into vectors whose cosine says how alike they are. */
export interface Embedder {
  /** Vectors made under one id are never compared with another's, so a change re-indexes. */
  readonly id: string;
  /** Texts that are less alike than this are unrelated. Without it, the index measures the model. */
  readonly minSimilarity?: number;
  /** One for each text, all of one length. Rejects with a message for people. */
  embed(texts: readonly string[], as: 'query' | 'passage', signal: AbortSignal): Promise<Float32Array[]>;
}

/** Provided only when the user has turned embeddings on. Nothing is loaded until it is called. */
export const EMBEDDER: ServiceKey<() => Promise<Embedder>> = { name: 'embedder', isInherited: true };

export const embedderOf = async (context: Context): Promise<Embedder | undefined> => context.service(EMBEDDER)?.();
