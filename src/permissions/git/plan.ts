// How a line with git in it runs in the sandbox. Git may write in .git and must see every tracked file as it is, while
// other programs may do neither. So a line that has both is cut into parts, each with a sandbox of its own.
import type { LinePart } from '../../core/gate.ts';
import type { Case } from '../command-case.ts';
import { analyse } from '../shell/analyse.ts';
import { type Piece, piecesOf } from '../shell/pieces.ts';
import { programOf } from '../shell/wrappers.ts';
import type { SurveyedStep } from '../survey.ts';
import { type Demand, Demands, type Obstacle } from './demands.ts';
import { gitCallOf } from './needs.ts';
import type { GitOpening } from './opening.ts';

export interface GitPart extends Omit<LinePart, 'restrictions'> {
  opening?: GitOpening;
}

export interface GitPlan {
  /** One, unless the line is cut. */
  parts: GitPart[];
  /** It could not be cut, so another program would run while .git can be written. */
  isMixed?: boolean;
  obstacle?: Obstacle;
}

interface Group extends Pick<Piece, 'start' | 'end' | 'after'> {
  steps: SurveyedStep[];
}

/** Absent where the usual sandbox will do. */
export async function planGit(it: Case): Promise<GitPlan | undefined> {
  const { line, effect, policy } = it;
  if (!it.steps.some(gitCallOf)) return undefined;
  const demands = new Demands(it);
  const byStep = new Map<SurveyedStep, Demand>();
  for (const step of it.steps) byStep.set(step, await demands.of(step));
  const all = [...byStep.values()];
  const obstacle =
    all.find((demand) => demand.obstacle && demand.obstacle.code !== 'signs')?.obstacle ??
    all.find((demand) => demand.obstacle)?.obstacle;
  if (obstacle) return { parts: [], obstacle };
  if (!all.some(({ opening }) => opening)) return undefined;

  const demandsOf = (steps: SurveyedStep[]): Demand[] => steps.flatMap((step) => byStep.get(step) ?? []);
  const agrees = (steps: SurveyedStep[]): boolean =>
    new Set(demandsOf(steps).flatMap(({ kind }) => kind ?? [])).size < 2;
  const whole: Group = { start: 0, end: effect.command.length, after: ';', steps: line.steps };
  const groups = agrees(line.steps) || !effect.canRunInParts || line.opaque ? [whole] : groupsOf(it, agrees);

  let isMixed = false;
  const parts = groups.map(({ start, end, after, steps }): GitPart => {
    const command = effect.command.slice(start, end);
    const openings = demandsOf(steps).flatMap(({ opening }) => opening ?? []);
    const writing = openings.filter(({ writable }) => writable.length > 0);
    const { opaque, murky, redirects } = analyse(command, effect.cwd, policy.places.home);
    const isPure = agrees(steps) && !opaque && !murky && !demandsOf(steps).some(({ kind }) => kind === 'other');
    isMixed ||= !isPure && writing.length > 0;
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
  return { parts, isMixed };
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
