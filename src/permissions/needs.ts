// What a command line is sure to need that the sandbox does not give.
import { hostPath, isWithin } from '../util/index.ts';
import type { Case } from './command-case.ts';
import { gitCallOf, gitNeedOf, runsAnotherProgram } from './git/needs.ts';
import { codeBeside } from './git/outside.ts';
import type { GitPlan } from './git/plan.ts';
import { isExact } from './rules.ts';
import { isExcluded } from './sandboxing.ts';
import { wordsOf } from './shell/flags.ts';
import { installOf } from './shell/hazards.ts';
import { type Arg, literal, plain } from './shell/words.ts';
import type { SurveyedStep } from './survey.ts';
import { hasPathLimits, type Policy } from './verdict.ts';

export interface Need {
  /** Completes "it must leave the sandbox to …". */
  purpose: string;
  /** All the steps that would run outside, and do more than read. */
  steps: SurveyedStep[];
  /** Rules allow each of those, and speak of the very thing that needs to leave. */
  isRuled: boolean;
}

/** Why a step can't work in the sandbox, as far as its words tell. It completes "it must leave the sandbox to …". */
export type PurposeOf = (step: Pick<SurveyedStep, 'args' | 'cwds'>) => string | undefined;

export async function canAskForHosts({ workspace, sandbox }: Policy): Promise<boolean> {
  const isLinux = (await workspace.machine()).platform === 'linux';
  return isLinux && !sandbox.strictAllowlist && !(await workspace.sandboxFault(true));
}

const downloads = (args: Arg[]): boolean => {
  const call = gitCallOf({ args });
  return call ? gitNeedOf(call) === 'network' : installOf(args) === 'project';
};

/** Whether a rule names an install in it. */
export const namesInstall = ({ acting, ruleFor }: Case): boolean =>
  acting.some((step) => installOf(step.args) === 'project' && ruleFor(step)?.specifier !== undefined);

export async function purposesIn({ acting, policy }: Case): Promise<PurposeOf> {
  const isCutOff =
    acting.some(({ args }) => downloads(args)) &&
    policy.sandbox.allowedDomains.length === 0 &&
    !(await canAskForHosts(policy));
  // Outside, /tmp is another folder.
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

export async function needOf(it: Case, purposeOf: PurposeOf, git: GitPlan | undefined): Promise<Need | undefined> {
  const { acting, policy, doubt, ruleFor } = it;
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
  // What has no need to leave must not ride along, though a rule allows it inside.
  const belongs = (step: SurveyedStep): boolean => isNamed(step) && Boolean(gitCallOf(step) ?? purposeOf(step));
  if (!mayBeRuled || !unexcluded.every(belongs)) return { purpose, steps, isRuled: false };
  const followsPrograms = acting.some((step) => !gitCallOf(step) && !steps.includes(step));
  for (const step of unexcluded) {
    const call = gitCallOf(step);
    const code = call && (await codeBeside(step, call, followsPrograms, policy));
    if (code) return { purpose: `${purpose}, with ${code}`, steps, isRuled: false };
  }
  return { purpose, steps, isRuled: true };
}
