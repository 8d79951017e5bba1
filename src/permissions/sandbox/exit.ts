// Finds the commands that can't work in the sandbox, and asks to let them out.

import { hostPath, isWithin } from '../../util/index.ts';
import type { CommandFacts } from '../command/facts.ts';
import type { SurveyedStep } from '../command/survey.ts';
import { gitCallOf, gitNeedOf, runsAnotherProgram } from '../git/classify.ts';
import { codeRunWithGit } from '../git/outside.ts';
import type { ExitPurposeOf, GitPlan } from '../git/plan.ts';
import { hasPathLimits, type Policy } from '../policy.ts';
import { specifiersFor } from '../rules/commands.ts';
import { isExact } from '../rules/rule.ts';
import { wordsOf } from '../shell/flags.ts';
import { installOf } from '../shell/hazards.ts';
import { type Arg, literal, plain } from '../shell/words.ts';
import type { Verdict } from '../verdict.ts';
import { isExcluded, isToBeConfined, writesOutside } from './placement.ts';

export interface SandboxExit {
  /** Completes "it must leave the sandbox to …". */
  purpose: string;
  /** All the steps that would run outside, and do more than read. */
  steps: SurveyedStep[];
  /** Allow rules cover each of those steps, and name the very thing that needs to leave. */
  isRuled: boolean;
}

async function canAskForHosts({ workspace, sandbox }: Policy): Promise<boolean> {
  const isLinux = (await workspace.machine()).platform === 'linux';
  return isLinux && !sandbox.strictAllowlist && !(await workspace.sandboxFault(true));
}

const downloads = (args: Arg[]): boolean => {
  const call = gitCallOf({ args });
  return call ? gitNeedOf(call) === 'network' : installOf(args) === 'project';
};

/** Whether the line installs packages under a rule that names the install. */
export const namesInstall = ({ acting, ruleFor }: CommandFacts): boolean =>
  acting.some((step) => installOf(step.args) === 'project' && ruleFor(step)?.specifier !== undefined);

export async function exitPurposesIn({ acting, policy }: CommandFacts): Promise<ExitPurposeOf> {
  const isCutOff =
    acting.some(({ args }) => downloads(args)) &&
    policy.sandbox.allowedDomains.length === 0 &&
    !(await canAskForHosts(policy));
  // The sandbox has a /tmp of its own, so a repository there can't be reached from outside.
  const isInOwnTemp = (path: string): boolean =>
    ['/tmp', policy.scratch].some((top) => isWithin(top, path)) &&
    ![...policy.folders, policy.places.home].some((top) => isWithin(top, path));
  return ({ args, cwds }) => {
    const call = gitCallOf({ args });
    const need = call && gitNeedOf(call);
    if (need === 'remote') return call?.subcommand;
    if (call && need === 'structure') {
      const made = (call.subcommand === 'init' && plain(wordsOf(call.rest).at(-1))) || '.';
      const isScratch = cwds.every((cwd) => isInOwnTemp(hostPath.resolve(cwd, call.folder, made)));
      return isScratch ? undefined : 'change the repository';
    }
    if (installOf(args) === 'machine') return 'install outside the project';
    return isCutOff && downloads(args) ? (call?.subcommand ?? 'install') : undefined;
  };
}

export async function sandboxExitOf(
  facts: CommandFacts,
  purposeOf: ExitPurposeOf,
  git: GitPlan | undefined,
): Promise<SandboxExit | undefined> {
  const { acting, policy, doubt, ruleFor } = facts;
  const purpose = acting.map(purposeOf).find(Boolean) ?? git?.obstacle?.purpose;
  if (!purpose) return undefined;
  const steps = git?.leaving ?? acting;
  const unexcluded = steps.filter((step) => !isExcluded(step, policy));

  // `npm install *` is no rule about `npm install -g`: the model could add that to get out.
  const isNamed = (step: SurveyedStep): boolean => {
    const [rule, call] = [ruleFor(step), gitCallOf(step)];
    if (rule?.specifier === undefined) return false;
    if (isExact(rule)) return true;
    if (call && runsAnotherProgram(step, call)) return false;
    const args = (rule.specifier.split(/[: ]?\*/, 1)[0] ?? '').split(' ').map(literal);
    return (
      !purposeOf(step) ||
      purposeOf({ ...step, args }) !== undefined ||
      (call !== undefined && gitNeedOf(call) === 'remote')
    );
  };
  const mayBeRuled =
    policy.sandbox.mode === 'auto' &&
    !hasPathLimits(policy) &&
    !doubt &&
    (git?.obstacle?.code !== 'outOfReach' || unexcluded.length === 0);
  // A step that has no need to leave must not leave with the others, though a rule allows it inside.
  const belongs = (step: SurveyedStep): boolean => isNamed(step) && Boolean(gitCallOf(step) ?? purposeOf(step));
  if (!mayBeRuled || !unexcluded.every(belongs)) return { purpose, steps, isRuled: false };
  const followsPrograms = acting.some((step) => !gitCallOf(step) && !steps.includes(step));
  for (const step of unexcluded) {
    const call = gitCallOf(step);
    const code = call && (await codeRunWithGit(step, call, followsPrograms, policy));
    if (code) return { purpose: `${purpose}, with ${code}`, steps, isRuled: false };
  }
  return { purpose, steps, isRuled: true };
}

/**
 * The question of letting the line out of the sandbox, which only a person answers. A line that is sure to fail inside
 * asks before it tries.
 */
export async function askAboutExit(facts: CommandFacts, need: SandboxExit | undefined): Promise<Verdict | undefined> {
  const { acting, doubt, policy } = facts;
  const isLimited = hasPathLimits(policy);
  if (isLimited && !facts.canConfine)
    return { answer: 'mustAsk', reason: 'there is no sandbox to hold it to the limits under sandbox.filesystem' };
  if (policy.sandbox.mode !== 'auto' || !isToBeConfined(facts)) return undefined;
  const answer = isLimited ? 'mustAsk' : 'askPerson';
  const reason =
    facts.effect.sandbox === 'outside'
      ? 'it asks to leave the sandbox'
      : need && `it must leave the sandbox to ${need.purpose}`;
  if (!reason)
    return (await writesOutside(facts))
      ? { answer, reason: 'it must leave the sandbox to write outside the project' }
      : undefined;

  const staying =
    doubt || (isLimited && facts.steps.length > acting.length)
      ? []
      : (need?.steps ?? acting).filter((step) => !isExcluded(step, policy));
  const remedies = specifiersFor(staying, false).map((list) => ({
    label: `${list.join(', ')} outside the sandbox`,
    excludedCommands: list,
  }));
  return { answer, reason, remedies };
}
