import { oneLine, UsageError } from '../../util/index.ts';
import { MCP_PREFIX, shortMcpName } from './mcp-names.ts';
import type { PathPattern } from './path-pattern.ts';

export const RULE_LISTS = ['deny', 'ask', 'allow'] as const;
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
  /** Why the rule is ignored. */
  flaw?: string;
  /**
   * A skill or a command has added the rule for one turn. It hides no tool, since changing the list would cost the
   * provider's cache.
   */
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

export class RuleError extends UsageError {
  /** Completes a sentence that starts with the rule, and says what to write. */
  readonly problem: string;

  constructor(text: string, problem: string) {
    super(`The permission rule "${oneLine(text, 100)}" ${problem}`);
    this.problem = problem;
  }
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
