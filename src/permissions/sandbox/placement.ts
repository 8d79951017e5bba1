// Whether a command runs in the sandbox, and what it takes to leave.
import { isWithin } from '../../util/index.ts';
import type { CommandFacts } from '../command/facts.ts';
import { writesOf } from '../command/footprint.ts';
import type { SurveyedStep } from '../command/survey.ts';
import { editsFreely, judgePath, objectionTo } from '../judge/path.ts';
import { hasPathLimits, type Policy } from '../policy.ts';
import { admits } from '../rules/commands.ts';
import { programOf } from '../shell/wrappers.ts';
import { inOwnTemp } from './status.ts';

/** Whether the line runs in the sandbox, unless a person lets it out. */
export function isToBeConfined(facts: CommandFacts): boolean {
  const { mode, policy, steps, acting, writes = [], lineRule, ruleFor } = facts;
  if (!facts.canConfine || runsUnconfined(facts)) return false;
  if (policy.sandbox.mode === 'always' || hasPathLimits(policy)) return true;
  const isAllowedOutside = (path: string): boolean =>
    !isInside(path, policy) && judgePath({ kind: 'write', path, realPath: path }, mode, policy).answer === 'run';
  if (writes.some(isAllowedOutside)) return false;
  // Where the model edits freely, even an allowed command may be its own code.
  if (editsFreely(mode)) return true;
  // In the other modes, a command that needs a rule or an approval runs unconfined. Only plain reading in the project
  // is confined.
  const looksOutside = (step: SurveyedStep): boolean =>
    step.accesses.some(({ realPath }) => !isInside(realPath, policy));
  return acting.length === 0 && !lineRule && !steps.some((step) => looksOutside(step) && ruleFor(step));
}

const isInside = (path: string, { folders, scratch }: Policy): boolean =>
  [...folders, scratch].some((folder) => isWithin(folder, path));

/** An entry that is one word stands for that program with any arguments. */
export const isExcluded = (step: SurveyedStep, { sandbox }: Policy): boolean =>
  sandbox.excludedCommands.some((entry) => admits(/^[^\s*]+$/.test(entry) ? `${entry} *` : entry, step));

/**
 * Whether every acting step is excluded from the sandbox. Under limits on paths, the line may hold nothing else but
 * `cd`.
 */
export function runsUnconfined({ acting, steps, line, doubt, policy, isUnconfinedByRule }: CommandFacts): boolean {
  if (isUnconfinedByRule) return true;
  if (policy.sandbox.mode !== 'auto' || doubt || acting.length === 0) return false;
  if (!hasPathLimits(policy)) return acting.every((step) => isExcluded(step, policy));
  return (
    line.redirects.length === 0 && steps.every((step) => isExcluded(step, policy) || programOf(step.args) === 'cd')
  );
}

/** Whether a confined command can write to a path that lies outside the project. */
export async function isOpenInSandbox(path: string, facts: CommandFacts): Promise<boolean> {
  const { mode, policy, effect } = facts;
  if (!isToBeConfined(facts) || !editsFreely(mode) || effect.sandbox !== 'inside') return false;
  if (policy.sandbox.paths?.allowWrite.some((folder) => isWithin(folder, path))) return true;
  const { workspace, scratch, folders, places } = policy;
  const hasOwnTemp = (await workspace.machine()).platform === 'linux';
  return (
    hasOwnTemp && (await inOwnTemp(path, `${scratch}/tmp`, [...folders, places.home, scratch], workspace)) !== undefined
  );
}

/** Whether the steps that must leave may do so by themselves, while the rest of the line stays confined. */
export async function mayLeaveInPart(facts: CommandFacts): Promise<boolean> {
  const { policy, effect } = facts;
  return (
    policy.sandbox.mode === 'auto' &&
    effect.sandbox === 'inside' &&
    !hasPathLimits(policy) &&
    !(await writesOutside(facts))
  );
}

/**
 * Whether the line writes outside the project in a way that is asked about. The sandbox simply stops any other such
 * write.
 */
export async function writesOutside(facts: CommandFacts): Promise<boolean> {
  const { line, policy, lineRule } = facts;
  for (const access of writesOf(facts)) {
    const isAsked = objectionTo(access, policy) || (!lineRule && line.redirects.includes(access));
    if (isAsked && !isInside(access.realPath, policy) && !(await isOpenInSandbox(access.realPath, facts))) return true;
  }
  return false;
}
