// What runs unasked must be possible to undo. What is not asks first, or is kept out of the command's reach.
import type { Cover } from '../core/changes.ts';
import { displayPath, isWithin } from '../core/paths.ts';
import { listOf } from '../core/text.ts';
import type { Case } from './command-case.ts';
import { allowRemedies } from './command-rules.ts';
import { writesOf } from './footprint.ts';
import { onlyCopies } from './losses.ts';
import { isInProject, noWayBack } from './overwrite.ts';
import { isExact } from './rules.ts';
import { checksNothing, kindOf } from './shell/checks.ts';
import { changesOnlyTargets, removalOf } from './shell/hazards.ts';
import { Operands } from './shell/operands.ts';
import type { SurveyedStep } from './survey.ts';
import type { Verdict } from './verdict.ts';

/** Each takes a mount, and bubblewrap slows down with their number. */
const MAX_READ_ONLY = 200;

export interface Exposure {
  concern?: Verdict;
  /** The gaps in undo's cover that the command names, and may change once it is allowed. */
  named: string[];
  /** The other gaps, which the sandbox keeps read-only. */
  unrecoverable: string[];
}

interface Removal {
  path: string;
  /** Only some of what is in the folder goes. */
  isSelective: boolean;
  /** No rule spells the command out. */
  needsApproval: boolean;
}

export async function exposureToLoss(it: Case, isConfined: boolean): Promise<Exposure> {
  const { policy, writes } = it;
  const mayChange = writes?.some((path) => isInProject(path, policy)) ?? true;
  const cover = mayChange ? await policy.cover?.(writes) : undefined;
  if (!cover) return { named: [], unrecoverable: [] };
  const removals = await removalsIn(it);
  if (cover.fault) return { concern: await withoutCheckpoint(it, removals, cover.fault), named: [], unrecoverable: [] };

  const written = writesOf(it).map(({ realPath }) => realPath);
  const takes = ({ path, isSelective }: Removal, gap: string): boolean =>
    isWithin(gap, path) || (isWithin(path, gap) && !(isSelective && (isConfined || gap.endsWith('/.git'))));
  const gaps = [...cover.gaps.keys()];
  const named = gaps.filter(
    (gap) => written.some((path) => isWithin(gap, path)) || removals.some((removal) => takes(removal, gap)),
  );
  const others = writes ? [] : gaps.filter((gap) => !named.includes(gap));
  const unrecoverable = others.slice(0, MAX_READ_ONLY);
  if (named.length > 0 && !it.steps.every((step) => isSpeltOut(step, it))) {
    const nameOf = (gap: string): string =>
      displayPath(written.find((path) => isWithin(gap, path)) ?? gap, policy.places.cwd);
    const names = named.map((gap) => `${nameOf(gap)} (${cover.gaps.get(gap)})`);
    return { concern: noWayBack(listOf(names, 4)), named, unrecoverable };
  }
  const tooMany = `${others.length} of the project's files are too large to keep`;
  return { concern: others.length > MAX_READ_ONLY ? askAboutScripts(it, tooMany) : undefined, named, unrecoverable };
}

function isSpeltOut(step: SurveyedStep, { ruleFor }: Case): boolean {
  const rule = ruleFor(step);
  return rule !== undefined && isExact(rule);
}

async function removalsIn(it: Case): Promise<Removal[]> {
  const { line, policy } = it;
  const removals: Removal[] = [];
  for (const step of line.steps) {
    const removal = removalOf(step.args);
    if (!removal) continue;
    const operands = new Operands(policy.workspace);
    const places = await operands.places(removal.paths, step.cwds, 'existing');
    const needsApproval = !isSpeltOut(step, it);
    removals.push(...places.map(({ realPath: path }) => ({ path, isSelective: removal.isSelective, needsApproval })));
    if (operands.doubt || removal.paths.some(({ value }) => value === undefined))
      removals.push({ path: policy.places.cwd, isSelective: true, needsApproval });
  }
  return removals.filter(({ path }) => isInProject(path, policy));
}

async function withoutCheckpoint(
  it: Case,
  removals: readonly Removal[],
  { code, why }: NonNullable<Cover['fault']>,
): Promise<Verdict | undefined> {
  const { policy } = it;
  const removed = removals.flatMap(({ path, needsApproval }) => (needsApproval ? path : []));
  // Whoever switches undo off still accepts edits. Where it has been lost, writing over a file is as bad as removing it.
  const written = code === 'off' ? [] : writesOf(it).filter(({ realPath }) => isInProject(realPath, policy));
  const statuses = await policy.workspace.inspect(written.map(({ realPath }) => realPath));
  const overwritten = written.flatMap(({ realPath }, at) => (statuses[at]?.kind === 'file' ? realPath : []));
  const lost = await onlyCopies([...new Set([...removed, ...overwritten])], policy);
  if (lost.length > 0) return noWayBack(`${listOf(lost, 4)} (${why})`);
  return code === 'off' ? undefined : askAboutScripts(it, why);
}

/** Any program may destroy files. Only the usual checks, and those that a rule allows, get the benefit of the doubt. */
function askAboutScripts({ tool, acting, ruleFor }: Case, why: string): Verdict | undefined {
  const unknown = acting.filter((step) => {
    const words = step.args.map(({ value, text }) => value ?? text);
    const isCheck = kindOf(words) !== undefined && !checksNothing(words);
    return !isCheck && !changesOnlyTargets(step.args) && !ruleFor(step);
  });
  if (unknown.length === 0) return undefined;
  return { answer: 'ask', reason: `/undo could not take it back (${why})`, remedies: allowRemedies(tool, unknown) };
}
