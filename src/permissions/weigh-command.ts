// What the allow rules and the mode make of a command line, leaving aside the rules that stop it.
import { isWithin } from '../core/paths.ts';
import type { Case } from './command-case.ts';
import { admits, allowRemedies, specifiersFor } from './command-rules.ts';
import { editsFreely, judgePath } from './judge-path.ts';
import { lossFrom } from './losses.ts';
import { namesPrograms } from './quiet-git.ts';
import { isExact } from './rules.ts';
import { needOf } from './shell/hazards.ts';
import { gitFoldersOf, type SurveyedStep } from './survey.ts';
import { type Policy, strictest, type Verdict } from './verdict.ts';

/** The first reason to ask is the one that is given. With none, it runs. */
export async function weigh(it: Case): Promise<Verdict> {
  const pathAsks = await pathsToAskAbout(it);
  return (
    (await askAboutLoss(it)) ??
    askToLeaveSandbox(it) ??
    askAboutPrograms(it, pathAsks) ??
    askAboutPaths(it, pathAsks) ??
    (await askAboutGitConfig(it)) ?? { answer: 'run', reason: reasonToRun(it) }
  );
}

/** Whether it goes into the sandbox when it runs without a person's approval. */
export function isToBeConfined(it: Case): boolean {
  const { mode, policy, steps, acting, writes = [], lineRule, ruleFor } = it;
  if (!it.canConfine || isLetOut(it)) return false;
  const isAllowedOutside = (path: string): boolean =>
    !isInside(path, policy) && judgePath({ kind: 'write', path, realPath: path }, mode, policy).answer === 'run';
  if (writes.some(isAllowedOutside)) return false;
  // Where the model edits freely, even an allowed command may be its own code.
  if (editsFreely(mode)) return true;
  // Elsewhere, what needs a rule runs as the user. That leaves plain reading in the project.
  const looksOutside = (step: SurveyedStep): boolean =>
    step.accesses.some(({ realPath }) => !isInside(realPath, policy));
  return acting.length === 0 && !lineRule && !steps.some((step) => looksOutside(step) && ruleFor(step));
}

const isInside = (path: string, { folders, scratch }: Policy): boolean =>
  [...folders, scratch].some((folder) => isWithin(folder, path));

/** An entry that is one word stands for that program with any arguments. */
const isExcluded = (step: SurveyedStep, { sandbox }: Policy): boolean =>
  sandbox.excludedCommands.some((entry) => admits(/^[^\s*]+$/.test(entry) ? `${entry} *` : entry, step));

/** Whether all that acts in it is excluded from the sandbox. */
const isLetOut = ({ acting, doubt, policy }: Case): boolean =>
  policy.sandbox.mode === 'auto' && !doubt && acting.length > 0 && acting.every((step) => isExcluded(step, policy));

/** Uncommitted work is destroyed only with a person's approval, or by a rule that spells the command out. */
async function askAboutLoss(it: Case): Promise<Verdict | undefined> {
  const unspelt = it.line.steps.filter((step) => {
    const rule = it.ruleFor(step);
    return !rule || !isExact(rule);
  });
  const reason = await lossFrom(unspelt, editsFreely(it.mode) && isToBeConfined(it), it.policy);
  return reason ? { answer: 'askPerson', reason } : undefined;
}

/** Only a person lets a command out. One that is sure to fail inside asks before it tries. */
function askToLeaveSandbox(it: Case): Verdict | undefined {
  const { acting, doubt, policy } = it;
  const reason = policy.sandbox.mode === 'auto' && isToBeConfined(it) && reasonToLeave(it);
  if (!reason) return undefined;
  const staying = doubt ? [] : acting.filter((step) => !isExcluded(step, policy));
  const remedies = specifiersFor(staying).map((list) => ({
    label: `${list.join(', ')} outside the sandbox`,
    excludedCommands: list,
  }));
  return { answer: 'askPerson', reason, remedies };
}

