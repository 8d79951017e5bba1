// What the allow rules and the mode make of a command line, leaving aside the rules that stop it.

import { namesPrograms } from '../git/quiet.ts';
import { type Access, editsFreely, judgePath } from '../judge/path.ts';
import { lossFrom } from '../loss/uncommitted.ts';
import { allowRemedies } from '../rules/commands.ts';
import { isExact } from '../rules/rule.ts';
import { isOpenInSandbox, isToBeConfined, runsUnconfined } from '../sandbox/placement.ts';
import { strictest, type Verdict } from '../verdict.ts';
import type { CommandFacts } from './facts.ts';
import { gitFoldersOf } from './survey.ts';

export interface AllowOutcome {
  verdict: Verdict;
  loss?: Verdict;
  /** The paths outside the project that the line reads, and that need approval. */
  outsideReads: string[];
}

/** The first reason to ask decides. With none, it runs. */
export async function judgeByAllowRules(
  facts: CommandFacts,
  noUndo: Verdict | undefined,
  exit: Verdict | undefined,
): Promise<AllowOutcome> {
  const asked = await pathsToAskAbout(facts);
  const pathAsks = asked.map(({ verdict }) => verdict);
  const loss = await askAboutLoss(facts);
  const verdict = loss ??
    strictest([noUndo, exit].filter((concern) => concern !== undefined)) ??
    askAboutPrograms(facts, pathAsks) ??
    askAboutPaths(pathAsks) ??
    (await askAboutGitConfig(facts)) ?? { answer: 'run', reason: reasonToRun(facts) };
  return { verdict, loss, outsideReads: asked.flatMap(({ kind, realPath }) => (kind === 'read' ? realPath : [])) };
}

/** Uncommitted work is destroyed only with a person's approval, or by a rule that spells the command out. */
async function askAboutLoss(facts: CommandFacts): Promise<Verdict | undefined> {
  const unspelt = facts.line.steps.filter((step) => {
    const rule = facts.ruleFor(step);
    return !rule || !isExact(rule);
  });
  const reason = await lossFrom(unspelt, editsFreely(facts.mode) && isToBeConfined(facts), facts.policy);
  return reason ? { answer: 'askPerson', reason } : undefined;
}

/** Each step that acts needs a rule. Where edits are free the sandbox will do instead, if the programs are known. */
function askAboutPrograms(facts: CommandFacts, pathAsks: Verdict[]): Verdict | undefined {
  const { tool, mode, line, acting, doubt, lineRule, ruleFor } = facts;
  if (lineRule) return undefined;
  const isTrusting = editsFreely(mode) && facts.policy.sandbox.autoAllows !== false;
  if (isTrusting && !line.unknownPrograms && (isToBeConfined(facts) || runsUnconfined(facts))) return undefined;
  if (doubt) return { answer: 'ask', reason: `it can't be fully analysed: ${doubt}`, remedies: [] };
  const unruled = acting.filter((step) => !ruleFor(step));
  if (unruled.length === 0) return undefined;
  // "Always" is offered only if it would spare the next question.
  return {
    answer: 'ask',
    reason: 'it runs a command',
    remedies: pathAsks.length > 0 ? [] : allowRemedies(tool, unruled),
  };
}

function askAboutPaths(pathAsks: Verdict[]): Verdict | undefined {
  const asked = strictest(pathAsks);
  return asked && { ...asked, remedies: pathAsks.length === 1 ? asked.remedies : [] };
}

/** Redirects are judged as reads and edits. So is what a reading step looks at, unless a rule admits the step. */
async function pathsToAskAbout(facts: CommandFacts): Promise<(Access & { verdict: Verdict })[]> {
  const { line, steps, mode, policy, lineRule, ruleFor } = facts;
  if (lineRule) return [];
  const looked = steps.flatMap((step) => (step.reading && !ruleFor(step) ? step.accesses : []));
  // Which reads the deny and ask rules stop is settled with the other objections.
  const unobjecting = { ...policy, rules: { ...policy.rules, deny: [], ask: [] } };
  const asked: (Access & { verdict: Verdict })[] = [];
  for (const access of [...looked, ...line.redirects]) {
    const verdict = judgePath(access, mode, access.kind === 'read' ? unobjecting : policy);
    if (verdict.answer !== 'run' && !(await isOpenInSandbox(access.realPath, facts)))
      asked.push({ ...access, verdict });
  }
  return asked;
}

/**
 * In a line that only reads, git runs with the repository's own programs switched off. In one that also acts it can't,
 * since a commit needs its hooks. There, reading git needs a rule or the sandbox if the repository names any.
 */
async function askAboutGitConfig(facts: CommandFacts): Promise<Verdict | undefined> {
  const { tool, steps, writes, policy, ruleFor } = facts;
  const unruled = steps.filter((step) => step.reading?.git && !ruleFor(step));
  const isSafe = writes !== undefined || unruled.length === 0 || isToBeConfined(facts);
  if (isSafe || !(await namesPrograms(gitFoldersOf(unruled), policy.workspace))) return undefined;
  return {
    answer: 'ask',
    reason: 'git would run programs that the repository names',
    remedies: allowRemedies(tool, unruled),
  };
}

function reasonToRun(facts: CommandFacts): string {
  const { acting, writes, lineRule, ruleFor } = facts;
  if (writes) return writes.length > 0 ? 'it changes only files that may be edited' : 'it only reads';
  if (runsUnconfined(facts) && !facts.isUnconfinedByRule) return 'it is excluded from the sandbox';
  const rules = acting.map(ruleFor);
  const rule = rules.every(Boolean) ? (rules[0] ?? lineRule) : undefined;
  return rule ? `the rule ${rule.text} allows it` : 'it runs in the sandbox';
}
