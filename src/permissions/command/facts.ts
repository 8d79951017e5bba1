import type { CommandEffect } from '../../core/action.ts';
import type { PermissionMode } from '../../core/gate.ts';
import { hasPathLimits, type Policy } from '../policy.ts';
import { allowingRule } from '../rules/commands.ts';
import { fitsCommand, isExact, namesTool, type Rule, type Rules } from '../rules/rule.ts';
import { type Survey, type SurveyedStep, survey } from './survey.ts';

/** What is known about a command line, gathered once for all the checks on it. */
export interface CommandFacts {
  effect: CommandEffect;
  tool: string;
  mode: PermissionMode;
  policy: Policy;
  line: Survey;
  /** The line's steps, less the shadow steps, which only deny and ask rules see. */
  steps: SurveyedStep[];
  /** The steps that are not known to only read. */
  acting: SurveyedStep[];
  /** Why the analysis may have missed something that the line does. */
  doubt: string | undefined;
  /** Every path that the line can change. Known only when all its steps only read, so that these are its redirects. */
  writes: string[] | undefined;
  /** The rules about this tool's commands. */
  rules: Rules;
  /**
   * An allow rule for the whole tool, or for exactly this line. It also covers redirects, and what the analysis could
   * not tell.
   */
  lineRule: Rule | undefined;
  /** The allow rule that admits a step. */
  ruleFor(step: SurveyedStep): Rule | undefined;
  canConfine: boolean;
  /** The line can't work in the sandbox, and allow rules name all that it does. */
  isUnconfinedByRule?: boolean;
}

export async function examineCommand(
  effect: CommandEffect,
  tool: string,
  mode: PermissionMode,
  policy: Policy,
): Promise<CommandFacts> {
  const line = await survey(effect.command, effect.cwd, policy);
  const steps = line.steps.filter((step) => !step.isShadow);
  const acting = steps.filter((step) => !step.reading);
  const doubt = line.unknownPrograms ?? line.unknownEffects;
  const redirected = line.redirects.flatMap(({ kind, realPath }) => (kind === 'write' ? realPath : []));

  const about = (rules: Rule[], ...tools: string[]): Rule[] =>
    rules.filter((rule) => tools.some((name) => namesTool(rule, name)));
  const { deny, ask, allow } = policy.rules;
  const rules = { deny: about(deny, tool, 'Bash'), ask: about(ask, tool, 'Bash'), allow: about(allow, tool) };
  const exactRule = rules.allow.find(
    (rule) => isExact(rule) && fitsCommand(rule.specifier ?? '', effect.command.trim()),
  );

  const { sandbox } = policy;
  const wantsSandbox =
    sandbox.mode === 'always' || (sandbox.mode === 'auto' && (mode !== 'bypassPermissions' || hasPathLimits(policy)));
  return {
    effect,
    tool,
    mode,
    policy,
    line,
    steps,
    acting,
    doubt,
    writes: doubt || acting.length > 0 ? undefined : redirected,
    rules,
    lineRule: exactRule ?? rules.allow.find((rule) => rule.specifier === undefined),
    ruleFor: (step) => exactRule ?? allowingRule(rules.allow, step),
    canConfine: effect.sandbox !== undefined && wantsSandbox && (await sandbox.isAvailable()),
  };
}
