import { getNodeValue, type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from '../util/index.ts';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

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

export interface Repeat {
  path: (string | number)[];
  /** The line of the later key, which is the one that counts. */
  line: number;
  /** What the earlier key held. */
  dropped: unknown;
}

/** The keys that their objects already have. */
export function findRepeats(text: string): Repeat[] {
  const repeats: Repeat[] = [];
  const lineEnds = Array.from(text.matchAll(/\r\n|\r|\n/g), ({ index }) => index);
  let line = 0;
  const visit = (node: Node, path: Repeat['path']): void => {
    const earlier = new Map<unknown, Node>();
    for (const [at, child] of (node.children ?? []).entries()) {
      const [key, value] = node.type === 'object' ? [String(nameOf(child)), child.children?.[1]] : [at, child];
      if (!value) continue;
      const dropped = earlier.get(key);
      while ((lineEnds[line] ?? Infinity) < child.offset) line += 1;
      if (dropped) repeats.push({ path: [...path, key], line: line + 1, dropped: plainValue(dropped) });
      earlier.set(key, value);
      visit(value, [...path, key]);
    }
  };
  const tree = parseTree(text, [], LENIENT);
  if (tree) visit(tree, []);
  return repeats;
}

const plainValue = (node: Node): unknown => JSON.parse(JSON.stringify(getNodeValue(node)));

/** The line of the first key or value that equals `wanted`. */
export function lineOfValue(text: string, wanted: unknown): number | undefined {
  const json = JSON.stringify(wanted);
  const search = (node: Node | undefined): Node | undefined => {
    const isOfItsKind = node?.type === (Array.isArray(wanted) ? 'array' : wanted === null ? 'null' : typeof wanted);
    if (node && isOfItsKind && JSON.stringify(getNodeValue(node)) === json) return node;
    return node?.children?.reduce<Node | undefined>((found, child) => found ?? search(child), undefined);
  };
  const found = search(parseTree(text, [], LENIENT));
  return found && lineAt(text, found.offset);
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
