import type { Context } from '../../core/context.ts';
import type { Definitions } from './state/definitions.ts';
import { setUpOf } from './state/set-up.ts';
import { commandsIn, nodesIn } from './state/syntax.ts';

const MAX_DEPTH = 8;

/** The line with the user's aliases written out, so that the gate judges, and the user sees, what will run. */
export async function expandAliases(line: string, context: Context): Promise<string> {
  const setUp = await setUpOf(context);
  return setUp.size === 0 ? line : expand(line, setUp, []);
}

function expand(line: string, setUp: Definitions, within: readonly string[]): string {
  if (within.length > MAX_DEPTH || !line.split(/[^\w.:+-]+/).some((word) => setUp.has(`alias ${word}`))) return line;
  const nodes = nodesIn(line);
  const defined = nodes.flatMap((node) => (node.type === 'Function' ? node.name.text : []));
  const names = commandsIn(nodes).flatMap(({ name }) => name ?? []);
  let expanded = line;
  for (const { text, pos, end } of names.sort((a, b) => b.pos - a.pos)) {
    const meaning = setUp.get(`alias ${text}`)?.value?.trim();
    // Inside nested backquotes, positions are not those of the line.
    if (!meaning || within.includes(text) || defined.includes(text) || line.slice(pos, end) !== text) continue;
    // One that only adds flags to its own name, such as `-i` or `--color`, is for a person at a terminal.
    if (meaning.replace(/^(?:command|noglob|nocorrect) /, '').split(/\s/, 1)[0] === text) continue;
    expanded = expanded.slice(0, pos) + expand(meaning, setUp, [...within, text]) + expanded.slice(end);
  }
  return expanded;
}
