// How a line with git in it runs in the sandbox. Git may write in .git and must see every tracked file as it is, while
// other programs may do neither. So a line that has both is cut into parts, each with a sandbox of its own. A step that
// can't work in any, such as a push, becomes a part that runs outside.

import type { CommandFacts } from '../command/facts.ts';
import type { SurveyedStep } from '../command/survey.ts';
import { mayLeaveInPart } from '../sandbox/placement.ts';
import { analyse } from '../shell/analyse.ts';
import { type Piece, piecesOf } from '../shell/pieces.ts';
import { programOf } from '../shell/wrappers.ts';
import { gitCallOf, gitNeedOf } from './classify.ts';
import type { GitPart } from './opening.ts';
import { GitRequirements, type Obstacle, type Requirement } from './requirements.ts';

export interface GitPlan {
  /** One, unless the line is cut. */
  parts: GitPart[];
  /** It could not be cut, so another program would run while .git can be written. */
  isMixed?: boolean;
  /** It could not be cut, so git would take hidden files for deleted, and could show them as that. */
  isBlind?: boolean;
  obstacle?: Obstacle;
  /** The steps that run outside, where the rest stays confined. */
  leaving?: SurveyedStep[];
}

interface Group extends Pick<Piece, 'start' | 'end' | 'after'> {
  steps: SurveyedStep[];
}

const OUTSIDE: Requirement = { runsIn: 'outside' };

/** Plans how a line runs, or gives `undefined` where the usual sandbox will do. */
export async function planGit(facts: CommandFacts, purposeOf: ExitPurposeOf): Promise<GitPlan | undefined> {
  if (!facts.steps.some(gitCallOf)) return undefined;
  const requirements = new GitRequirements(facts);
  const byStep = new Map<SurveyedStep, Requirement>();
  for (const step of facts.steps) byStep.set(step, await requirements.of(step));
  const all = [...byStep.values()];
  const obstacle =
    all.find((requirement) => requirement.obstacle && requirement.obstacle.code !== 'signs')?.obstacle ??
    all.find((requirement) => requirement.obstacle)?.obstacle;

  const leaving = leavingAmong(facts.acting, (step) => Boolean(purposeOf(step) ?? byStep.get(step)?.obstacle));
  if (leaving.length > 0 && leaving.length < facts.acting.length && (await mayLeaveInPart(facts))) {
    const plan = cut(facts, withOutsideParts(byStep, leaving));
    const isApart = plan.parts.length > 1 && !plan.isMixed && !plan.leavesWhole;
    if (isApart) return { ...plan, obstacle, leaving };
  }
  if (obstacle) return { parts: [], obstacle };
  return all.some(({ opening }) => opening) ? cut(facts, byStep) : undefined;
}

/**
 * The steps that must leave the sandbox. After a fetch or an init, later git steps leave too: their repository could
 * not be examined beforehand.
 */
function leavingAmong(acting: SurveyedStep[], mustLeave: (step: SurveyedStep) => boolean): SurveyedStep[] {
  let isUnforeseen = false;
  return acting.filter((step) => {
    const call = gitCallOf(step);
    if (!mustLeave(step)) return isUnforeseen && call !== undefined && gitNeedOf(call) === 'repository';
    isUnforeseen ||= call !== undefined && call.subcommand !== 'push';
    return true;
  });
}

/** Only a filter that touches no file, as in `git push | tail`, goes outside with the step that it follows. */
function withOutsideParts(
  byStep: Map<SurveyedStep, Requirement>,
  leaving: SurveyedStep[],
): Map<SurveyedStep, Requirement> {
  return new Map(
    Array.from(byStep, ([step, requirement]) => {
      const isFilter = step.reading && step.accesses.length === 0 && leaving.some(({ at }) => at === step.at);
      return [step, leaving.includes(step) || isFilter ? OUTSIDE : requirement];
    }),
  );
}

const canShareSandbox = (a: Requirement, b: Requirement): boolean =>
  a.runsIn === b.runsIn &&
  a.gitFolder === b.gitFolder &&
  Boolean(a.opening?.opensConfig) === Boolean(b.opening?.opensConfig);

