import { UsageError } from '../core/errors.ts';
import type { Intent } from '../core/gate.ts';
import { nearest } from '../core/text.ts';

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

/**
 * `Read` stands for reading paths and `Edit` for writing them. To allow a call they must cover `every` effect;
 * to stop one, `some`.
 */
export function coversTool(rule: Rule, intent: Intent, extent: 'every' | 'some'): boolean {
  const does = (kind: string): boolean => intent.effects[extent]((effect) => effect.kind === kind);
  return (
    namesTool(rule, intent.tool) ||
    (namesTool(rule, 'Read') && does('read')) ||
    (namesTool(rule, 'Edit') && does('write'))
  );
}

/** Without case, so that `bash` is no rule that silently does nothing. */
function namesTool(rule: Rule, toolName: string): boolean {
  const [tool, name] = [rule.tool.toLowerCase(), toolName.toLowerCase()];
  if (tool.endsWith('*')) return name.startsWith(tool.slice(0, -1));
  return tool === name || (tool.startsWith('mcp__') && name.startsWith(`${tool}__`));
}

/** A rule may name a tool that only Claude Code has, so only a near miss is taken for a slip. */
export function misspeltRules({ allow, ask, deny }: Rules, toolNames: readonly string[]): string[] {
  return [...deny, ...ask, ...allow].flatMap((rule) => {
    const isKnown = toolNames.some((name) => namesTool(rule, name));
    const guess = !isKnown && rule.tool.length > 2 && nearest(rule.tool, toolNames);
    const isSlip =
      guess &&
      Math.abs(guess.length - rule.tool.length) <= 1 &&
      guess[0]?.toLowerCase() === rule.tool[0]?.toLowerCase();
    return isSlip ? `The rule ${rule.text} names no tool. Did you mean ${guess}?` : [];
  });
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
