import { UsageError } from '../core/errors.ts';
import type { Intent } from '../core/gate.ts';

export interface Rule {
  text: string;
  tool: string;
  /** What is in the brackets. It is not evaluated: such a rule admits nothing, and makes its tool ask. */
  specifier: string | undefined;
}

export interface Rules {
  allow: Rule[];
  ask: Rule[];
  deny: Rule[];
}

export function parseRules(lists: { allow?: string[]; ask?: string[]; deny?: string[] } = {}): Rules {
  const parse = (texts: string[] = []): Rule[] => texts.map(parseRule);
  return { allow: parse(lists.allow), ask: parse(lists.ask), deny: parse(lists.deny) };
}

function parseRule(text: string): Rule {
  const [, tool, specifier] = /^([\w*.:-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!tool) throw new UsageError(`The permission rule "${text}" is malformed. Write Tool or Tool(specifier).`);
  return { text, tool, specifier: specifier === '*' || specifier === '' ? undefined : specifier };
}

/** `Read` stands for every tool that only reads paths, and `Edit` for every tool that only writes them. */
export function coversTool(rule: Rule, intent: Intent): boolean {
  const only = (kind: string): boolean => intent.effects.every((effect) => effect.kind === kind);
  return (
    namesTool(rule, intent.tool) || (rule.tool === 'Read' && only('read')) || (rule.tool === 'Edit' && only('write'))
  );
}

function namesTool({ tool }: Rule, name: string): boolean {
  if (tool.endsWith('*')) return name.startsWith(tool.slice(0, -1));
  return tool === name || (tool.startsWith('mcp__') && name.startsWith(`${tool}__`));
}

/** A notice for rules that can't be applied as they are written. */
export function rulesWarning({ allow, ask, deny }: Rules): string | undefined {
  const narrow = [...deny, ...ask, ...allow].filter((rule) => rule.specifier !== undefined);
  if (narrow.length === 0) return undefined;
  return `Rules with a specifier, such as ${narrow[0]?.text}, are not evaluated: under allow they admit nothing, and under deny or ask every use of that tool asks.`;
}

export function hidesTool({ deny }: Rules, name: string): boolean {
  return deny.some((rule) => rule.specifier === undefined && namesTool(rule, name));
}
