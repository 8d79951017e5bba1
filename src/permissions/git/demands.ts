// What each step of a line asks of the sandbox where git is concerned.
import type { Confinement } from '../../core/confinement.ts';
import { displayPath, hostPath, isWithin, listOf } from '../../util/index.ts';
import type { Case } from '../command-case.ts';
import { confinementFor } from '../confinement.ts';
import { pathLimitsOf } from '../path-limits.ts';
import { hasFlag } from '../shell/flags.ts';
import { Operands } from '../shell/operands.ts';
import type { GitCall } from '../shell/read-only-git.ts';
import { literal } from '../shell/words.ts';
import type { SurveyedStep } from '../survey.ts';
import { gitCallOf, gitNeedOf, runsAnotherProgram, signingOf } from './needs.ts';
import { couldRunCode } from './nested.ts';
import { changesConfig, namesIn, pathspecsFor, rewrittenBy, takenInBy } from './obstacles.ts';
import type { GitOpening } from './opening.ts';
import { projectRepositoryAt, type Repository } from './repository.ts';

/** Each hidden file that git is shown takes a mount of its own. */
const MAX_SHOWN = 200;
/** A subagent's checkout is on no branch, so these move none. */
const OF_ONE_CHECKOUT = /^(?:add|apply|clean|commit|mv|restore|rm|update-index)$/;
const HOOKS_OF_BRANCH = ['reference-transaction'];
const HOOKS_OF_CHECKOUT = [...HOOKS_OF_BRANCH, 'post-checkout', 'post-index-change'];

/** Why git must leave the sandbox. With `signs`, it is the user's own config that has it do so. */
export interface Obstacle {
  code: 'signs' | 'outOfReach';
  /** Completes "it must leave the sandbox to …". */
  purpose: string;
}

export interface Demand {
  /** Steps of different kinds can't share a sandbox. One with none can run in any, and `other` is any other program. */
  kind?: string;
  opening?: GitOpening;
  obstacle?: Obstacle;
}

const OTHER: Demand = { kind: 'other' };
const leaving = (purpose: string): Demand => ({ obstacle: { code: 'outOfReach', purpose } });

export class Demands {
  readonly #case: Case;
  readonly #repositories = new Map<string, Promise<Repository | undefined>>();
  #confinement: Promise<Confinement> | undefined;

  constructor(it: Case) {
    this.#case = it;
  }

  async of(step: SurveyedStep): Promise<Demand> {
    const call = gitCallOf(step);
    if (step.exposes && step.reading) return OTHER;
    // By the time that it runs, a redirect may lead into .git through a link.
    if (!call) return step.reading && !step.isRedirected ? {} : OTHER;
    return step.reading ? this.#toRead(step) : gitNeedOf(call) === 'repository' ? this.#toWrite(step, call) : OTHER;
  }

