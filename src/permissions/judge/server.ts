import type { ServerEffect } from '../../core/action.ts';
import type { PermissionMode } from '../../core/gate.ts';
import type { Policy } from '../policy.ts';
import { fitsCommand, fitsWildcards, namesTool, type Rule } from '../rules/rule.ts';
import { allowedBy, allowing, askedBy, BYPASSED, deniedBy, type Verdict } from '../verdict.ts';
import { editsFreely } from './path.ts';

/**
 * Judges starting a language server. It is confined wherever it can be, with the project read-only, and asks where a
 * command would.
 */
export async function judgeServer(
  { name, command, projectProgram, usesNetwork }: ServerEffect,
  tool: string,
  mode: PermissionMode,
  { rules, sandbox }: Policy,
): Promise<Verdict> {
  const inFull = projectProgram ? `${name}:${projectProgram}` : name;
  const isSpeltOut = (rule: Rule): boolean => namesTool(rule, tool) && rule.specifier === inFull;
  const ruleIn = (list: Rule[]): Rule | undefined =>
    list.find(isSpeltOut) ?? list.find((rule) => namesTool(rule, tool) && fitsWildcards(rule.specifier ?? '*', name));
  const [denied, asked, allowed] = [rules.deny, rules.ask, rules.allow].map(ruleIn);
  if (denied) return deniedBy(denied);

  const isExempt = mode === 'bypassPermissions' || sandbox.excludedCommands.some((one) => fitsCommand(one, command));
  const isConfined = (sandbox.mode === 'always' || mode === 'plan' || !isExempt) && (await sandbox.isAvailable());
  if (!isConfined && (mode === 'plan' || sandbox.mode === 'always'))
    return { answer: 'refuse', reason: "a server may run the project's code, and there is no sandbox to hold it" };

  const confined = { confine: isConfined ? 'cache' : undefined, network: usesNetwork ? 'ask' : undefined } as const;
  if (asked) return { ...askedBy(asked), ...confined };
  if (mode === 'bypassPermissions') return { ...BYPASSED, ...confined };
  // Whoever allows a server by name means the one that they installed, not whatever a clone has put in its place.
  const needsPath = projectProgram !== undefined && !isConfined;
  if (allowed && (!needsPath || isSpeltOut(allowed))) return { ...allowedBy(allowed), ...confined };
  if (isConfined && editsFreely(mode)) return { answer: 'run', reason: 'it runs in the sandbox', ...confined };
  const rule = `${tool}(${needsPath ? inFull : name})`;
  return {
    answer: 'askPerson',
    reason: needsPath
      ? `it starts the project's own program ${projectProgram}, with no sandbox`
      : `it starts the ${name} server, which may run the project's code ${isConfined ? 'in the sandbox' : 'with no sandbox'}`,
    remedies: [allowing(rule)],
    ...confined,
  };
}
