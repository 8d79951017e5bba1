// Whether a command runs in the sandbox, and what it takes to leave.
import { isWithin } from '../util/index.ts';
import type { Case } from './command-case.ts';
import { admits, specifiersFor } from './command-rules.ts';
import { writesOf } from './footprint.ts';
import { editsFreely, judgePath, objectionTo } from './judge-path.ts';
import type { Need } from './needs.ts';
import { inOwnTemp } from './sandbox-status.ts';
import { programOf } from './shell/wrappers.ts';
import type { SurveyedStep } from './survey.ts';
import { hasPathLimits, type Policy, type Verdict } from './verdict.ts';

/** Whether it goes into the sandbox, unless a person lets it out. */
export function isToBeConfined(it: Case): boolean {
  const { mode, policy, steps, acting, writes = [], lineRule, ruleFor } = it;
  if (!it.canConfine || isLetOut(it)) return false;
  if (policy.sandbox.mode === 'always' || hasPathLimits(policy)) return true;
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
export const isExcluded = (step: SurveyedStep, { sandbox }: Policy): boolean =>
  sandbox.excludedCommands.some((entry) => admits(/^[^\s*]+$/.test(entry) ? `${entry} *` : entry, step));

/** Whether all that acts in it is excluded from the sandbox. Under limits on paths, nothing else may ride along. */
export function isLetOut({ acting, steps, line, doubt, policy, isLetOutByRule }: Case): boolean {
  if (isLetOutByRule) return true;
  if (policy.sandbox.mode !== 'auto' || doubt || acting.length === 0) return false;
  if (!hasPathLimits(policy)) return acting.every((step) => isExcluded(step, policy));
  return (
    line.redirects.length === 0 && steps.every((step) => isExcluded(step, policy) || programOf(step.args) === 'cd')
  );
}

/** Whether a confined command can write to a path that lies outside the project. */
export async function isOpenInSandbox(path: string, it: Case): Promise<boolean> {
  const { mode, policy, effect } = it;
  if (!isToBeConfined(it) || !editsFreely(mode) || effect.sandbox !== 'inside') return false;
  if (policy.sandbox.paths?.allowWrite.some((folder) => isWithin(folder, path))) return true;
  const { workspace, scratch, folders, places } = policy;
  const hasOwnTemp = (await workspace.machine()).platform === 'linux';
  return (
    hasOwnTemp && (await inOwnTemp(path, `${scratch}/tmp`, [...folders, places.home, scratch], workspace)) !== undefined
  );
}

/** The question of letting it out, which only a person answers. One that is sure to fail inside asks before it tries. */
export async function exitFromSandbox(it: Case, need: Need | undefined): Promise<Verdict | undefined> {
  const { acting, doubt, policy } = it;
  const isLimited = hasPathLimits(policy);
  if (isLimited && !it.canConfine)
    return { answer: 'mustAsk', reason: 'there is no sandbox to hold it to the limits under sandbox.filesystem' };
  if (policy.sandbox.mode !== 'auto' || !isToBeConfined(it)) return undefined;
  const answer = isLimited ? 'mustAsk' : 'askPerson';
  const reason =
    it.effect.sandbox === 'outside'
      ? 'it asks to leave the sandbox'
      : need && `it must leave the sandbox to ${need.purpose}`;
  if (!reason)
    return (await writesOutside(it))
      ? { answer, reason: 'it must leave the sandbox to write outside the project' }
      : undefined;

  const staying =
    doubt || (isLimited && it.steps.length > acting.length)
      ? []
      : (need?.steps ?? acting).filter((step) => !isExcluded(step, policy));
  const remedies = specifiersFor(staying, false).map((list) => ({
    label: `${list.join(', ')} outside the sandbox`,
    excludedCommands: list,
  }));
  return { answer, reason, remedies };
}

/** Whether the steps that must leave may do so by themselves, while the rest of the line stays confined. */
export async function mayLeaveInPart(it: Case): Promise<boolean> {
  const { policy, effect } = it;
  return (
    policy.sandbox.mode === 'auto' &&
    effect.sandbox === 'inside' &&
    !hasPathLimits(policy) &&
    !(await writesOutside(it))
  );
}

/** Counts the writes that are asked about. Any other is simply stopped by the sandbox. */
async function writesOutside(it: Case): Promise<boolean> {
  const { line, policy, lineRule } = it;
  for (const access of writesOf(it)) {
    const isAsked = objectionTo(access, policy) || (!lineRule && line.redirects.includes(access));
    if (isAsked && !isInside(access.realPath, policy) && !(await isOpenInSandbox(access.realPath, it))) return true;
  }
  return false;
}
