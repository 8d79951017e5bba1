import type { PermissionMode } from '../core/gate.ts';
import { isWithin } from '../core/paths.ts';
import type { CommandEffect } from '../core/tool.ts';
import { type Case, openCase } from './command-case.ts';
import { EXPOSURE, objectionsTo } from './command-objections.ts';
import { gitFoldersOf } from './survey.ts';
import { BYPASSED, PLANNING, type Policy, strictest, type Verdict } from './verdict.ts';
import { isToBeConfined, weigh } from './weigh-command.ts';

/** The stricter of what stops a command in every mode, and what the allow rules and the mode make of it. */
export async function judgeCommand(
  effect: CommandEffect,
  tool: string,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict> {
  const it = await openCase(effect, tool, mode, policy);
  const { writes, steps, line } = it;
  const isBypass = mode === 'bypassPermissions';
  const isForced = policy.sandbox.mode === 'always';
  const isConfined = it.canConfine && (isForced || isToBeConfined(it));
  const verdict = mode === 'plan' && !leavesProjectAlone(it) ? PLANNING : isBypass ? BYPASSED : await weigh(it);

  // The sandbox hides denied files, but what a person approves runs outside it.
  const hidesDenied = isConfined && (isForced || verdict.answer === 'run');
  const isExposing = !hidesDenied && line.steps.some(({ exposes }) => exposes);
  const { answer, reason, remedies } =
    strictest([...objectionsTo(it), ...(isExposing ? [EXPOSURE] : []), verdict]) ?? verdict;
  const confine = leavesProjectAlone(it) ? 'nothing' : 'project';
  return {
    answer,
    reason,
    remedies,
    writes,
    named: [...line.steps.flatMap(({ accesses }) => accesses), ...line.redirects],
    confine: isConfined ? confine : undefined,
    gitFolders: writes && gitFoldersOf(steps),
  };
}

const leavesProjectAlone = ({ writes, policy }: Case): boolean =>
  writes?.every((path) => isWithin(policy.scratch, path)) ?? false;
