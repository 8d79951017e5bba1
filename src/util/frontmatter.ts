import { isObject, type JsonObject } from './json.ts';

/** A line at the margin, with the indented lines, list items and comments that follow it. */
const ENTRY = /^[^\s#].*(?:\n(?:[ \t#].*|- .*|$))*/gm;
/** Each alias can double what a small file stands for. */
const MAX_ALIASES = 10;
const HEAD = /^\s*---[ \t]*\n([\s\S]*?\n|)---[ \t]*(?:\n|$)/;
/** What stands before a line's value: its indent, a list's dash, and a key with its colon. */
const LEAD = /^[^\S\n]*(?:-[^\S\n]+)?(?:[\w-]+:[^\S\n]+)?/gm;

/**
 * Parts a markdown file into the fields at its head and the rest. The fields in `known` are found in any letter case,
 * and whether or not their words are joined by dashes.
 */
export async function splitFrontmatter(
  text: string,
  known: readonly string[] = [],
): Promise<{ fields: JsonObject; body: string }> {
  const source = HEAD.test(text) ? text : asBeforePasting(text);
  const [whole, head = ''] = HEAD.exec(source) ?? [];
  if (!whole) return { fields: {}, body: text };
  const fields = await readFields(/[^\0-\x7f]/.test(head) ? inPlainPunctuation(head) : head);
  return { fields: respelt(fields, known), body: source.slice(whole.length) };
}

/** A file that was copied from a chat or a page may have come with its code fence, or with an indent on every line. */
function asBeforePasting(text: string): string {
  const [opening, fence = ''] = /^\s*(`{3,})\w*\n(?=---)/.exec(text) ?? [];
  if (opening && text.trimEnd().endsWith(`\n${fence}`)) return text.trimEnd().slice(opening.length, -fence.length);
  const indent = /^\n*([ \t]+)---/.exec(text)?.[1];
  return indent ? text.replaceAll(`\n${indent}`, '\n') : text;
}

/** Web pages bring no-break spaces, and input methods for Chinese and Japanese bring wide spaces and colons. */
const inPlainPunctuation = (head: string): string =>
  head.replace(/^([\w-]+)：/gm, '$1: ').replace(LEAD, (lead) => lead.replace(/[\u00a0\u3000]/g, ' '));

function respelt(fields: JsonObject, known: readonly string[]): JsonObject {
  const lettersOf = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');
  const nameOf = (key: string): string => {
    const meant = known.includes(key) ? key : known.find((name) => lettersOf(name) === lettersOf(key));
    return meant === undefined || meant in fields ? key : meant;
  };
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [nameOf(key), value]));
}

async function readFields(head: string): Promise<JsonObject> {
  const { load } = await import('js-yaml');
  const readYaml = (yaml: string): JsonObject | undefined => {
    try {
      const fields = load(yaml, { maxAliases: MAX_ALIASES });
      return isObject(fields) ? fields : undefined;
    } catch {
      // What people write is often not YAML: `paths: **/*.ts`, or a colon in a sentence.
      return undefined;
    }
  };
  const byEntry = (): JsonObject[] =>
    (head.match(ENTRY) ?? []).map((entry) => (entry.includes(':') ? (readYaml(entry) ?? readLeniently(entry)) : {}));
  return readYaml(head) ?? Object.fromEntries(byEntry().flatMap(Object.entries));
}

/** An entry that is not YAML, as its author meant it: a text, or a list of texts. */
function readLeniently(entry: string): JsonObject {
  const unquoted = (value: string): string => value.trim().replace(/^(["'“‘])(.*)["'”’]$/, '$2');
  const [, key, rest = ''] = /^([\w-]+) *:(.*)/s.exec(entry.replace(/(?:^|[ \t])#[ \t].*$/gm, '')) ?? [];
  const [, ...items] = rest.split(/\n[ \t]*- /);
  return key
    ? {
        [key]:
          items.length > 0
            ? items.map(unquoted)
            : unquoted(rest.replace(/\s+/g, (gap) => (gap.includes('\n') ? ' ' : gap))),
      }
    : {};
}
