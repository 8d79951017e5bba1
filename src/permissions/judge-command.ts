import type { PermissionMode } from '../core/gate.ts';
import { isWithin } from '../core/paths.ts';
import type { CommandEffect } from '../core/tool.ts';
import { admits, allowingRule, allowRemedies, mayStop, specifiersFor, stops } from './command-rules.ts';
import { type Access, editsFreely, judgePath, objectionTo } from './judge-path.ts';
import { lossFrom } from './losses.ts';
import { fitsCommand, isExact, namesTool, type Rule, type Rules } from './rules.ts';
import { needOf } from './shell/hazards.ts';
import { gitFoldersOf, type Survey, type SurveyedStep, survey } from './survey.ts';
import { BYPASSED, PLANNING, type Policy, strictest, type Verdict } from './verdict.ts';

/** One command line before the gate. */
interface Case {
  effect: CommandEffect;
  tool: string;
  mode: PermissionMode;
  policy: Policy;
  line: Survey;
  /** The steps that count for more than the rules that stop them. */
  steps: SurveyedStep[];
  /** Those that are about this tool's commands. */
  rules: Rules;
  canConfine: boolean;
}

export async function judgeCommand(
  effect: CommandEffect,
  tool: string,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict> {
  const line = await survey(effect.command, effect.cwd, policy);
  const steps = line.steps.filter((step) => !step.isShadow);
  const about = (rules: Rule[], ...tools: string[]): Rule[] =>
    rules.filter((rule) => tools.some((name) => namesTool(rule, name)));
  const { deny, ask, allow } = policy.rules;
  const rules = { deny: about(deny, tool, 'Bash'), ask: about(ask, tool, 'Bash'), allow: about(allow, tool) };
  const { sandbox } = policy;
  const isBypass = mode === 'bypassPermissions';
  const wantsSandbox = effect.sandbox !== undefined && (isBypass ? sandbox.mode === 'always' : sandbox.mode !== 'off');
  const it: Case = {
    effect,
    tool,
    mode,
    policy,
    line,
    steps,
    rules,
    canConfine: wantsSandbox && (await sandbox.isAvailable()),
  };

  const onlyReads = !line.opaque && !line.murky && steps.every((step) => step.reading);
  const writes = onlyReads
    ? line.redirects.flatMap(({ kind, realPath }) => (kind === 'write' ? realPath : []))
    : undefined;
  const objection = objectionToLine(it);
  const isPlannable = writes?.every((path) => isWithin(policy.scratch, path));
  const verdict = mode === 'plan' && !isPlannable ? PLANNING : isBypass ? BYPASSED : await weigh(it, writes);
  const { answer, reason, remedies } = strictest(objection ? [objection, verdict] : [verdict]) ?? verdict;

  const isForced = sandbox.mode === 'always';
  const confine =
    it.canConfine && (isForced || verdict.confine) ? (onlyReads && isPlannable ? 'nothing' : 'project') : undefined;
  return { answer, reason, remedies, confine, writes, gitFolders: onlyReads ? gitFoldersOf(steps) : undefined };
}

/** What holds in every mode, and whatever else allows it. */
function objectionToLine({ effect, line, rules, policy }: Case): Verdict | undefined {
  const fits = (rule: Rule): boolean =>
    line.steps.some((step) => stops(rule, step)) ||
    (rule.specifier !== undefined && fitsCommand(rule.specifier, effect.command.trim()));
  const [denied, asked] = [rules.deny.find(fits), rules.ask.find(fits)];
  if (denied) return { answer: 'refuse', reason: `the rule ${denied.text} denies it` };
  if (policy.sandbox.mode === 'always' && effect.sandbox !== 'inside') {
    return { answer: 'refuse', reason: 'the settings let no command out of the sandbox' };
  }
  const mayFit = [...rules.deny, ...rules.ask].find(
    (rule) => rule.specifier && (line.opaque || line.steps.some((step) => mayStop(rule, step))),
  );
  // A name is no secret, and a rule that stops a whole tool says nothing about the shell.
  const aboutPaths = {
    ...policy,
    rules: { ...policy.rules, deny: withPaths(policy.rules.deny), ask: withPaths(policy.rules.ask) },
  };
  const accesses = [
    ...line.steps.flatMap((step) => (step.reading?.depth === 'names' ? [] : step.accesses)),
    ...line.redirects,
  ];
  return strictest([
    ...(asked ? [{ answer: 'mustAsk' as const, reason: `the rule ${asked.text} asks for it` }] : []),
    ...accesses.flatMap((access) => objectionTo(access, aboutPaths) ?? []),
    ...(mayFit
      ? [
          {
            answer: 'mustAsk' as const,
            reason: `the rule ${mayFit.text} may apply to a part that is only known when it runs`,
          },
        ]
      : []),
    ...(line.steps.some(({ exposes }) => exposes === 'history') ? [exposure('mustAsk')] : []),
  ]);
}

const withPaths = (rules: readonly Rule[]): Rule[] => rules.filter((rule) => rule.paths);

const exposure = (answer: Verdict['answer']): Verdict => ({
  answer,
  reason: 'it could show a file that a rule denies',
});

/** The allow rules and the mode. A `confine` in the verdict only says that it is to be confined. */
async function weigh(it: Case, writes: string[] | undefined): Promise<Verdict> {
  const { effect, tool, mode, policy, line, steps, rules, canConfine } = it;
  const wholeRule = rules.allow.find(
    (rule) => rule.specifier === undefined || (isExact(rule) && fitsCommand(rule.specifier, effect.command.trim())),
  );
  const ruleFor = (step: SurveyedStep): Rule | undefined =>
    wholeRule && isExact(wholeRule) ? wholeRule : allowingRule(rules.allow, step);
  const acting = steps.filter((step) => !step.reading);
  const doubt = wholeRule ? undefined : (line.opaque ?? line.murky);
  const isExcluded = (step: SurveyedStep): boolean =>
    policy.sandbox.excludedCommands.some((entry) =>
      admits(/^\S+$/.test(entry) && !entry.includes('*') ? `${entry} *` : entry, step),
    );
  const isLetOut =
    acting.length > 0 && !line.opaque && !line.murky && acting.every(isExcluded) && policy.sandbox.mode === 'auto';
  const pathAsks = await askedPaths(it, ruleFor, wholeRule !== undefined);
  const isAdmitted =
    acting.length > 0 || wholeRule !== undefined || steps.some((step) => !isAtHome(step, it) && ruleFor(step));
  const confine =
    canConfine && !isLetOut && (editsFreely(mode) || !isAdmitted) && !writes?.some((path) => isAllowedOutside(path, it))
      ? 'project'
      : undefined;

  const loss = await lossFrom(
    line.steps.filter((step) => !isExactly(ruleFor(step))),
    editsFreely(mode) && confine !== undefined,
    policy,
  );
  if (loss) return { answer: 'askPerson', reason: loss };
  if (!confine && steps.some(({ exposes }) => exposes)) return exposure('askPerson');

  const leaving = confine && reasonToLeave(it, acting);
  if (leaving) {
    const staying = acting.filter((step) => !isExcluded(step));
    const remedies = specifiersFor(line.opaque || line.murky ? [] : staying).map((list) => ({
      label: `${list.join(', ')} outside the sandbox`,
      excludedCommands: list,
    }));
    return { answer: 'askPerson', reason: leaving, remedies };
  }
  const unruled = acting.filter((step) => !ruleFor(step));
  const isContained =
    editsFreely(mode) && (confine !== undefined || isLetOut) && (!line.opaque || wholeRule !== undefined);
  if (!isContained && (doubt || unruled.length > 0)) {
    const reason = doubt ? `it can't be fully analysed: ${doubt}` : 'it runs a command';
    return {
      answer: 'ask',
      reason,
      confine,
      remedies: doubt || pathAsks.length > 0 ? [] : allowRemedies(tool, unruled),
    };
  }
  const asked = strictest(pathAsks);
  if (asked) return { ...asked, confine, remedies: pathAsks.length === 1 ? asked.remedies : [] };

  const rule = acting.map(ruleFor).find(Boolean) ?? (writes ? undefined : wholeRule);
  const reason = isLetOut
    ? 'it is excluded from the sandbox'
    : rule && unruled.length === 0
      ? `the rule ${rule.text} allows it`
      : writes
        ? writes.length > 0
          ? 'it changes only files that may be edited'
          : 'it only reads'
        : 'it runs in the sandbox';
  return { answer: 'run', reason, confine };
}

const isExactly = (rule: Rule | undefined): boolean => rule !== undefined && isExact(rule);

const isAtHome = ({ accesses }: SurveyedStep, { policy }: Case): boolean =>
  accesses.every(({ realPath }) => [...policy.folders, policy.scratch].some((folder) => isWithin(folder, realPath)));

/** A rule lets it write where the sandbox would not. */
function isAllowedOutside(path: string, { mode, policy }: Case): boolean {
  const isInside = [...policy.folders, policy.scratch].some((folder) => isWithin(folder, path));
  return !isInside && judgePath({ kind: 'write', path, realPath: path }, mode, policy).answer === 'run';
}

/** The paths that need approval: those that reading steps look at, unless a rule admits the step, and redirects. */
async function askedPaths(
  it: Case,
  ruleFor: (step: SurveyedStep) => Rule | undefined,
  isWhollyAllowed: boolean,
): Promise<Verdict[]> {
  const { line, steps, mode, policy } = it;
  const looked = steps.flatMap((step) => (step.reading && !ruleFor(step) ? step.accesses : []));
  const unobjecting = { ...policy, rules: { ...policy.rules, deny: [], ask: [] } };
  const verdicts: Verdict[] = [];
  for (const access of isWhollyAllowed ? [] : [...looked, ...line.redirects]) {
    const verdict = judgePath(access, mode, access.kind === 'read' ? unobjecting : policy);
    if (verdict.answer !== 'run' && !(await isInPrivateTemp(access, it))) verdicts.push(verdict);
  }
  return verdicts;
}

/** The sandbox has a /tmp of its own, so a new name there leads nowhere else. */
async function isInPrivateTemp({ realPath }: Access, { canConfine, mode, policy, effect }: Case): Promise<boolean> {
  const [, top] = /^(\/tmp\/[^/]+)/.exec(realPath) ?? [];
  const hasPrivateTemp =
    canConfine && editsFreely(mode) && effect.sandbox === 'inside' && policy.sandbox.allowedDomains.length === 0;
  return hasPrivateTemp && top !== undefined && !(await policy.workspace.stat(top));
}

function reasonToLeave({ effect, policy }: Case, acting: readonly SurveyedStep[]): string | undefined {
  if (policy.sandbox.mode === 'always') return undefined;
  if (effect.sandbox === 'outside') return 'it asks to leave the sandbox';
  const needs = acting.map((step) => needOf(step.args));
  if (needs.includes('git')) return 'it must leave the sandbox to change the repository';
  return needs.includes('network') && policy.sandbox.allowedDomains.length === 0
    ? 'it must leave the sandbox to install'
    : undefined;
}
