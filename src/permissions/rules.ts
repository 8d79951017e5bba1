import type { RuleSource } from '../config/load.ts';
import type { Places } from '../config/places.ts';
import { onWorkspace } from '../core/remote.ts';
import { currentName, foreignTool } from '../core/tool-names.ts';
import { evidentlyMeant, oneLine, UsageError } from '../util/index.ts';
import { MCP_PREFIX, shortMcpName } from './mcp-names.ts';
import type { PathPattern } from './path-pattern.ts';

export const RULE_LISTS = ['deny', 'ask', 'allow'] as const;
const MAX_PATTERN_CHARS = 4096;
/** The setting, and the `tool` of the deny rule that stands for it. */
export const OUTSIDE_READS = 'blockReadsOutsideWorkingDirectories';

/** One reading of a rule. A deny or ask rule may have several, which share its `text`. */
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

/** Tools whose paths are governed by the rules of another. */
export const PATH_TOOLS_BY_PROXY: Record<string, string> = {
  write: 'Edit',
  multiedit: 'Edit',
  notebookedit: 'Edit',
  applypatch: 'Edit',
  glob: 'Read',
  grep: 'Read',
};

/** A rule's tool, and what is in its brackets. */
export const RULE_FORM = /^([\w*.:-]+)(?:\((.*)\))?$/s;

/**
 * Claude Code saves `(`, `)` and `\` with a backslash before them. Backslashes before a star are left, or a rule for
 * `rm a\*` would become one for `rm a*`.
 */
export const withoutEscapes = (text: string): string =>
  text.replace(/\\+[()*]?/g, (run) => (run.endsWith('*') ? run : run.replace(/\\([()\\])/g, '$1')));

/**
 * An allow rule has one reading. A deny or ask rule has every reading that it may have been meant in, for which
 * `toolNames` lets a misspelt tool be recognised. Rejects, naming the place, for a restriction that has none.
 */
export async function parseRules(
  sources: readonly RuleSource[],
  places: Places,
  toolNames: readonly string[] = [],
): Promise<Rules> {
  const rules: Rules = { deny: [], ask: [], allow: [] };
  for (const source of sources) {
    if (source.blocksOutsideReads)
      rules.deny.push({ text: OUTSIDE_READS, source: source.source, tool: OUTSIDE_READS, specifier: undefined });
    for (const list of RULE_LISTS) {
      for (const text of source[list] ?? []) {
        try {
          rules[list].push(...(await readingsOf(text, list, source, places, toolNames)));
        } catch (error) {
          if (!(error instanceof RuleError)) throw error;
          const message = `The permission rule "${oneLine(text, 100)}" (${(await source.placeOf?.(text)) ?? source.source}) ${error.problem}`;
          // Claude Code goes on without such a rule, and nothing is let through for want of it.
          if (list !== 'allow' || source.origin !== 'claude') throw new UsageError(message);
          rules.allow.push({ text, source: source.source, tool: '', specifier: undefined, flaw: 'it is malformed' });
        }
      }
    }
  }
  return rules;
}

async function readingsOf(
  text: string,
  list: RuleList,
  source: RuleSource,
  places: Places,
  toolNames: readonly string[],
): Promise<Rule[]> {
  const spellings =
    list === 'allow'
      ? [source.origin ? withoutEscapes(text) : text]
      : await (await import('./restrictions.ts')).spellingsOf(text, source.base, places, toolNames);
  const readings: Rule[] = [];
  for (const spelling of spellings) readings.push({ ...(await parseRule(spelling, list, source, places)), text });
  return readings;
}

export class RuleError extends UsageError {
  /** Completes a sentence that starts with the rule, and says what to write. */
  readonly problem: string;

  constructor(text: string, problem: string) {
    super(`The permission rule "${oneLine(text, 100)}" ${problem}`);
    this.problem = problem;
  }
}

