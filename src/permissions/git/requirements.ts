// Works out which sandbox each step of a line with git in it needs.
import type { Confinement } from '../../core/confinement.ts';
import { displayPath, hostPath, isWithin, listOf } from '../../util/index.ts';
import type { CommandFacts } from '../command/facts.ts';
import type { SurveyedStep } from '../command/survey.ts';
import { confinementFor } from '../sandbox/confinement.ts';
import { pathLimitsOf } from '../sandbox/path-limits.ts';
import { hasFlag } from '../shell/flags.ts';
import { PathResolver } from '../shell/operands.ts';
import type { GitCall } from '../shell/read-only-git.ts';
import { literal } from '../shell/words.ts';
import { gitCallOf, gitNeedOf, runsAnotherProgram, signingOf } from './classify.ts';
import { couldRunCode } from './nested.ts';
import { changesConfig, namesIn, pathspecsFor, rewrittenBy, takenInBy } from './obstacles.ts';
import type { GitOpening } from './opening.ts';
import { projectRepositoryAt, type Repository } from './repository.ts';

/** Each hidden file that git is shown takes a mount of its own. */
const MAX_SHOWN = 200;
/** The subcommands that a subagent may run in its own checkout. That is on no branch, so they move none. */
const OF_ONE_CHECKOUT = /^(?:add|apply|clean|commit|mv|restore|rm|update-index)$/;
const HOOKS_OF_BRANCH = ['reference-transaction'];
const HOOKS_OF_CHECKOUT = [...HOOKS_OF_BRANCH, 'post-checkout', 'post-index-change'];

/** Why git must leave the sandbox. With `signs`, it is the user's own config that has it do so. */
export interface Obstacle {
  code: 'signs' | 'outOfReach';
  /** Completes "it must leave the sandbox to …". */
  purpose: string;
}

export interface Requirement {
  /**
   * With `repository`, the step needs a sandbox that suits the repository at `gitFolder`, and no other program may share it.
   * Absent when any sandbox will do.
   */
  runsIn?: 'usual' | 'repository' | 'outside';
  gitFolder?: string;
  opening?: GitOpening;
  obstacle?: Obstacle;
}

const USUAL: Requirement = { runsIn: 'usual' };
const leaving = (purpose: string): Requirement => ({ obstacle: { code: 'outOfReach', purpose } });

export class GitRequirements {
  readonly #facts: CommandFacts;
  readonly #repositories = new Map<string, Promise<Repository | undefined>>();
  #confinement: Promise<Confinement> | undefined;

  constructor(facts: CommandFacts) {
    this.#facts = facts;
  }

  async of(step: SurveyedStep): Promise<Requirement> {
    const call = gitCallOf(step);
    if (step.exposes && step.reading) return USUAL;
    // By the time that it runs, a redirect may lead into .git through a link.
    if (!call) return step.reading && !step.isRedirected ? {} : USUAL;
    return step.reading ? this.#toRead(step) : gitNeedOf(call) === 'repository' ? this.#toWrite(step, call) : USUAL;
  }

