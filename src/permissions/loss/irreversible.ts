// A command runs unasked only if undo could take it back. Otherwise it asks first, or the sandbox keeps the files
// read-only.

import type { Host } from '../../core/host.ts';
import { isRebuilt } from '../../host/rebuilt.ts';
import { displayPath, hostPath, isWithin, listOf } from '../../util/index.ts';
import type { CommandFacts } from '../command/facts.ts';
import { writesOf } from '../command/footprint.ts';
import type { SurveyedStep } from '../command/survey.ts';
import { allowRemedies } from '../rules/commands.ts';
import { isExact } from '../rules/rule.ts';
import { checkKindOf, checksNothing } from '../shell/checks.ts';
import { wordsOf } from '../shell/flags.ts';
import { changesOnlyTargets, removalOf } from '../shell/hazards.ts';
import { PathResolver } from '../shell/operands.ts';
import { programOf } from '../shell/wrappers.ts';
import type { Verdict } from '../verdict.ts';
import type { UndoCoverage } from './file-watch.ts';
import { askAboutNoUndo, isInProject } from './overwrite.ts';
import { unrecoverableAmong } from './uncommitted.ts';

/** Each read-only path takes a mount, and bubblewrap slows down with their number. */
const MAX_READ_ONLY = 200;
/** Installers keep a checkout no deeper than `.venv/src/NAME` or `node_modules/@SCOPE/NAME`. */
const CHECKOUT_DEPTH = 2;

export interface UndoRisk {
  concern?: Verdict;
  /** A warning to add to the question, if the command is asked about for another reason. */
  caution?: Verdict;
  /** The paths that undo has no copy of, and that the command names. It may change them once it is allowed. */
  named: string[];
  /** The other paths that undo has no copy of. The sandbox keeps them read-only. */
  unrecoverable: string[];
}

interface Removal {
  path: string;
  /** Only some of what is in the folder goes. */
  isSelective: boolean;
  /** No rule spells the command out. */
  needsApproval: boolean;
}

export async function undoRiskOf(facts: CommandFacts, isConfined: boolean): Promise<UndoRisk> {
  const { policy, writes } = facts;
  const mayChange = writes?.some((path) => isInProject(path, policy)) ?? true;
  const cover = mayChange ? await policy.cover?.(writes) : undefined;
  if (!cover) return { named: [], unrecoverable: [] };
  const removals = await removalsIn(facts);
  if (cover.fault)
    return { concern: await withoutCheckpoint(facts, removals, cover.fault), named: [], unrecoverable: [] };

  const written = writesOf(facts).map(({ realPath }) => realPath);
  const takes = ({ path, isSelective }: Removal, gap: string): boolean =>
    isWithin(gap, path) || (isWithin(path, gap) && !(isSelective && (isConfined || gap.endsWith('/.git'))));
  const reasons = new Map(cover.gaps);
  for (const { path, isSelective } of removals)
    if (!isSelective && (await isRebuilt(path, policy.workspace)))
      for (const history of await historiesIn(path, policy.workspace)) reasons.set(history, "a repository's history");
  const gaps = [...reasons.keys()];
  const nameOf = (gap: string): string =>
    `${displayPath(written.find((path) => isWithin(gap, path)) ?? gap, policy.places.cwd)} (${reasons.get(gap)})`;
  const moved = await movedBy(facts);
  const named = gaps.filter(
    (gap) =>
      written.some((path) => isWithin(gap, path)) ||
      moved.some((path) => isWithin(path, gap)) ||
      removals.some((removal) => takes(removal, gap)),
  );
  const others = writes ? [] : gaps.filter((gap) => !named.includes(gap));
  const unrecoverable = others.slice(0, MAX_READ_ONLY);
  const isExposed =
    !isConfined && facts.acting.some(({ args }) => programOf(args) !== 'git' && !changesOnlyTargets(args));
  const exposed = isExposed
    ? others.filter((gap) => !policy.folders.includes(hostPath.dirname(gap)) || !gap.endsWith('/.git'))
    : [];
  const caution = exposed.length > 0 ? askAboutNoUndo(listOf(exposed.map(nameOf), 2)) : undefined;
  if (named.length > 0 && !facts.steps.every((step) => isSpeltOut(step, facts)))
    return { concern: askAboutNoUndo(listOf(named.map(nameOf), 4)), caution, named, unrecoverable };
  // A file whose name is not UTF-8 can't be mounted read-only.
  const unnamable = others.find((gap) => gap.includes('\ufffd'));
  if (unnamable) return { concern: askAboutScripts(facts, nameOf(unnamable)), caution, named, unrecoverable };
  const tooMany = `${others.length} of the project's files are too large to keep`;
  const concern = others.length > MAX_READ_ONLY ? askAboutScripts(facts, tooMany) : undefined;
  return { concern, caution, named, unrecoverable };
}

