// How a line with git in it runs in the sandbox. Git may write in .git and must see every tracked file as it is, while
// other programs may do neither. So a line that has both is cut into parts, each with a sandbox of its own. A step that
// can't work in any, such as a push, becomes a part that runs outside.
import type { LinePart } from '../../core/action.ts';
import type { Case } from '../command-case.ts';
import type { PurposeOf } from '../needs.ts';
import { mayLeaveInPart } from '../sandboxing.ts';
import { analyse } from '../shell/analyse.ts';
import { type Piece, piecesOf } from '../shell/pieces.ts';
import { programOf } from '../shell/wrappers.ts';
import type { SurveyedStep } from '../survey.ts';
import { type Demand, Demands, type Obstacle } from './demands.ts';
import { gitCallOf, gitNeedOf } from './needs.ts';
import type { GitOpening } from './opening.ts';

export interface GitPart extends Omit<LinePart, 'restrictions'> {
  opening?: GitOpening;
}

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

const OUTSIDE: Demand = { kind: 'outside' };

/** Absent where the usual sandbox will do. */
export async function planGit(it: Case, purposeOf: PurposeOf): Promise<GitPlan | undefined> {
  if (!it.steps.some(gitCallOf)) return undefined;
  const demands = new Demands(it);
  const byStep = new Map<SurveyedStep, Demand>();
  for (const step of it.steps) byStep.set(step, await demands.of(step));
  const all = [...byStep.values()];
  const obstacle =
    all.find((demand) => demand.obstacle && demand.obstacle.code !== 'signs')?.obstacle ??
    all.find((demand) => demand.obstacle)?.obstacle;

  const leaving = leavingAmong(it.acting, (step) => Boolean(purposeOf(step) ?? byStep.get(step)?.obstacle));
  if (leaving.length > 0 && leaving.length < it.acting.length && (await mayLeaveInPart(it))) {
    const plan = cut(it, withOutsideParts(byStep, leaving));
    const isApart = plan.parts.length > 1 && !plan.isMixed && !plan.leavesWhole;
    if (isApart) return { ...plan, obstacle, leaving };
  }
  if (obstacle) return { parts: [], obstacle };
  return all.some(({ opening }) => opening) ? cut(it, byStep) : undefined;
}

/** After a fetch or an init, git would work on a repository that could not be looked at beforehand. So that goes too. */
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
function withOutsideParts(byStep: Map<SurveyedStep, Demand>, leaving: SurveyedStep[]): Map<SurveyedStep, Demand> {
  return new Map(
    Array.from(byStep, ([step, demand]) => {
      const isFilter = step.reading && step.accesses.length === 0 && leaving.some(({ at }) => at === step.at);
      return [step, leaving.includes(step) || isFilter ? OUTSIDE : demand];
    }),
  );
}

function cut(it: Case, byStep: Map<SurveyedStep, Demand>): GitPlan & { leavesWhole: boolean } {
  const { line, effect, policy } = it;
  const demandsOf = (steps: SurveyedStep[]): Demand[] => steps.flatMap((step) => byStep.get(step) ?? []);
  const agrees = (steps: SurveyedStep[]): boolean => {
    const demands = demandsOf(steps);
    if (demands.includes(OUTSIDE)) return demands.every((demand) => demand === OUTSIDE);
    return new Set(demands.flatMap(({ kind }) => kind ?? [])).size < 2;
  };
  const whole: Group = { start: 0, end: effect.command.length, after: ';', steps: line.steps };
  const groups = agrees(line.steps) || !effect.canRunInParts || line.opaque ? [whole] : groupsOf(it, agrees);

  let [isMixed, isBlind, leavesWhole] = [false, false, false];
  const parts = groups.map(({ start, end, after, steps }): GitPart => {
    const command = effect.command.slice(start, end);
    const openings = demandsOf(steps).flatMap(({ opening }) => opening ?? []);
    const writing = openings.filter(({ writable }) => writable.length > 0);
    const { opaque, murky, redirects } = analyse(command, effect.cwd, policy.places.home);
    if (demandsOf(steps).includes(OUTSIDE)) {
      leavesWhole ||= !agrees(steps) || redirects.length > 0;
      return { command, after, outsideIn: steps[0]?.cwds ?? [] };
    }
    const isPure = agrees(steps) && !opaque && !murky && !demandsOf(steps).some(({ kind }) => kind === 'other');
    isMixed ||= !isPure && writing.length > 0;
    isBlind ||= !isPure && steps.some((step) => step.reading?.git?.showsStored && byStep.get(step)?.opening);
    if (isPure ? openings.length === 0 : writing.length === 0) return { command, after };
    const writable = [...new Map(writing.flatMap((one) => one.writable).map((one) => [one.gitFolder, one])).values()];
    if (!isPure) return { command, after, opening: { writable, shown: [] } };
    // The least that any of them may see.
    const shown = openings.map((one) => one.shown).reduce((all, next) => all.filter((path) => next.includes(path)));
    // A redirect with no command is no step.
    const opensConfig = writing[0]?.opensConfig && !redirects.some(({ kind }) => kind === 'write');
    const programs = [...new Set(steps.flatMap(({ args }) => programOf(args) ?? []))];
    return { command, after, opening: { writable, shown, programs, opensConfig } };
  });
  return { parts, isMixed, isBlind, leavesWhole };
}

/** As few as it takes for the steps of each to agree, where the line can be cut. */
function groupsOf({ effect, line }: Case, agrees: (steps: SurveyedStep[]) => boolean): Group[] {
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
