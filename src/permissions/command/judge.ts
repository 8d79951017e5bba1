import type { CommandEffect } from '../../core/action.ts';
import type { PermissionMode } from '../../core/gate.ts';
import { isWithin } from '../../util/index.ts';
import { gitCallOf, keepsLfsStore } from '../git/classify.ts';
import { planGit } from '../git/plan.ts';
import { objectionTo } from '../judge/path.ts';
import { type UndoRisk, undoRiskOf } from '../loss/irreversible.ts';
import type { Policy } from '../policy.ts';
import { isExact } from '../rules/rule.ts';
import { askAboutExit, exitPurposesIn, namesInstall, sandboxExitOf } from '../sandbox/exit.ts';
import { isToBeConfined } from '../sandbox/placement.ts';
import { runsOwnScripts } from '../sandbox/skill-state.ts';
import { BYPASSED, type Grant, PLANNING, strictest, type Verdict } from '../verdict.ts';
import { type AllowOutcome, judgeByAllowRules } from './allow.ts';
import { type CommandFacts, examineCommand } from './facts.ts';
import { footprintOf, writesOf } from './footprint.ts';
import { objectionsTo, SHOWS_DENIED_FILE } from './objections.ts';
import { accessesOf, gitFoldersOf } from './survey.ts';

const NO_RISK: UndoRisk = { named: [], unrecoverable: [] };
const WHOLE_LINE: Verdict = { answer: 'askPerson', reason: 'the rest of the line goes with it' };
const SHARES_GIT_ACCESS: Verdict = {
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
  const facts = await examineCommand(effect, tool, mode, policy);
  const purposeOf = await exitPurposesIn(facts);
  const git = isToBeConfined(facts) && (mode !== 'plan' || facts.writes) ? await planGit(facts, purposeOf) : undefined;
  const need = isToBeConfined(facts) ? await sandboxExitOf(facts, purposeOf, git) : undefined;
  const leavesInPart = git?.leaving !== undefined;
  facts.isUnconfinedByRule = need?.isRuled && !leavesInPart;
  const { writes, steps, line } = facts;
  const isConfined = isToBeConfined(facts);
  const objections = objectionsTo(facts);
  const settled = mode === 'plan' && !leavesProjectAlone(facts) ? PLANNING : mode === 'bypassPermissions' && BYPASSED;
  const exit = leavesInPart && need?.isRuled ? undefined : await askAboutExit(facts, need);
  const staysConfined = isConfined && (!exit || leavesInPart);
  const mixing = git?.isMixed && !exit && !isSpeltOut(facts) ? SHARES_GIT_ACCESS : undefined;
  const risk = settled ? NO_RISK : await undoRiskOf(facts, staysConfined);
  const outcome: AllowOutcome = settled
    ? { verdict: settled, outsideReads: [] }
    : await judgeByAllowRules(facts, risk.concern, exit ?? mixing);

  const isExposing = staysConfined ? git?.isBlind : line.steps.some(({ exposes }) => exposes);
  const binding = exit?.answer === 'mustAsk' ? [exit] : [];
  const verdict =
    strictest([...objections, ...(isExposing ? [SHOWS_DENIED_FILE] : []), ...binding, outcome.verdict]) ??
    outcome.verdict;
  const isAsked = verdict.answer !== 'run' && verdict.answer !== 'refuse';
  const takesOthersOut = exit && need?.steps.some((step) => !gitCallOf(step) && !purposeOf(step));
  const confine = leavesProjectAlone(facts) ? 'nothing' : 'project';
  const concerns = [
    exit ?? mixing,
    takesOthersOut ? WHOLE_LINE : undefined,
    verdict,
    outcome.loss,
    risk.concern,
    risk.caution,
  ];
  return {
    answer: verdict.answer,
    code: verdict.code,
    reason: isAsked ? combinedReason(facts, concerns, outcome) : verdict.reason,
    remedies: verdict.remedies,
    exactRule: verdict.answer === 'askPerson' && !exit && (mixing || outcome.loss) ? exactRuleFor(facts) : undefined,
    writes,
    named: accessesOf(line),
    footprint: writes ? undefined : await footprintOf(facts),
    confine: isConfined ? confine : undefined,
    network: confine === 'nothing' ? undefined : namesInstall(facts) ? 'install' : 'ask',
    // A line that mixes git with other programs may write in .git only by a person's approval, and not by a bypass.
    gitParts: mixing && settled ? undefined : git?.parts,
    readsRepository:
      steps.some(gitCallOf) && facts.acting.flatMap((step) => gitCallOf(step) ?? []).every(keepsLfsStore),
    keepsState: runsOwnScripts(facts),
    unrecoverable: risk.unrecoverable,
    grant: staysConfined ? grantOf(facts, risk, outcome) : exit && 'exit',
    gitFolders: writes && gitFoldersOf(steps),
  };
}

/** The rule for exactly this line, with its stars and brackets escaped. */
const exactRuleFor = ({ tool, effect: { command } }: CommandFacts): string | undefined =>
  command.length > 200 || /[\n\\]/.test(command) ? undefined : `${tool}(${command.trim().replace(/[*()]/g, '\\$&')})`;

const isSpeltOut = ({ lineRule }: CommandFacts): boolean => lineRule !== undefined && isExact(lineRule);

const leavesProjectAlone = ({ writes, policy }: CommandFacts): boolean =>
  writes?.every((path) => isWithin(policy.scratch, path)) ?? false;

/** A yes answers every concern at once, so the question names them all, the weightiest first. */
function combinedReason(
  facts: CommandFacts,
  concerns: (Verdict | undefined)[],
  { outsideReads }: AllowOutcome,
): string {
  const reasons = concerns.flatMap((concern) => concern?.reason ?? []);
  if (outsideReads.length > 0) reasons.push('it reads outside the project');
  const said = [...new Set(reasons)].join(', and ');
  return facts.canConfine && !isToBeConfined(facts) ? `${said} (outside the sandbox)` : said;
}

function grantOf(facts: CommandFacts, { named }: UndoRisk, { outsideReads }: AllowOutcome): Grant {
  const { line, policy } = facts;
  const reads = accessesOf(line).filter((access) => access.kind === 'read' && objectionTo(access, policy));
  const writes = writesOf(facts).filter((access) => objectionTo(access, policy));
  return {
    readable: [...outsideReads, ...reads.map(({ realPath }) => realPath)],
    writable: [...named, ...writes.flatMap(({ path, realPath }) => [path, realPath])],
  };
}
