import { findNodeAtLocation, type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from '../core/errors.ts';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n|\r|\n/).length;

export function parseWithComments(source: string, text: string): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, LENIENT);
  } catch {
    throw new UsageError(`${source}: settings are nested too deeply to read.`);
  }
  const [first] = errors;
  if (!first) return value === undefined ? {} : value;
  const problem = printParseErrorCode(first.error)
    .replace(/(?<=[a-z])[A-Z]/g, ' $&')
    .toLowerCase();
  const hint = /[“”‘’']/.test(text[first.offset] ?? '') ? ' (use straight double quotes)' : '';
  throw new UsageError(`${source}:${lineAt(text, first.offset)}: not valid JSON: ${problem}${hint}.`);
}

/** The line of the value at `path`, or of the nearest thing around it that exists. */
export function lineOfKey(text: string, path: readonly string[]): number {
  let node: Node | undefined = parseTree(text, [], LENIENT);
  for (const key of path) {
    const child = node && findNodeAtLocation(node, [node.type === 'array' ? Number(key) : key]);
    if (!child) break;
    node = child;
  }
  return lineAt(text, node?.offset ?? 0);
}