/** The `.git` folders near the top of one that no snapshot looks into. An install does not make their commits again. */
async function historiesIn(folder: string, host: Host, depth = 0): Promise<string[]> {
  const inner = (await host.list(folder).catch(() => [])).filter(({ kind }) => kind === 'folder');
  if (inner.some(({ name }) => name === '.git')) return [`${folder}/.git`];
  const deeper =
    depth < CHECKOUT_DEPTH ? inner.map(({ name }) => historiesIn(`${folder}/${name}`, host, depth + 1)) : [];
  return (await Promise.all(deeper)).flat();
}

function isSpeltOut(step: SurveyedStep, { ruleFor }: CommandFacts): boolean {
  const rule = ruleFor(step);
  return rule !== undefined && isExact(rule);
}

/**
 * The paths that `mv` moves. They must stay writable, since a folder can't be renamed while something in it is
 * read-only.
 */
async function movedBy({ line, policy }: CommandFacts): Promise<string[]> {
  const moves = line.steps.filter(({ args }) => programOf(args) === 'mv');
  const sources = moves.map(({ args, cwds }) =>
    new PathResolver(policy.workspace).places(wordsOf(args).slice(1, -1), cwds, 'existing'),
  );
  return (await Promise.all(sources)).flat().map(({ realPath }) => realPath);
}

async function removalsIn(facts: CommandFacts): Promise<Removal[]> {
  const { line, policy } = facts;
  const removals: Removal[] = [];
  for (const step of line.steps) {
    const removal = removalOf(step.args);
    if (!removal) continue;
    const operands = new PathResolver(policy.workspace);
    const places = await operands.places(removal.paths, step.cwds, 'existing');
    const needsApproval = !isSpeltOut(step, facts);
    removals.push(...places.map(({ realPath: path }) => ({ path, isSelective: removal.isSelective, needsApproval })));
    if (operands.doubt || removal.paths.some(({ value }) => value === undefined))
      removals.push({ path: policy.places.cwd, isSelective: true, needsApproval });
  }
  return removals.filter(({ path }) => isInProject(path, policy));
}

async function withoutCheckpoint(
  facts: CommandFacts,
  removals: readonly Removal[],
  { code, why }: NonNullable<UndoCoverage['fault']>,
): Promise<Verdict | undefined> {
  const { policy } = facts;
  const removed = removals.flatMap(({ path, needsApproval }) => (needsApproval ? path : []));
  // A user who has switched undo off still accepts edits. Where undo has failed, writing over a file is as bad as
  // removing it.
  const written = code === 'off' ? [] : writesOf(facts).filter(({ realPath }) => isInProject(realPath, policy));
  const statuses = await policy.workspace.inspect(written.map(({ realPath }) => realPath));
  const overwritten = written.flatMap(({ realPath }, at) => (statuses[at]?.kind === 'file' ? realPath : []));
  const lost = await unrecoverableAmong([...new Set([...removed, ...overwritten])], policy);
  if (lost.length > 0) return askAboutNoUndo(`${listOf(lost, 4)} (${why})`);
  return code === 'off' ? undefined : askAboutScripts(facts, why);
}

/** Any program may destroy files. Only the usual checks, and those that a rule allows, get the benefit of the doubt. */
function askAboutScripts({ tool, acting, ruleFor }: CommandFacts, why: string): Verdict | undefined {
  const unknown = acting.filter((step) => {
    const words = step.args.map(({ value, text }) => value ?? text);
    const isCheck = checkKindOf(words) !== undefined && !checksNothing(words);
    return !isCheck && !changesOnlyTargets(step.args) && !ruleFor(step);
  });
  if (unknown.length === 0) return undefined;
  return { answer: 'ask', reason: `/undo could not take it back (${why})`, remedies: allowRemedies(tool, unknown) };
}
