// An OpenAI-compatible `/embeddings`.

import { ModelError, type Setup } from '../../../plugin/index.ts';
import { ConnectionError, fetchText } from '../../../plugin/net.ts';
import { httpFailure, withRetries } from '../../../plugin/providers.ts';
import { headOf, isObject, messageOf, tryParseJson } from '../../../util/index.ts';
import { type EmbeddingSettings, settingsIn } from './settings.ts';

/** The most that some services take in one request. */
const BATCH = 10;
const MAX_RETRIES = 2;
const LIMIT_MS = 45_000;
const MAX_BYTES = 16 * 1024 ** 2;
/** Texts that a server finds too long are cut, but to no less than this. */
const MIN_CHARS = 200;
const TOO_LONG = /too (?:long|large)|context (?:length|size)|less than \d+ tokens/i;

const NEXT_STEP: Record<string, string> = {
  auth: 'Check embeddings.apiKeyEnv.',
  unknown_model: 'Check embeddings.model.',
  rejected: 'Check embeddings.baseURL and embeddings.model.',
};

export interface Endpoint {
  url: URL;
  model: string;
  key?: string;
  env: Setup['env'];
}

export function endpointOf(settings: EmbeddingSettings, { env, layers }: Setup): Endpoint {
  const { baseURL = '', model } = settings;
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL))
    throw new Error('The setting embeddings.baseURL needs an address that starts with http:// or https://.');
  if (!model) throw new Error('The setting embeddings.model needs the name of a model.');
  const url = new URL(baseURL);
  url.pathname = `${url.pathname.replace(/(?:\/embeddings)?\/*$/, '') || '/v1'}/embeddings`;
  const variable = isKeyFor(url, layers) ? settings.apiKeyEnv : undefined;
  const key = variable && env[variable]?.trim();
  if (variable && !key) throw new Error(`${variable}, which embeddings.apiKeyEnv names, is not set.`);
  if (key && /[^\x21-\x7e]/.test(key)) throw new Error(`${variable} has a character that no key has.`);
  return { url, model, key, env };
}

/** A key stays with the address that it was set for: a higher layer that names another server does not inherit it. */
function isKeyFor(url: URL, layers: Setup['layers']): boolean {
  const all = layers.map(({ values }) => settingsIn(values));
  const named = all.findLastIndex(({ apiKeyEnv }) => apiKeyEnv !== undefined);
  const meant = all.slice(0, named + 1).findLast(({ baseURL }) => baseURL)?.baseURL;
  return meant === undefined || (URL.canParse(meant) && new URL(meant).origin === url.origin);
}

export async function embedRemotely(texts: string[], endpoint: Endpoint, signal: AbortSignal): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  try {
    for (let at = 0; at < texts.length; at += BATCH)
      vectors.push(...(await embedFitting(texts.slice(at, at + BATCH), endpoint, signal)));
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(`Embedding failed: ${messageOf(error)}`);
  }
  return vectors;
}

/** One text that is too long for the model must not keep every later one from its vector. */
async function embedFitting(texts: string[], endpoint: Endpoint, signal: AbortSignal): Promise<Float32Array[]> {
  const options = { maxRetries: MAX_RETRIES, hasFallback: false, signal, onRetry() {} };
  try {
    return await withRetries(() => request(texts, endpoint, signal), options);
  } catch (error) {
    const half = Math.floor(Math.max(...texts.map(({ length }) => length)) / 2);
    if (!(error instanceof ModelError) || error.kind !== 'too_long' || half < MIN_CHARS) throw error;
    const shorter = texts.map((text) => headOf(text, half));
    return embedFitting(shorter, endpoint, signal);
  }
}

async function request(
  input: string[],
  { url, model, key, env }: Endpoint,
  signal: AbortSignal,
): Promise<Float32Array[]> {
  const { status, headers, text } = await fetchText(url, {
    env,
    signal,
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ model, input }),
    limitMs: LIMIT_MS,
    maxBytes: MAX_BYTES,
  }).catch((error: unknown) => {
    // A server that has hung once is not waited for again.
    const hasHung = error instanceof ConnectionError && error.isTimeout;
    throw new ModelError(hasHung ? 'rejected' : 'unreachable', messageOf(error));
  });
  if (status !== 200) {
    // Some servers repeat the key that they refuse.
    const body = key ? text.replaceAll(key, '…') : text;
    const failure = httpFailure(url.host, status, headers, body, NEXT_STEP);
    throw status !== 429 && TOO_LONG.test(body) ? new ModelError('too_long', failure.message) : failure;
  }
  const vectors = vectorsIn(tryParseJson(text));
  const isWhole = (vector: Float32Array): boolean =>
    vector.length > 0 && vector.length === vectors[0]?.length && vector.every(Number.isFinite);
  if (vectors.length !== input.length || !vectors.every(isWhole))
    throw new Error(`${url.host} did not answer with a vector for each text. ${NEXT_STEP.rejected}`);
  return vectors;
}

/** An answer's vectors in the order of the texts, which the answer need not keep. */
function vectorsIn(answer: unknown): Float32Array[] {
  const items = isObject(answer) && Array.isArray(answer.data) ? answer.data.filter(isObject) : [];
  return items
    .sort((a, b) => Number(a.index ?? 0) - Number(b.index ?? 0))
    .map(({ embedding }) =>
      Float32Array.from(Array.isArray(embedding) ? embedding : [], (value) =>
        typeof value === 'number' ? value : Number.NaN,
      ),
    );
}