function reasonToLeave({ effect, acting, policy }: Case): string | undefined {
  if (effect.sandbox === 'outside') return 'it asks to leave the sandbox';
  const needs = acting.map((step) => needOf(step.args));
  if (needs.includes('git')) return 'it must leave the sandbox to change the repository';
  const isOffline = policy.sandbox.allowedDomains.length === 0;
  return needs.includes('network') && isOffline ? 'it must leave the sandbox to install' : undefined;
}

/** Each step that acts needs a rule. Where edits are free the sandbox will do instead, if the programs are known. */
function askAboutPrograms(it: Case, pathAsks: Verdict[]): Verdict | undefined {
  const { tool, mode, line, acting, doubt, lineRule, ruleFor } = it;
  if (lineRule) return undefined;
  if (editsFreely(mode) && !line.opaque && (isToBeConfined(it) || isLetOut(it))) return undefined;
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

function askAboutPaths(it: Case, pathAsks: Verdict[]): Verdict | undefined {
  const asked = strictest(pathAsks);
  // What the small model approves stays confined, where a write outside would fail.
  const mustLeave =
    isToBeConfined(it) &&
    it.line.redirects.some(({ kind, realPath }) => kind === 'write' && !isInside(realPath, it.policy));
  return (
    asked && {
      ...asked,
      answer: asked.answer === 'ask' && mustLeave ? 'askPerson' : asked.answer,
      remedies: pathAsks.length === 1 ? asked.remedies : [],
    }
  );
}

/** Redirects are judged as reads and edits. So is what a reading step looks at, unless a rule admits the step. */
async function pathsToAskAbout(it: Case): Promise<Verdict[]> {
  const { line, steps, mode, policy, lineRule, ruleFor } = it;
  if (lineRule) return [];
  const looked = steps.flatMap((step) => (step.reading && !ruleFor(step) ? step.accesses : []));
  // Which reads the deny and ask rules stop is settled with the other objections.
  const unobjecting = { ...policy, rules: { ...policy.rules, deny: [], ask: [] } };
  const verdicts: Verdict[] = [];
  for (const access of [...looked, ...line.redirects]) {
    const verdict = judgePath(access, mode, access.kind === 'read' ? unobjecting : policy);
    if (verdict.answer !== 'run' && !(await isInPrivateTemp(access.realPath, it))) verdicts.push(verdict);
  }
  return verdicts;
}

/** On Linux the sandbox has a /tmp of its own, so a new name there leads nowhere else. */
async function isInPrivateTemp(path: string, it: Case): Promise<boolean> {
  const { mode, policy, effect } = it;
  const [top] = /^\/tmp\/[^/]+/.exec(path) ?? [];
  const hasPrivateTemp =
    isToBeConfined(it) &&
    editsFreely(mode) &&
    effect.sandbox === 'inside' &&
    (await policy.workspace.machine()).platform === 'linux';
  return hasPrivateTemp && top !== undefined && !(await policy.workspace.stat(top));
}

/**
 * In a line that only reads, git runs with the repository's own programs switched off. In one that also acts it can't,
 * since a commit needs its hooks. There, reading git needs a rule or the sandbox if the repository names any.
 */
async function askAboutGitConfig(it: Case): Promise<Verdict | undefined> {
  const { tool, steps, writes, policy, ruleFor } = it;
  const unruled = steps.filter((step) => step.reading?.git && !ruleFor(step));
  const isSafe = writes !== undefined || unruled.length === 0 || isToBeConfined(it);
  if (isSafe || !(await namesPrograms(gitFoldersOf(unruled), policy.workspace))) return undefined;
  return {
    answer: 'ask',
    reason: 'git would run programs that the repository names',
    remedies: allowRemedies(tool, unruled),
  };
}

function reasonToRun(it: Case): string {
  const { acting, writes, lineRule, ruleFor } = it;
  if (writes) return writes.length > 0 ? 'it changes only files that may be edited' : 'it only reads';
  if (isLetOut(it)) return 'it is excluded from the sandbox';
  const rules = acting.map(ruleFor);
  const rule = rules.every(Boolean) ? (rules[0] ?? lineRule) : undefined;
  return rule ? `the rule ${rule.text} allows it` : 'it runs in the sandbox';
}
