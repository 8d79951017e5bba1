// What the small model is asked, and how its answers are read.
import type { Context } from '../../core/extension.ts';
import { isObject, type JsonObject, tryParseJson } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import extractPrompt from './extract.md';
import { entitiesIn } from './graph.ts';
import type { StoredChunk } from './library.ts';
import questionPrompt from './question.md';
import rerankPrompt from './rerank.md';

const TIMEOUT_MS = 120_000;
/** Somebody is waiting for these, and the search can do without them. */
const SEARCH_TIMEOUT_MS = 30_000;
const MAX_STARTS = 20;
const RERANKED_CHARS = 400;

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

/** A small model would otherwise answer it. */
const asData = (question: string): string =>
  `The search: ${JSON.stringify(oneLine(question, 2000))}\n\nList its entities, as {"entities": ["…"]}`;

export async function entitiesOf(question: string, context: Context): Promise<string[]> {
  return entitiesIn((await ask(questionPrompt, asData(question), 'entities', SEARCH_TIMEOUT_MS, context)).entities);
}

/** Those that the model thinks of use, the best first. */
export async function rerank<T extends StoredChunk>(
  question: string,
  chunks: readonly T[],
  context: Context,
): Promise<T[]> {
  const listed = chunks.map(
    ({ heading, event, text }, at) =>
      `[${at + 1}] ${heading}\n${event ? `${event}\n` : ''}${oneLine(text, RERANKED_CHARS)}`,
  );
  const prompt = `${listed.join('\n\n')}\n\nQuestion: ${oneLine(question, 2000)}`;
  const { passages } = await ask(rerankPrompt, prompt, 'passages', SEARCH_TIMEOUT_MS, context);
  return [...new Set([passages].flat().flatMap((number) => chunks[Number(number) - 1] ?? []))];
}
