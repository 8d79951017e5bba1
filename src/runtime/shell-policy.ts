import { namesTool, type Rule } from '../permissions/rules/rule.ts';
import type { ShellPolicy } from '../tools/shell/policy.ts';
import type { Agent } from './agent.ts';
import { withoutKeys } from './environment.ts';

export function shellPolicyOf(agent: Agent): ShellPolicy {
  const { runtime } = agent;
  const rules = (...lists: ('allow' | 'ask' | 'deny')[]): Rule[] =>
    lists
      .flatMap((list) => (agent.bounds ?? agent.permissions).policy.rules[list])
      .filter((rule) => namesTool(rule, 'Bash'));
  return {
    withoutKeys: (variables) => withoutKeys(variables, runtime, runtime.lineup),
    stoppingRules: () => rules('deny', 'ask').filter(({ specifier }) => specifier !== undefined),
    allowsAnyCommand: () =>
      agent.mode === 'bypassPermissions' || rules('allow').some(({ specifier }) => specifier === undefined),
    canAsk: () => runtime.options.approve !== undefined && agent.mode !== 'dontAsk',
  };
}
