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
  const entries = head.match(ENTRY) ?? [];
  const plain = entries.map(readPlain);
  // Loading the parser takes longer than reading a hundred files without it.
  if (plain.length > 0 && plain.every((field) => field !== undefined)) return merged(plain);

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
    entries.map((entry, at) => plain[at] ?? (entry.includes(':') ? (readYaml(entry) ?? readLeniently(entry)) : {}));
  return readYaml(head) ?? merged(byEntry());
}

/** The forms that nearly all frontmatter keeps to, as YAML reads them. `undefined` for any other. */
function readPlain(entry: string): JsonObject | undefined {
  const [first = '', ...below] = entry.trimEnd().split('\n');
  const [, key, rest = ''] = /^([a-z][\w-]*):(?: +(.*))?$/i.exec(first.trimEnd()) ?? [];
  const value = below.length === 0 ? plainValue(rest) : plainBlock(rest, below);
  return key && value !== undefined ? { [key]: value } : undefined;
}

function plainValue(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true';
  const [, double, single, listed] = /^(?:"([^"\\]*)"|'([^']*)'|\[([^[\]{}"':]+)\])$/.exec(text) ?? [];
  if (listed) return allOrNone(listed.split(',').map((item) => plainValue(item.trim())));
  const isText = /^(?:[a-z<(/]|[^\0-\xa0]|\d+\.\d+\.)/i.test(text) && !/\s#|^(?:true|false|null)$/i.test(text);
  return double ?? single ?? (isText ? text : undefined);
}

function plainBlock(sign: string, lines: string[]): unknown {
  const indent = lines[0]?.search(/[^ ]/) ?? 0;
  if (!lines.every((line) => line.search(/\S/) === indent)) return undefined;
  const texts = lines.map((line) => line.slice(indent));
  if (indent > 0 && /^[>|]-?$/.test(sign)) return texts.join(sign[0] === '>' ? ' ' : '\n') + (sign[1] ? '' : '\n');
  if (sign !== '') return undefined;
  if (texts.every((text) => /^- (?!.*:(?: |$))/.test(text)))
    return allOrNone(texts.map((text) => plainValue(text.slice(2).trim())));
  const fields = indent > 0 ? allOrNone(texts.map(readPlain)) : undefined;
  return fields && merged(fields);
}

const merged = (parts: (JsonObject | undefined)[]): JsonObject =>
  Object.fromEntries(parts.flatMap((part) => Object.entries(part ?? {})));

const allOrNone = <T>(items: T[]): T[] | undefined => (items.some((item) => item === undefined) ? undefined : items);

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
