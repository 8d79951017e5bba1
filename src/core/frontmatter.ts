import { isObject, type JsonObject } from './json.ts';

/** A line at the margin, with the indented lines, list items and comments that follow it. */
const ENTRY = /^[^\s#].*(?:\n(?:[ \t#].*|- .*|$))*/gm;
/** Each alias can double what a small file stands for. */
const MAX_ALIASES = 10;

/** Parts a markdown file into the fields at its head and the rest. */
export async function splitFrontmatter(text: string): Promise<{ fields: JsonObject; body: string }> {
  const [whole, head = ''] = /^\s*---[ \t]*\n([\s\S]*?\n|)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (!whole) return { fields: {}, body: text };
  const body = text.slice(whole.length);
  const entries = head.match(ENTRY) ?? [];
  const plain = entries.map(readPlain);
  // Loading the parser takes longer than reading a hundred files without it.
  if (plain.length > 0 && plain.every((field) => field !== undefined))
    return { fields: Object.assign({}, ...plain), body };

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
  const byEntry = (): JsonObject[] => entries.map((entry, at) => plain[at] ?? readYaml(entry) ?? readLeniently(entry));
  return { fields: readYaml(head) ?? Object.assign({}, ...byEntry()), body };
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
  return fields && Object.assign({}, ...fields);
}

const allOrNone = (items: unknown[]): unknown[] | undefined => (items.includes(undefined) ? undefined : items);

function readLeniently(entry: string): JsonObject {
  const unquoted = (value: string): string => value.trim().replace(/^(["'“‘])(.*)["'”’]$/, '$2');
  const [, key, rest = ''] = /^([\w-]+):(.*)/s.exec(entry.replace(/(?:^|[ \t])#[ \t].*$/gm, '')) ?? [];
  const [, ...items] = rest.split(/\n[ \t]*- /);
  return key ? { [key]: items.length > 0 ? items.map(unquoted) : unquoted(rest.replace(/\s*\n\s*/g, ' ')) } : {};
}