function cut(facts: CommandFacts, byStep: Map<SurveyedStep, Requirement>): GitPlan & { leavesWhole: boolean } {
  const { line, effect, policy } = facts;
  const requirementsOf = (steps: SurveyedStep[]): Requirement[] => steps.flatMap((step) => byStep.get(step) ?? []);
  const agrees = (steps: SurveyedStep[]): boolean => {
    const requirements = requirementsOf(steps);
    if (requirements.includes(OUTSIDE)) return requirements.every((requirement) => requirement === OUTSIDE);
    const [first, ...others] = requirements.filter(({ runsIn }) => runsIn);
    return !first || others.every((other) => canShareSandbox(first, other));
  };
  const whole: Group = { start: 0, end: effect.command.length, after: ';', steps: line.steps };
  const groups =
    agrees(line.steps) || !effect.canRunInParts || line.unknownPrograms ? [whole] : groupsOf(facts, agrees);

  let [isMixed, isBlind, leavesWhole] = [false, false, false];
  const parts = groups.map(({ start, end, after, steps }): GitPart => {
    const command = effect.command.slice(start, end);
    const openings = requirementsOf(steps).flatMap(({ opening }) => opening ?? []);
    const writing = openings.filter(({ writable }) => writable.length > 0);
    const { unknownPrograms, unknownEffects, redirects } = analyse(command, effect.cwd, policy.places.home);
    if (requirementsOf(steps).includes(OUTSIDE)) {
      leavesWhole ||= !agrees(steps) || redirects.length > 0;
      return { command, after, outsideIn: steps[0]?.cwds ?? [] };
    }
    const isPure =
      agrees(steps) &&
      !unknownPrograms &&
      !unknownEffects &&
      !requirementsOf(steps).some(({ runsIn }) => runsIn === 'usual');
    isMixed ||= !isPure && writing.length > 0;
    isBlind ||= !isPure && steps.some((step) => step.reading?.git?.showsStored && byStep.get(step)?.opening);
    if (isPure ? openings.length === 0 : writing.length === 0) return { command, after };
    const writable = [...new Map(writing.flatMap((one) => one.writable).map((one) => [one.gitFolder, one])).values()];
    if (!isPure) return { command, after, opening: { writable, shown: [] } };
    // The part sees only the hidden files that all its steps may see.
    const shown = openings.map((one) => one.shown).reduce((all, next) => all.filter((path) => next.includes(path)));
    // A redirect with no command is no step.
    const opensConfig = writing[0]?.opensConfig && !redirects.some(({ kind }) => kind === 'write');
    const programs = [...new Set(steps.flatMap(({ args }) => programOf(args) ?? []))];
    return { command, after, opening: { writable, shown, programs, opensConfig } };
  });
  return { parts, isMixed, isBlind, leavesWhole };
}

/** Cuts the line into as few groups as it takes for the steps of each to share a sandbox. */
function groupsOf({ effect, line }: CommandFacts, agrees: (steps: SurveyedStep[]) => boolean): Group[] {
  const pieces = piecesOf(effect.command);
  const runs: Group[] = [];
  for (const [at, piece] of pieces.entries()) {
    const until = pieces[at + 1]?.start ?? Number.POSITIVE_INFINITY;
    const steps = line.steps.filter((step) => step.at >= piece.start && step.at < until);
    const last = runs.at(-1);
    // After `a &&`, the group `b; c` would be skipped whole, and `b || c` would never come to c.
    const keepsMeaning = last?.after === ';' || last?.after === piece.after;
    if (last && !piece.isDetachable && !keepsMeaning)
      return [{ start: 0, end: effect.command.length, after: ';', steps: line.steps }];
    if (last && keepsMeaning && (!piece.isDetachable || agrees([...last.steps, ...steps]))) {
      last.end = piece.end;
      last.steps.push(...steps);
    } else runs.push({ ...piece, steps });
  }
  return runs;
}

/** Why a step can't work in the sandbox, as far as its words tell. It completes "it must leave the sandbox to …". */
export type ExitPurposeOf = (step: Pick<SurveyedStep, 'args' | 'cwds'>) => string | undefined;
