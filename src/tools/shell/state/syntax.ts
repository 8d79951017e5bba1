import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import type { Definition } from './definitions.ts';

/** Every node of a line, parents first. Nothing for one that does not parse. */
export function nodesIn(line: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const visit = (node: SyntaxNode): void => {
    nodes.push(node);
    forEachChild(node, visit);
  };
  try {
    const script = parse(line);
    if (!script.errors?.length) visit(script);
    return nodes;
  } catch {
    return [];
  }
}

export const commandsIn = (nodes: readonly SyntaxNode[]): Command[] => nodes.filter((node) => node.type === 'Command');

/** Whether reading the text would define that function, and do nothing else. */
export function isOneFunction({ name, value = '' }: Definition): boolean {
  const [script, statement, first] = nodesIn(value);
  return (
    script?.type === 'Script' &&
    script.commands.length === 1 &&
    statement?.type === 'Statement' &&
    first?.type === 'Function' &&
    first.name.text === name
  );
}
