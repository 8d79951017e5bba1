// The values of frontmatter fields, as people write them.
import type { JsonObject } from './json.ts';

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

export function flagIn(fields: JsonObject, key: string): boolean | undefined {
  const value = textIn(fields[key])?.toLowerCase();
  if (value === undefined) return undefined;
  if (!/^(?:true|yes|on|1|false|no|off|0)$/.test(value)) throw new Error(`${key} must be true or false`);
  return /^(?:true|yes|on|1)$/.test(value);
}
