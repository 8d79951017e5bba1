import { getNodePath, type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from '../core/errors.ts';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };
const MAX_REPEATS = 20;

const HINTS: [RegExp, string][] = [
  [/^[“”‘’']/, 'use straight double quotes'],
  [/^[\u00a0\u200b\u3000\ufeff]/, 'there is an invisible character; type the spaces again'],
  [/^```/, 'remove the ``` lines'],
  [/^[a-z]/i, 'text goes in double quotes'],
  [/^#/, 'a comment starts with //'],
  [/^".*\\/, 'write a backslash twice'],
];

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n|\r|\n/).length;

export function parseWithComments(source: string, text: string): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, LENIENT);
  } catch {
    throw new UsageError(`${source} is nested too deeply to read.`);
  }
  const [first] = errors;
  if (!first) return value === undefined ? {} : value;
  const problem = printParseErrorCode(first.error)
    .replace(/(?<=[a-z])[A-Z]/g, ' $&')
    .toLowerCase();
  const token = text.slice(first.offset, first.offset + first.length);
  const advice = HINTS.find(([pattern]) => pattern.test(token))?.[1];
  const hint = advice && problem !== 'comma expected' ? ` (${advice})` : '';
  throw new UsageError(`${source}:${lineAt(text, first.offset)}: not valid JSON: ${problem}${hint}.`);
}

const nameOf = (property: Node): unknown => property.children?.[0]?.value;

/** The first keys that their objects already have. */
export function findRepeats(text: string): { key: string; line: number }[] {
  return repeatsIn(parseTree(text, [], LENIENT))
    .slice(0, MAX_REPEATS)
    .map((node) => ({ key: getNodePath(node.children?.[0] ?? node).join('.'), line: lineAt(text, node.offset) }));
}

function repeatsIn(node: Node | undefined): Node[] {
  const seen = new Set<unknown>();
  return (node?.children ?? []).flatMap((child) => {
    const isRepeat = child.type === 'property' && seen.has(nameOf(child));
    seen.add(nameOf(child));
    return [...(isRepeat ? [child] : []), ...repeatsIn(child)];
  });
}

/** The line of the value at `path`, or of the nearest thing around it that exists. */
export function lineOfKey(text: string, path: readonly string[]): number {
  let node: Node | undefined = parseTree(text, [], LENIENT);
  for (const key of path) {
    const child: Node | undefined =
      node?.type === 'array'
        ? node.children?.[Number(key)]
        : node?.children?.findLast((property) => nameOf(property) === key)?.children?.[1];
    if (!child) break;
    node = child;
  }
  return lineAt(text, node?.offset ?? 0);
}