/** A rule exactly as it is written. */
export async function parseRule(
  text: string,
  list: RuleList,
  { source, base }: RuleSource,
  places: Places,
): Promise<Rule> {
  const [, name, inside] = RULE_FORM.exec(text.trim()) ?? [];
  if (!name) throw new RuleError(text, 'is malformed. Write Tool or Tool(specifier), as in Bash(rm *) or Read(.env).');
  const tool = currentName(name).toLowerCase();
  const specifier = inside === '*' || inside === '' ? undefined : inside;
  const rule: Rule = { text, source, tool, specifier };

  if (list === 'allow' && /^(?:mcp__)?\*$|\*./.test(tool)) return { ...rule, flaw: 'it is too wide to allow' };
  const flaw = list === 'allow' && whyItFitsNothing(name, specifier);
  if (flaw) return { ...rule, flaw };
  if (specifier === undefined) return rule;
  if (list === 'allow' && Object.hasOwn(PATH_TOOLS_BY_PROXY, tool))
    return { ...rule, flaw: `rules about paths are written ${PATH_TOOLS_BY_PROXY[tool]}(${specifier})` };
  if (tool !== 'read' && tool !== 'edit') return rule;
  if (specifier.length > MAX_PATTERN_CHARS)
    throw new RuleError(text, `has a path of over ${MAX_PATTERN_CHARS} characters.`);
  const { compilePathPattern } = await import('./path-pattern.ts');
  try {
    return { ...rule, paths: compilePathPattern(specifier, { ...onWorkspace(places), base }, list !== 'allow') };
  } catch {
    throw new RuleError(text, 'is malformed. Check the range in its brackets.');
  }
}

/** A restriction that is written like this is read as it was meant. What to allow is never guessed. */
function whyItFitsNothing(name: string, specifier = ''): string | undefined {
  const [tool = '', ...rest] = name.split(':');
  const inside = rest.join(':');
  if (rest.length > 0) return `write ${inside === '*' || inside === '' ? tool : `${tool}(${inside})`}`;
  if (name.includes('.'))
    return name.startsWith(MCP_PREFIX)
      ? `write ${name.replace(/\.\*$/, '*').replaceAll('.', '_')}`
      : 'it names no tool';
  if (/^webfetch$/i.test(name) && /^(?:https?:\/\/|[\w*.-]+(?:\/|$))/.test(specifier))
    return 'write WebFetch(domain:HOST)';
  return undefined;
}

export function namesTool({ tool, flaw }: Rule, toolName: string): boolean {
  const name = toolName.toLowerCase();
  if (flaw) return false;
  const fits = (form: string): boolean => (form.includes('*') ? fitsWildcards(form, name) : form === name);
  if (!tool.startsWith(MCP_PREFIX)) return fits(tool);
  return [tool, shortMcpName(tool)].some((form) => fits(form) || name.startsWith(`${form}__`));
}

export function hidesTool({ deny }: Rules, name: string): boolean {
  return deny.some((rule) => !rule.isLent && rule.specifier === undefined && namesTool(rule, name));
}

/** A rule may name a tool that only Claude Code has, so only a near miss is taken for a slip. */
export function ruleWarnings(rules: Rules, toolNames: readonly string[]): string[] {
  const warnings = RULE_LISTS.flatMap((list) =>
    rules[list].flatMap((rule) => {
      if (rule.flaw) return `The rule ${rule.text} is ignored: ${rule.flaw}.`;
      const meant =
        !toolNames.some((name) => namesTool(rule, name)) &&
        (foreignTool(rule.tool) ?? evidentlyMeant(rule.tool, toolNames));
      if (!meant) return [];
      return `The rule ${rule.text} names no tool. ${list === 'allow' ? `Did you mean ${meant}?` : `It is taken for ${meant}.`}`;
    }),
  );
  return [...new Set(warnings)];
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

export type RuleList = 'deny' | 'ask' | 'allow';