  async #toRead({ gitFolders }: SurveyedStep): Promise<Requirement> {
    const { policy, writes, acting } = this.#facts;
    const paths = await policy.deniedFiles();
    if (paths.length === 0 && !acting.some(gitCallOf)) return {};
    const [repository, ...others] = await this.#repositoriesAt(gitFolders);
    if (!repository || others.length > 0) return USUAL;
    const tracked = await trackedAmong(paths, repository);
    // Where nothing but git runs, and that with no hooks, a whole folder may be in sight.
    const folders = paths.filter((path) => tracked.some((file) => isWithin(path, file)));
    const shown = tracked.length <= MAX_SHOWN ? tracked : writes ? folders : [];
    return {
      runsIn: 'repository',
      gitFolder: repository.gitFolder,
      opening: shown.length > 0 ? { writable: [], shown } : undefined,
    };
  }

  async #toWrite(step: SurveyedStep, call: GitCall): Promise<Requirement> {
    const { policy } = this.#facts;
    const places = await new PathResolver(policy.workspace).places([literal(call.folder)], step.cwds, 'all');
    const folders = places.map(({ realPath }) => realPath);
    const repositories = await this.#repositoriesAt(folders);
    const [repository] = repositories;
    const isInSandbox = (folder: string): boolean =>
      [policy.scratch, '/tmp', ...policy.folders].some((top) => isWithin(top, folder));
    if (!repository && !call.isElsewhere && folders.every(isInSandbox)) return USUAL;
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
    const paths = await policy.deniedFiles();
    const changed = await changedAmong(paths, repository);
    const shown = (await trackedAmong(paths, repository)).filter((path) => !changed.includes(path));
    if (shown.length > MAX_SHOWN) return leaving('see the tracked files that rules hide');
    const opening = { writable: repositories, shown, opensConfig };
    return isAlone ? { runsIn: 'repository', gitFolder: repository.gitFolder, opening } : { ...USUAL, opening };
  }

  async #obstacleTo(
    step: SurveyedStep,
    call: GitCall,
    folder: string,
    repository: Repository,
  ): Promise<Requirement | undefined> {
    const { policy } = this.#facts;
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
    const paths = await policy.deniedFiles();
    const unseen = [
      ...(await changedAmong(paths, repository, call.subcommand === 'add')),
      ...(await trackedAmong(denyRead, repository)),
    ];
    const taken = takenInBy(call, folder, unseen);
    if (taken.length > 0) return leaving(`add ${named(taken)}, which it may not read`);
    const armed = call.subcommand === 'add' ? await this.#armedAmong(call, folder, repository) : [];
    return armed.length > 0
      ? leaving(`add the repository ${named(armed)}, whose hooks or settings git would then run`)
      : undefined;
  }

  /** The nested repositories that `git add` would take in, and whose hooks or settings could run a program. */
  async #armedAmong(call: GitCall, folder: string, { git, top }: Repository): Promise<string[]> {
    const untracked = namesIn(await git(['ls-files', '-z', '--others', '--exclude-standard']));
    // Git lists a repository as a folder, and does not look inside.
    const nested = untracked.flatMap((name) => (name.endsWith('/') ? hostPath.resolve(top, name) : []));
    const taken = takenInBy(call, folder, nested);
    const isArmed = await Promise.all(taken.map((path) => couldRunCode(`${path}/.git`, this.#facts.policy.workspace)));
    return taken.filter((_path, at) => isArmed[at]);
  }

  /** With the config writable, nothing but git itself may run. */
  async #hasHooksOrFilters({ subcommand }: GitCall, { hooks, config, common }: Repository): Promise<boolean> {
    const isBranch = subcommand === 'branch';
    const paths = isBranch
      ? HOOKS_OF_BRANCH.map((name) => `${hooks}/${name}`)
      : [...HOOKS_OF_CHECKOUT.map((name) => `${hooks}/${name}`), `${common}/lfs`];
    const hasFilter = !isBranch && [...config.keys()].some((key) => /^filter\.(?!lfs\.)|^merge\..+\.driver$/.test(key));
    return hasFilter || (await this.#facts.policy.workspace.inspect(paths)).some(Boolean);
  }

  async #repositoriesAt(folders: readonly string[]): Promise<Repository[]> {
    const { policy } = this.#facts;
    for (const folder of folders)
      if (!this.#repositories.has(folder)) this.#repositories.set(folder, projectRepositoryAt(folder, policy));
    const found = await Promise.all(folders.map((folder) => this.#repositories.get(folder)));
    return [...new Map(found.flatMap((one) => (one ? [[one.gitFolder, one]] : []))).values()];
  }
}

const trackedAmong = (paths: readonly string[], repository: Repository): Promise<string[]> =>
  filesFrom([], paths, repository);

const changedAmong = (paths: readonly string[], repository: Repository, withUntracked = false): Promise<string[]> =>
  filesFrom(['--modified', ...(withUntracked ? ['--others', '--exclude-standard'] : [])], paths, repository);

async function filesFrom(flags: string[], paths: readonly string[], repository: Repository): Promise<string[]> {
  const pathspecs = pathspecsFor(paths, repository);
  const listing = pathspecs.length > 0 ? await repository.git(['ls-files', '-z', ...flags, '--', ...pathspecs]) : '';
  if (listing === undefined) throw new Error('git could not list the files that rules hide');
  return namesIn(listing).map((name) => hostPath.resolve(repository.top, name));
}
