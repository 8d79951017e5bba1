import type { RuleSource } from '../config/load.ts';
import type { Places } from '../config/places.ts';
import type { RuleList } from '../core/control.ts';
import { UsageError } from '../core/errors.ts';
import { MCP_PREFIX, shortMcpName } from '../core/mcp.ts';
import { onWorkspace } from '../core/remote.ts';
import { nearest, oneLine } from '../core/text.ts';
import type { PathPattern } from './path-pattern.ts';

export const RULE_LISTS = ['deny', 'ask', 'allow'] as const;
const MAX_PATTERN_CHARS = 4096;

export interface Rule {
  text: string;
  /** The file that it is in, or what else gave it. */
  source: string;
  /** In lower case, so that `bash` is no rule that silently does nothing. */
  tool: string;
  /** What is in the brackets. */
  specifier: string | undefined;
  /** For `Read` and `Edit` with a specifier. */
  paths?: PathPattern;
  /** Why it does nothing. */
  flaw?: string;
  /** It holds for one turn, so the list of tools, which the provider has cached, takes no notice of it. */
  isLent?: boolean;
}

export type Rules = Record<RuleList, Rule[]>;

const PATH_TOOLS_BY_PROXY: Record<string, string> = {
  write: 'Edit',
  multiedit: 'Edit',
  notebookedit: 'Edit',
  applypatch: 'Edit',
  glob: 'Read',
  grep: 'Read',
};

export async function parseRules(sources: readonly RuleSource[], places: Places): Promise<Rules> {
  const rules: Rules = { deny: [], ask: [], allow: [] };
  for (const source of sources) {
    for (const list of RULE_LISTS)
      for (const text of source[list] ?? []) rules[list].push(await parseRule(text, list, source, places));
  }
  return rules;
}

export async function parseRule(
  text: string,
  list: RuleList,
  { source, base }: RuleSource,
  places: Places,
): Promise<Rule> {
  const [, name, inside] = /^([\w*.:-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!name)
    throw new UsageError(`The permission rule "${text}" (${source}) is malformed. Write Tool or Tool(specifier).`);
  const tool = name.toLowerCase().replace(/^task$/, 'agent');
  const specifier = inside === '*' || inside === '' ? undefined : inside;
  const rule: Rule = { text, source, tool, specifier };

  if (list === 'allow' && (tool === '*' || tool === 'mcp__*')) return { ...rule, flaw: 'it is too wide to allow' };
  if (specifier === undefined) return rule;
  if (Object.hasOwn(PATH_TOOLS_BY_PROXY, tool))
    return { ...rule, flaw: `rules about paths are written ${PATH_TOOLS_BY_PROXY[tool]}(${specifier})` };
  if (tool !== 'read' && tool !== 'edit') return rule;
  if (specifier.length > MAX_PATTERN_CHARS)
    throw new UsageError(
      `The path in the permission rule "${oneLine(text, 60)}" (${source}) is over ${MAX_PATTERN_CHARS} characters.`,
    );
  const { compilePathPattern } = await import('./path-pattern.ts');
  try {
    return { ...rule, paths: compilePathPattern(specifier, { ...onWorkspace(places), base }, list !== 'allow') };
  } catch {
    throw new UsageError(`The permission rule "${text}" (${source}) is malformed. Check the range in its brackets.`);
  }
}

export function namesTool({ tool, flaw }: Rule, toolName: string): boolean {
  const name = toolName.toLowerCase();
  if (flaw) return false;
  const fits = (form: string): boolean => (form.endsWith('*') ? name.startsWith(form.slice(0, -1)) : form === name);
  if (!tool.startsWith(MCP_PREFIX)) return fits(tool);
  return [tool, shortMcpName(tool)].some((form) => fits(form) || name.startsWith(`${form}__`));
}

export function hidesTool({ deny }: Rules, name: string): boolean {
  return deny.some((rule) => !rule.isLent && rule.specifier === undefined && namesTool(rule, name));
}

/** A rule may name a tool that only Claude Code has, so only a near miss is taken for a slip. */
export function ruleWarnings({ allow, ask, deny }: Rules, toolNames: readonly string[]): string[] {
  const stopping = new Set([...deny, ...ask]);
  return [...stopping, ...allow].flatMap((rule) => {
    if (rule.flaw) return `The rule ${rule.text} is ignored: ${rule.flaw}.`;
    const advice = stopping.has(rule) && adviceOn(rule);
    if (advice) return `The rule ${rule.text} may match nothing: ${advice}.`;
    const guess =
      !toolNames.some((name) => namesTool(rule, name)) && rule.tool.length > 2 && nearest(rule.tool, toolNames);
    const isSlip = guess && Math.abs(guess.length - rule.tool.length) <= 1 && guess[0]?.toLowerCase() === rule.tool[0];
    return isSlip ? `The rule ${rule.text} names no tool. Did you mean ${guess}?` : [];
  });
}

/** Each of these is taken literally, which is seldom what was meant. */
function adviceOn({ specifier = '', paths }: Rule): string | undefined {
  if (/[\u00a0\u200b\u3000]/.test(specifier)) return 'it holds an invisible character, so type its spaces again';
  if (specifier !== specifier.trim()) return 'leave out the spaces inside its brackets';
  if (/^["'“‘].*["'”’]$/.test(specifier)) return 'leave out the quotes inside its brackets';
  if (paths && /\{[^{},]*,|, /.test(specifier)) return 'write a rule for each path, without braces or commas';
  return paths && /\\\w/.test(specifier) ? 'part its folders with /' : undefined;
}

/** Whether `text` fits a specifier in which `*` spans anything and `\*` is a star. */
export function fitsWildcards(specifier: string, text: string): boolean {
  const [first = '', ...pieces] = specifier.split(/(?<!\\)\*/).map((piece) => piece.replaceAll('\\*', '*'));
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of pieces) {
    const found = at === -1 ? -1 : text.indexOf(piece, at);
    at = found === -1 ? -1 : found + piece.length;
  }
  return at !== -1 && text.length - last.length >= at && text.endsWith(last);
}

/** `ls *` and `ls:*` take `ls` alone or with arguments, but not `lsof`. */
export function fitsCommand(specifier: string, command: string): boolean {
  // Most rules are about another program.
  if (specifier[0] !== command[0] && /^\w/.test(specifier)) return false;
  const [, stem] = /^(.*)[: ]\*$/s.exec(specifier) ?? [];
  return stem === undefined
    ? fitsWildcards(specifier, command)
    : fitsWildcards(stem, command) || fitsWildcards(`${stem} *`, command);
}

export const isExact = ({ specifier }: Rule): boolean => specifier !== undefined && !/(?<!\\)\*/.test(specifier);
