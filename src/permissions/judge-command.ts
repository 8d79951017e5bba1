import type { CommandEffect } from '../core/action.ts';
import type { PermissionMode } from '../core/gate.ts';
import { isWithin } from '../util/index.ts';
import { type Case, openCase } from './command-case.ts';
import { EXPOSURE, objectionsTo } from './command-objections.ts';
import { footprintOf, writesOf } from './footprint.ts';
import { gitCallOf, keepsLfsStore } from './git/needs.ts';
import { planGit } from './git/plan.ts';
import { type Exposure, exposureToLoss } from './irreversible.ts';
import { objectionTo } from './judge-path.ts';
import { namesInstall, needOf, purposesIn } from './needs.ts';
import { runsOwnScripts } from './plugin-state.ts';
import { isExact } from './rules.ts';
import { exitFromSandbox, isToBeConfined } from './sandboxing.ts';
import { gitFoldersOf } from './survey.ts';
import { BYPASSED, type Grant, PLANNING, type Policy, strictest, type Verdict } from './verdict.ts';
import { type Weighing, weigh } from './weigh-command.ts';

const UNEXPOSED: Exposure = { named: [], unrecoverable: [] };
const WHOLE_LINE: Verdict = { answer: 'askPerson', reason: 'the rest of the line goes with it' };
const MIXING: Verdict = {
  answer: 'askPerson',
  reason: 'it would let a program other than git write in .git (plain git, in a call of its own, needs no approval)',
};

/** The stricter of what stops a command in every mode, and what the allow rules and the mode make of it. */
export async function judgeCommand(
  effect: CommandEffect,
  tool: string,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict> {
  const it = await openCase(effect, tool, mode, policy);
  const purposeOf = await purposesIn(it);
  const git = isToBeConfined(it) && (mode !== 'plan' || it.writes) ? await planGit(it, purposeOf) : undefined;
  const need = isToBeConfined(it) ? await needOf(it, purposeOf, git) : undefined;
  const leavesInPart = git?.leaving !== undefined;
  it.isLetOutByRule = need?.isRuled && !leavesInPart;
  const { writes, steps, line } = it;
  const isConfined = isToBeConfined(it);
  const objections = objectionsTo(it);
  const settled = mode === 'plan' && !leavesProjectAlone(it) ? PLANNING : mode === 'bypassPermissions' && BYPASSED;
  const exit = leavesInPart && need?.isRuled ? undefined : await exitFromSandbox(it, need);
  const staysConfined = isConfined && (!exit || leavesInPart);
  const mixing = git?.isMixed && !exit && !isSpeltOut(it) ? MIXING : undefined;
  const exposure = settled ? UNEXPOSED : await exposureToLoss(it, staysConfined);
  const weighing: Weighing = settled
    ? { verdict: settled, outsideReads: [] }
    : await weigh(it, exposure.concern, exit ?? mixing);

  const isExposing = staysConfined ? git?.isBlind : line.steps.some(({ exposes }) => exposes);
  const binding = exit?.answer === 'mustAsk' ? [exit] : [];
  const verdict =
    strictest([...objections, ...(isExposing ? [EXPOSURE] : []), ...binding, weighing.verdict]) ?? weighing.verdict;
  const isAsked = verdict.answer !== 'run' && verdict.answer !== 'refuse';
  const takesOthersOut = exit && need?.steps.some((step) => !gitCallOf(step) && !purposeOf(step));
  const confine = leavesProjectAlone(it) ? 'nothing' : 'project';
  return {
    answer: verdict.answer,
    reason: isAsked
      ? allThatIsGranted(
          it,
          [
            exit ?? mixing,
            takesOthersOut ? WHOLE_LINE : undefined,
            verdict,
            weighing.loss,
            exposure.concern,
            exposure.caution,
          ],
          weighing,
        )
      : verdict.reason,
    remedies: verdict.remedies,
    exactRule: verdict.answer === 'askPerson' && !exit && (mixing || weighing.loss) ? exactRuleFor(it) : undefined,
    writes,
    named: [...line.steps.flatMap(({ accesses }) => accesses), ...line.redirects],
    footprint: writes ? undefined : await footprintOf(it),
    confine: isConfined ? confine : undefined,
    network: confine === 'nothing' ? undefined : namesInstall(it) ? 'install' : 'ask',
    // A mixed line gets .git only by a person's yes, for which a bypass does not stand in.
    gitParts: mixing && settled ? undefined : git?.parts,
    readsRepository: steps.some(gitCallOf) && it.acting.flatMap((step) => gitCallOf(step) ?? []).every(keepsLfsStore),
    keepsState: runsOwnScripts(it),
    unrecoverable: exposure.unrecoverable,
    grant: staysConfined ? grantOf(it, exposure, weighing) : exit && 'exit',
    gitFolders: writes && gitFoldersOf(steps),
  };
}

/** A `*` or a bracket in a rule has a meaning of its own. */
const exactRuleFor = ({ tool, effect: { command } }: Case): string | undefined =>
  command.length > 200 || /[\n\\]/.test(command) ? undefined : `${tool}(${command.trim().replace(/[*()]/g, '\\$&')})`;

const isSpeltOut = ({ lineRule }: Case): boolean => lineRule !== undefined && isExact(lineRule);

const leavesProjectAlone = ({ writes, policy }: Case): boolean =>
  writes?.every((path) => isWithin(policy.scratch, path)) ?? false;

/** A yes answers every concern at once, so the question names them all, the weightiest first. */
function allThatIsGranted(it: Case, concerns: (Verdict | undefined)[], { outsideReads }: Weighing): string {
  const reasons = concerns.flatMap((concern) => concern?.reason ?? []);
  if (outsideReads.length > 0) reasons.push('it reads outside the project');
  const said = [...new Set(reasons)].join(', and ');
  return it.canConfine && !isToBeConfined(it) ? `${said} (outside the sandbox)` : said;
}

function grantOf(it: Case, { named }: Exposure, { outsideReads }: Weighing): Grant {
  const { line, policy } = it;
  const reads = [...line.steps.flatMap(({ accesses }) => accesses), ...line.redirects].filter(
    (access) => access.kind === 'read' && objectionTo(access, policy),
  );
  const writes = writesOf(it).filter((access) => objectionTo(access, policy));
  return {
    readable: [...outsideReads, ...reads.map(({ realPath }) => realPath)],
    writable: [...named, ...writes.flatMap(({ path, realPath }) => [path, realPath])],
  };
}
