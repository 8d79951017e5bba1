import type { ServerEffect } from '../core/action.ts';
import type { PermissionMode } from '../core/gate.ts';
import { fitsCommand, fitsWildcards, namesTool, type Rule } from './rules.ts';
import { BYPASSED, type Policy, type Verdict } from './verdict.ts';

/** A server is confined wherever it can be, with the project read-only, and is asked about where a command would be. */
export async function judgeServer(
  effect: ServerEffect,
  tool: string,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict> {
  return { ...(await weighServer(effect, tool, mode, policy)), network: effect.usesNetwork ? 'ask' : undefined };
}

async function weighServer(
  { name, command, projectProgram }: ServerEffect,
  tool: string,
  mode: PermissionMode,
  { rules, sandbox }: Policy,
): Promise<Verdict> {
  const inFull = projectProgram ? `${name}:${projectProgram}` : name;
  const isSpeltOut = (rule: Rule): boolean => namesTool(rule, tool) && rule.specifier === inFull;
  const ruleIn = (list: Rule[]): Rule | undefined =>
    list.find(isSpeltOut) ?? list.find((rule) => namesTool(rule, tool) && fitsWildcards(rule.specifier ?? '*', name));
  const [denied, asked, allowed] = [rules.deny, rules.ask, rules.allow].map(ruleIn);
  if (denied) return { answer: 'refuse', reason: `the rule ${denied.text} denies it` };

  const isExempt = mode === 'bypassPermissions' || sandbox.excludedCommands.some((one) => fitsCommand(one, command));
  const isConfined = (sandbox.mode === 'always' || mode === 'plan' || !isExempt) && (await sandbox.isAvailable());
  if (!isConfined && (mode === 'plan' || sandbox.mode === 'always'))
    return { answer: 'refuse', reason: "a server may run the project's code, and there is no sandbox to hold it" };

  const confine = isConfined ? 'cache' : undefined;
  if (asked) return { answer: 'mustAsk', reason: `the rule ${asked.text} asks for it`, confine };
  if (mode === 'bypassPermissions') return { ...BYPASSED, confine };
  // Whoever allows a server by name means the one that they installed, not whatever a clone has put in its place.
  const needsPath = projectProgram !== undefined && !isConfined;
  if (allowed && (!needsPath || isSpeltOut(allowed)))
    return { answer: 'run', reason: `the rule ${allowed.text} allows it`, confine };
  if (isConfined && (mode === 'acceptEdits' || mode === 'auto'))
    return { answer: 'run', reason: 'it runs in the sandbox', confine };
  const rule = `${tool}(${needsPath ? inFull : name})`;
  return {
    answer: 'askPerson',
    reason: needsPath
      ? `it starts the project's own program ${projectProgram}, with no sandbox`
      : `it starts the ${name} server, which may run the project's code ${isConfined ? 'in the sandbox' : 'with no sandbox'}`,
    remedies: [{ label: rule, allow: [rule] }],
    confine,
  };
}
