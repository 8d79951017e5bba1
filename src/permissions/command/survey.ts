import { hostPath, isWithin } from '../../util/index.ts';
import { gitCallOf } from '../git/classify.ts';
import { type RepositoryChange, showsDeniedFile } from '../git/exposure.ts';
import type { Access } from '../judge/path.ts';
import type { Policy } from '../policy.ts';
import { analyse, type Step } from '../shell/analyse.ts';
import { targetsOf } from '../shell/hazards.ts';
import { PathResolver } from '../shell/operands.ts';
import { onlyReads, readScopeOf } from '../shell/read-only.ts';
import type { ReadScope } from '../shell/reading.ts';
import { literal } from '../shell/words.ts';

export interface SurveyedStep extends Step {
  /** What the step reads. Absent unless it is known to only read. */
  reading?: ReadScope;
  /** The paths that it is known to touch. For a step that does not only read, there may be more. */
  accesses: Access[];
  /** The folders in which the step runs git to read, with links resolved. */
  gitFolders: string[];
  /** Its pipeline or compound command writes to a file by a redirect. */
  isRedirected?: boolean;
  /** It could show a denied file without naming it. The sandbox can hide `files`, but not git's `history`. */
  exposes?: 'files' | 'history';
}

/** A command line, with its operands looked up. */
export interface Survey {
  steps: SurveyedStep[];
  redirects: Access[];
  unknownPrograms?: string;
  unknownEffects?: string;
}

export async function survey(command: string, cwd: string, policy: Policy): Promise<Survey> {
  const firstFolder = await firstFolderOf(command, cwd, policy);
  const { steps, redirects, unknownPrograms, unknownEffects } = analyse(command, cwd, policy.places.home, firstFolder);
  const operands = new PathResolver(policy.workspace);
  const found: Survey = { steps: [], redirects: [], unknownPrograms, unknownEffects };
  const acting = steps.filter((step) => !step.isShadow && !onlyReads(step));
  const change = unknownPrograms
    ? 'any'
    : acting.length === 0
      ? 'none'
      : acting.every(keepsHistory)
        ? 'addsToIt'
        : 'any';
  for (const step of steps) {
    const isRedirected = redirects.some(({ kind, at }) => kind === 'write' && at === step.at);
    found.steps.push({ ...(await surveyStep(step, change, policy)), isRedirected });
  }
  for (const { kind, arg, cwds } of redirects) {
    found.redirects.push(...(await operands.places([arg], cwds, 'all')).map((place) => ({ kind, ...place })));
  }
  return { ...found, unknownEffects: unknownEffects ?? operands.doubt };
}

/** Where a `cd` that starts the line is sure to lead, so that what follows a `;` need not also be judged as if it had failed. */
async function firstFolderOf(command: string, cwd: string, { workspace }: Policy): Promise<string | undefined> {
  const [, target] = /^cd ([\w./-]+) *(?:&&|;|\n)/.exec(command) ?? [];
  if (!target || /(?<![&>])&(?![&>])/.test(command)) return undefined;
  const folder = hostPath.resolve(cwd, target);
  const info = await workspace.stat(folder).catch(() => undefined);
  return info?.kind === 'folder' && (info.mode & 0o111) === 0o111 ? folder : undefined;
}

function keepsHistory(step: Step): boolean {
  const { subcommand = 'add', rest = [] } = gitCallOf(step) ?? {};
  return subcommand === 'add' || (subcommand === 'commit' && !rest.some(({ value }) => value?.startsWith('--am')));
}

async function surveyStep(step: Step, change: RepositoryChange, policy: Policy): Promise<SurveyedStep> {
  const operands = new PathResolver(policy.workspace);
  const { args, cwds } = step;
  const reading = readScopeOf(args);
  const { depth, git } = reading;
  const isReadOnly = onlyReads(step);
  const showsContent = depth === 'content' || depth === 'tree';
  const read = isReadOnly || showsContent ? await operands.places(reading.paths, cwds, 'existing') : [];
  const repositories =
    git && (isReadOnly || showsContent) ? await operands.places([literal(git.folder)], cwds, 'existing') : [];
  const stored = await operands.places(git?.stored ?? [], cwds, 'all');
  const written = isReadOnly ? [] : await operands.places(targetsOf(args), cwds, 'all');
  const accesses = [
    ...read.map((place): Access => ({ kind: 'read', ...place, isShallow: depth !== 'tree' })),
    ...[...repositories, ...stored].map((place): Access => ({ kind: 'read', ...place, isShallow: true })),
    ...written.map((place): Access => ({ kind: 'write', ...place })),
  ];

  const realPaths = read.map(({ realPath }) => realPath);
  const gitFolders = repositories.map(({ realPath }) => realPath);
  const mayStray = reading.followsLinks && (await hasFolder(realPaths, policy));
  const call = git?.showsStored ? gitCallOf(step) : undefined;
  const showing = await Promise.all(
    gitFolders.map((folder) => call && showsDeniedFile(call, folder, isReadOnly ? change : 'any', policy)),
  );
  return {
    ...step,
    reading: isReadOnly && !operands.doubt && !mayStray ? reading : undefined,
    accesses,
    gitFolders,
    exposes: showing.includes(true) ? 'history' : await exposureOf(reading, realPaths, policy),
  };
}

async function hasFolder(paths: string[], { workspace }: Policy): Promise<boolean> {
  return (await Promise.all(paths.map((path) => workspace.stat(path)))).some((info) => info?.kind === 'folder');
}

async function exposureOf({ depth }: ReadScope, operands: string[], policy: Policy): Promise<'files' | undefined> {
  if (depth !== 'tree' || operands.length === 0) return undefined;
  const paths = await policy.deniedFiles();
  return paths.some((denied) => operands.some((operand) => isWithin(operand, denied))) ? 'files' : undefined;
}

export const gitFoldersOf = (steps: readonly SurveyedStep[]): string[] => [
  ...new Set(steps.flatMap(({ gitFolders }) => gitFolders)),
];

/** Every path that the line is known to read or write. */
export const accessesOf = ({ steps, redirects }: Survey): Access[] => [
  ...steps.flatMap(({ accesses }) => accesses),
  ...redirects,
];
