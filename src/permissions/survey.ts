import { posix } from 'node:path';
import { isWithin } from '../core/paths.ts';
import type { Access } from './judge-path.ts';
import { analyse, type Step } from './shell/analyse.ts';
import { targetsOf } from './shell/hazards.ts';
import { Operands } from './shell/operands.ts';
import { pathsIn, type Reading, readingOf, showsContent } from './shell/read-only.ts';
import type { Policy } from './verdict.ts';

export interface SurveyedStep extends Step {
  /** Absent unless it is known to only read. */
  reading?: Reading;
  /** The paths that it is known to touch. For a step that does not only read, there may be more. */
  accesses: Access[];
  /** It would show a file that rules deny, though it does not name it: unless that is hidden, or even then. */
  exposes?: 'files' | 'history';
}

/** A command line, with its operands looked up. */
export interface Survey {
  steps: SurveyedStep[];
  redirects: Access[];
  opaque?: string;
  murky?: string;
}

export async function survey(command: string, cwd: string, policy: Policy): Promise<Survey> {
  const { steps, redirects, opaque, murky } = analyse(command, cwd, policy.places.home);
  const operands = new Operands(policy.workspace);
  const found: Survey = { steps: [], redirects: [], opaque, murky };
  for (const step of steps) found.steps.push(await surveyStep(step, new Operands(policy.workspace), policy));
  for (const { kind, arg, cwds } of redirects) {
    found.redirects.push(...(await operands.places([arg], cwds, 'all')).map((place) => ({ kind, ...place })));
  }
  return { ...found, murky: murky ?? operands.doubt };
}

async function surveyStep(step: Step, operands: Operands, policy: Policy): Promise<SurveyedStep> {
  const { args, cwds } = step;
  const reading = readingOf(step);
  const read = await operands.places(
    reading?.paths ?? (showsContent(args) ? pathsIn(args.slice(1)) : []),
    cwds,
    'existing',
  );
  const written = reading ? [] : await operands.places(targetsOf(args), cwds, 'all');
  const accesses = [
    ...read.map((place): Access => ({ kind: 'read', ...place, isShallow: reading?.depth !== 'tree' })),
    ...written.map((place): Access => ({ kind: 'write', ...place })),
  ];
  if (!reading || operands.doubt) return { ...step, accesses };
  if (reading.depth !== 'tree' && !reading.git?.showsStored) return { ...step, reading, accesses };

  const { paths, mayBeTracked } = await policy.deniedFiles();
  const isUnderOperand = (denied: string): boolean => read.some(({ realPath }) => isWithin(realPath, denied));
  const exposes =
    reading.git && mayBeTracked
      ? 'history'
      : reading.depth === 'tree' && paths.some(isUnderOperand)
        ? 'files'
        : undefined;
  return { ...step, reading, accesses, exposes };
}

export function gitFoldersOf(steps: readonly SurveyedStep[]): string[] {
  return [
    ...new Set(
      steps.flatMap(({ reading, cwds }) =>
        reading?.git ? cwds.map((cwd) => posix.resolve(cwd, reading.git?.folder ?? '')) : [],
      ),
    ),
  ];
}
