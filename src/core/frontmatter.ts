import { isObject, type JsonObject } from './json.ts';

/** Parts a markdown file into the fields at its head and the rest. */
export async function splitFrontmatter(text: string): Promise<{ fields: JsonObject; body: string }> {
  const [whole, head = ''] = /^\s*---[ \t]*\n([\s\S]*?\n|)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (!whole) return { fields: {}, body: text };
  const { load } = await import('js-yaml');
  try {
    const fields = load(head);
    if (isObject(fields)) return { fields, body: text.slice(whole.length) };
  } catch {
    // What people write is often not YAML: `paths: **/*.ts`, or a colon in a sentence.
  }
  return { fields: readLeniently(head), body: text.slice(whole.length) };
}

function readLeniently(head: string): JsonObject {
  const unquoted = (value: string): string => value.trim().replace(/^(["'“‘])(.*)["'”’]$/, '$2');
  const entries = head
    .replace(/(?:^|[ \t])#[ \t].*$/gm, '')
    .replace(/\n\s*\n/g, '\n')
    .matchAll(/^([\w-]+):[ \t]*(.*)((?:\n[ \t]*- .*)*)/gm);
  return Object.fromEntries(
    Array.from(entries, ([, key, value = '', items = '']) => [
      key,
      items
        ? items
            .split(/\n[ \t]*- /)
            .slice(1)
            .map(unquoted)
        : unquoted(value),
    ]),
  );
}
