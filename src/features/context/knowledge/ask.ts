// What the small model is asked, and how its answers are read.
import { type Context, isLean, type Model } from '../../../plugin/index.ts';
import { isObject, type JsonObject, oneLine, tryParseJson } from '../../../util/index.ts';
import extractPrompt from './extract.md';
import { entitiesIn } from './graph.ts';
import type { StoredChunk } from './library.ts';
import questionPrompt from './question.md';
import rerankPrompt from './rerank.md';

const TIMEOUT_MS = 120_000;
/** Somebody is waiting for these, and the search can do without them. */
const SEARCH_TIMEOUT_MS = 30_000;
const MAX_STARTS = 20;
export const MAX_RERANKED = 20;
/** How many passages the model chooses among, and how much of each it sees. One on this machine reads slowly. */
const RERANKED = { most: { count: MAX_RERANKED, chars: 400 }, slow: { count: 10, chars: 200 } };

export const isSlow = (model: Model): boolean => isLean(model) || model.provider === 'local';

/** The JSON object in an answer, which may have words and fences around it, and must have a list at `key`. */
async function ask(
  system: string,
  prompt: string,
  key: string,
  timeoutMs: number,
  context: Context,
): Promise<JsonObject> {
  const answer = await context.complete({ system, prompt, timeoutMs, signal: context.signal });
  const text = answer.slice(0, answer.lastIndexOf('}') + 1);
  // A small model may leave out the braces.
  const bare = new RegExp(`${key}"?:\\s*(\\[[^\\]]*\\])`).exec(answer)?.[1];
  const object = Array.from(text.matchAll(/\{/g), ({ index }) => index)
    .slice(0, MAX_STARTS)
    .map((at) => tryParseJson(text.slice(at)))
    .find(isObject) ?? { [key]: tryParseJson(bare ?? '') };
  if (!Array.isArray(object[key])) throw new Error(`The model's answer has no list of ${key}: ${oneLine(answer, 80)}`);
  return object;
}

export async function extract(
  { heading, text }: StoredChunk,
  context: Context,
): Promise<{ event: string; entities: string[] }> {
  const { event, entities } = await ask(
    extractPrompt,
    `Heading: ${heading}\n\n${text}`,
    'entities',
    TIMEOUT_MS,
    context,
  );
  return { event: typeof event === 'string' ? oneLine(event.toWellFormed(), 300) : '', entities: entitiesIn(entities) };
}

/** Quotes the question as data, since a small model would otherwise answer it. */
const asData = (question: string, task: string): string =>
  `The search: ${JSON.stringify(oneLine(question, 2000))}\n\n${task}`;

export async function entitiesOf(question: string, context: Context): Promise<string[]> {
  const prompt = asData(question, 'List its entities, as {"entities": ["…"]}');
  return entitiesIn((await ask(questionPrompt, prompt, 'entities', SEARCH_TIMEOUT_MS, context)).entities);
}

/** The chunks that the model finds useful, the best first. */
export async function rerank<T extends StoredChunk>(
  question: string,
  chunks: readonly T[],
  context: Context,
): Promise<T[]> {
  const { count, chars } = isSlow(context.smallModel) ? RERANKED.slow : RERANKED.most;
  const offered = chunks.slice(0, count);
  const listed = offered.map(
    ({ heading, event, text }, at) => `[${at + 1}] ${heading}\n${event ? `${event}\n` : ''}${oneLine(text, chars)}`,
  );
  const task = 'List the numbers of the passages that help, as JSON: {"passages": [number, …]}';
  const prompt = [...listed, asData(question, task)].join('\n\n');
  const { passages } = await ask(rerankPrompt, prompt, 'passages', SEARCH_TIMEOUT_MS, context);
  return [...new Set([passages].flat().flatMap((number) => offered[Number(number) - 1] ?? []))];
}
