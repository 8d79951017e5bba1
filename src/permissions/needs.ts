// What a command line is sure to need that the sandbox does not give.
import type { Case } from './command-case.ts';
import { gitCallOf, gitNeedOf, runsAnotherProgram } from './git/needs.ts';
import { codeBeside } from './git/outside.ts';
import type { GitPlan } from './git/plan.ts';
import { isExact } from './rules.ts';
import { installOf } from './shell/hazards.ts';
import { type Arg, literal } from './shell/words.ts';
import type { SurveyedStep } from './survey.ts';
import { hasPathLimits, type Policy } from './verdict.ts';

export interface Need {
  /** Completes "it must leave the sandbox to …". */
  purpose: string;
  /** Rules allow every step, and speak of the very thing that needs to leave. */
  isRuled: boolean;
}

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

export async function needOf(it: Case, git: GitPlan | undefined): Promise<Need | undefined> {
  const { acting, policy, doubt, ruleFor } = it;
  const isCutOff =
    acting.some(({ args }) => downloads(args)) &&
    policy.sandbox.allowedDomains.length === 0 &&
    !(await canAskForHosts(policy));
  const purposeOf = (args: Arg[]): string | undefined => {
    const call = gitCallOf({ args });
    const need = call && gitNeedOf(call);
    if (need === 'remote') return call?.subcommand;
    if (need === 'structure') return 'change the repository';
    if (installOf(args) === 'machine') return 'install outside the project';
    return isCutOff && downloads(args) ? (call?.subcommand ?? 'install') : undefined;
  };
  // `npm install *` is no rule about `npm install -g`: the model could add that to get out.
  const isNamed = (step: SurveyedStep): boolean => {
    const [rule, call] = [ruleFor(step), gitCallOf(step)];
    if (rule?.specifier === undefined) return false;
    if (isExact(rule)) return true;
    if (call && runsAnotherProgram(step, call)) return false;
    const fixed = (rule.specifier.split(/[: ]?\*/, 1)[0] ?? '').split(' ').map(literal);
    return (
      !purposeOf(step.args) || purposeOf(fixed) !== undefined || (call !== undefined && gitNeedOf(call) === 'remote')
    );
  };
  const purpose = acting.map(({ args }) => purposeOf(args)).find(Boolean) ?? git?.obstacle?.purpose;
  const mayBeRuled =
    policy.sandbox.mode === 'auto' && !hasPathLimits(policy) && !doubt && git?.obstacle?.code !== 'outOfReach';
  // What has no need to leave must not ride along, though a rule allows it inside.
  const belongs = (step: SurveyedStep): boolean => isNamed(step) && Boolean(gitCallOf(step) ?? purposeOf(step.args));
  if (!purpose) return undefined;
  if (!mayBeRuled || !acting.every(belongs)) return { purpose, isRuled: false };
  for (const step of acting) {
    const call = gitCallOf(step);
    const code = call && (await codeBeside(step, call, policy));
    if (code) return { purpose: `${purpose}, with ${code}`, isRuled: false };
  }
  return { purpose, isRuled: true };
}