  async #toRead({ gitFolders }: SurveyedStep): Promise<Demand> {
    const { policy, writes, acting } = this.#case;
    const { paths } = await policy.deniedFiles();
    if (paths.length === 0 && !acting.some(gitCallOf)) return {};
    const [repository, ...others] = await this.#repositoriesAt(gitFolders);
    if (!repository || others.length > 0) return OTHER;
    const tracked = await this.#tracked(paths, repository);
    // Where nothing but git runs, and that with no hooks, a whole folder may be in sight.
    const folders = paths.filter((path) => tracked.some((file) => isWithin(path, file)));
    const shown = tracked.length <= MAX_SHOWN ? tracked : writes ? folders : [];
    return { kind: repository.gitFolder, opening: shown.length > 0 ? { writable: [], shown } : undefined };
  }

  async #toWrite(step: SurveyedStep, call: GitCall): Promise<Demand> {
    const { policy } = this.#case;
    const places = await new Operands(policy.workspace).places([literal(call.folder)], step.cwds, 'all');
    const folders = places.map(({ realPath }) => realPath);
    const repositories = await this.#repositoriesAt(folders);
    const [repository] = repositories;
    const isInSandbox = (folder: string): boolean =>
      [policy.scratch, '/tmp', ...policy.folders].some((top) => isWithin(top, folder));
    if (!repository && !call.isElsewhere && folders.every(isInSandbox)) return OTHER;
    // A subagent's checkout shares its branches and its stash with the user's, where no undo is watching.
    const isShared = policy.isCheckout && !OF_ONE_CHECKOUT.test(call.subcommand);
    if (!repository || call.isElsewhere || isShared) return leaving('change the repository');

    const signing = signingOf(step, call, repository.config);
    if (signing) return { obstacle: { code: signing === 'config' ? 'signs' : 'outOfReach', purpose: 'sign' } };
    const obstacle = await this.#obstacleTo(step, call, folders.at(-1) ?? repository.top, repository);
    if (obstacle) return obstacle;

    const isAlone = repositories.length === 1 && !runsAnotherProgram(step, call);
    const opensConfig = isAlone && (await changesConfig(call, repository));
    if (
      opensConfig &&
      (step.isRedirected ||
        hasFlag(call.rest, '--edit-description') ||
        (await this.#hasHooksOrFilters(call, repository)))
    )
      return leaving('change .git/config');
    const { paths } = await policy.deniedFiles();
    const changed = await this.#changed(paths, repository);
    const shown = (await this.#tracked(paths, repository)).filter((path) => !changed.includes(path));
    if (shown.length > MAX_SHOWN) return leaving('see the tracked files that rules hide');
    const kind = !isAlone ? 'other' : `${repository.gitFolder}${opensConfig ? '/config' : ''}`;
    return { kind, opening: { writable: repositories, shown, opensConfig } };
  }

  async #obstacleTo(
    step: SurveyedStep,
    call: GitCall,
    folder: string,
    repository: Repository,
  ): Promise<Demand | undefined> {
    const { policy } = this.#case;
    this.#confinement ??= confinementFor({ confine: 'project' }, undefined, policy);
    const { protected: locked, hidden, writable } = await this.#confinement;
    const named = (paths: string[]): string =>
      listOf(
        paths.map((path) => displayPath(hostPath.resolve(repository.top, path), policy.places.cwd)),
        3,
      );

    const isAllWritable = writable.some((top) => isWithin(top, repository.top));
    const beyond = isAllWritable
      ? []
      : [':/', ...pathspecsFor(writable, repository).map((spec) => spec.replace('(', '(exclude,'))];
    const rewritten = await rewrittenBy(
      step.args,
      call,
      [pathspecsFor([...locked, ...hidden], repository), beyond],
      repository,
    );
    if (rewritten.length > 0) return leaving(`change ${named(rewritten)}`);

    // Git would take a file that it can't see for deleted. One that it can see would be readable from the index.
    if (!['add', 'commit', 'stash'].includes(call.subcommand)) return undefined;
    const { denyRead } = await pathLimitsOf(policy, false);
    const { paths } = await policy.deniedFiles();
    const unseen = [
      ...(await this.#changed(paths, repository, call.subcommand === 'add')),
      ...(await this.#tracked(denyRead, repository)),
    ];
    const taken = takenInBy(call, folder, unseen);
    if (taken.length > 0) return leaving(`add ${named(taken)}, which it may not read`);
    const armed = call.subcommand === 'add' ? await this.#armedAmong(call, folder, repository) : [];
    return armed.length > 0
      ? leaving(`add the repository ${named(armed)}, whose hooks or settings git would then run`)
      : undefined;
  }

  /** The repositories that it would add to the index, and that are more than `git init` makes. */
  async #armedAmong(call: GitCall, folder: string, { git, top }: Repository): Promise<string[]> {
    const untracked = namesIn(await git(['ls-files', '-z', '--others', '--exclude-standard']));
    // Git lists a repository as a folder, and does not look inside.
    const nested = untracked.flatMap((name) => (name.endsWith('/') ? hostPath.resolve(top, name) : []));
    const taken = takenInBy(call, folder, nested);
    const isArmed = await Promise.all(taken.map((path) => couldRunCode(`${path}/.git`, this.#case.policy.workspace)));
    return taken.filter((_path, at) => isArmed[at]);
  }

  /** With the config writable, nothing but git itself may run. */
  async #hasHooksOrFilters({ subcommand }: GitCall, { hooks, config, common }: Repository): Promise<boolean> {
    const isBranch = subcommand === 'branch';
    const paths = isBranch
      ? HOOKS_OF_BRANCH.map((name) => `${hooks}/${name}`)
      : [...HOOKS_OF_CHECKOUT.map((name) => `${hooks}/${name}`), `${common}/lfs`];
    const hasFilter = !isBranch && [...config.keys()].some((key) => /^filter\.(?!lfs\.)|^merge\..+\.driver$/.test(key));
    return hasFilter || (await this.#case.policy.workspace.inspect(paths)).some(Boolean);
  }

  async #repositoriesAt(folders: readonly string[]): Promise<Repository[]> {
    const { policy } = this.#case;
    for (const folder of folders)
      if (!this.#repositories.has(folder)) this.#repositories.set(folder, projectRepositoryAt(folder, policy));
    const found = await Promise.all(folders.map((folder) => this.#repositories.get(folder)));
    return [...new Map(found.flatMap((one) => (one ? [[one.gitFolder, one]] : []))).values()];
  }

  #tracked(paths: readonly string[], repository: Repository): Promise<string[]> {
    return filesFrom(['ls-files', '-z'], paths, repository);
  }

  async #changed(paths: readonly string[], repository: Repository, withUntracked = false): Promise<string[]> {
    return filesFrom(
      ['ls-files', '-z', '--modified', ...(withUntracked ? ['--others', '--exclude-standard'] : [])],
      paths,
      repository,
    );
  }
}

async function filesFrom(args: string[], paths: readonly string[], repository: Repository): Promise<string[]> {
  const pathspecs = pathspecsFor(paths, repository);
  const listing = pathspecs.length > 0 ? await repository.git([...args, '--', ...pathspecs]) : '';
  if (listing === undefined) throw new Error('git could not list the files that rules hide');
  return namesIn(listing).map((name) => hostPath.resolve(repository.top, name));
}
