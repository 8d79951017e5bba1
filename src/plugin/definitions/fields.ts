// The fields of skills, commands and agents, as people write them.
import type { Context } from '../../core/context.ts';
import { EFFORTS, type Effort } from '../../core/model.ts';
import { type JsonObject, splitFrontmatter } from '../../util/index.ts';
import type { Place } from './find.ts';

export async function splitDefinition(
  text: string,
  known: readonly string[],
): Promise<{ fields: JsonObject; body: string }> {
  const parts = await splitFrontmatter(text, known);
  if (parts.body === text && /^\s*---[ \t]*\n[\w-]+:/.test(text)) throw new Error('its frontmatter has no closing ---');
  return parts;
}

export function flagIn(fields: JsonObject, key: string): boolean | undefined {
  const value = textIn(fields[key])?.toLowerCase();
  if (value === undefined) return undefined;
  if (!/^(?:true|yes|on|1|false|no|off|0)$/.test(value)) throw new Error(`${key} must be true or false`);
  return /^(?:true|yes|on|1)$/.test(value);
}

export function effortIn(fields: JsonObject, flaws: string[]): Effort | undefined {
  const effort = EFFORTS.find((level) => level === textIn(fields.effort)?.toLowerCase());
  if (fields.effort && !effort) flaws.push(`effort must be one of ${EFFORTS.join(', ')}`);
  return effort;
}

/** Only Claude's providers know its ids, and a project must not make this machine download a model. */
export function modelInReach(
  name: string | undefined,
  place: Place | undefined,
  { model }: Context,
): string | undefined {
  const isOutOfReach =
    (name?.startsWith('claude-') && model.provider !== 'anthropic' && !model.id.startsWith('claude-')) ||
    (model.provider === 'local' && place?.scope === 'project');
  return isOutOfReach ? undefined : name;
}

/** Hooks as the question about trust shows them. */
export function hooksInWords(hooks: unknown): string {
  const withoutSecrets = (key: string, value: unknown): unknown =>
    key === 'headers' ? '(hidden)' : key === 'url' ? String(value).replace(/(?<=\/\/)[^/]*@|\?.*/g, '') : value;
  return `has the hooks ${JSON.stringify(hooks, withoutSecrets)}`;
}

export function textIn(value: unknown): string | undefined {
  if (Array.isArray(value)) return value.flatMap((item) => textIn(item) ?? []).join(', ') || undefined;
  return typeof value === 'object' ? undefined : String(value ?? '').trim() || undefined;
}

/** A list, or one text with spaces or commas outside its brackets. */
export function wordsIn(value: unknown): string[] {
  const words: string[] = [];
  let word = '';
  let depth = 0;
  for (const character of textIn(value) ?? '') {
    if (character === '(') depth += 1;
    else if (character === ')') depth -= 1;
    if (depth > 0 || !/[\s,"'[\]]/.test(character)) word += character;
    else if (word) {
      words.push(word);
      word = '';
    }
  }
  return word ? [...words, word] : words;
}
