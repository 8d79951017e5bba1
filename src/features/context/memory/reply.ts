import { isObject, type JsonObject, oneLine, tryParseJson } from '../../../util/index.ts';
import { KINDS } from './inputs.ts';
import { type Draft, tagsOf } from './memory.ts';

const MAX_STARTS = 20;

/** The objects of the JSON list in a model's answer, which may have words and fences around it. Throws when there is none. */
export function listIn(answer: string): JsonObject[] {
  const text = answer.slice(0, answer.lastIndexOf(']') + 1);
  const starts = Array.from(text.matchAll(/\[\s*[{\]]/g), ({ index }) => index).slice(0, MAX_STARTS);
  const list = starts.map((at) => tryParseJson(text.slice(at))).find(Array.isArray);
  if (!list) throw new Error(`The model did not answer with a list: ${oneLine(answer, 100)}`);
  return list.filter(isObject);
}

export function draftIn({ title, content, kind, tags }: JsonObject): Draft | undefined {
  if (typeof title !== 'string' || typeof content !== 'string' || !title.trim() || !content.trim()) return undefined;
  return {
    title,
    content,
    kind: KINDS.find((one) => one === kind) ?? 'project',
    tags: tagsOf(Array.isArray(tags) ? tags.map(String) : []),
  };
}

/** How much text a side request may carry. */
export const roomIn = (window: number | undefined, usual: number): number =>
  Math.min(usual, (window ?? Infinity) * 1.5);
