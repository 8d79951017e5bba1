import { CHANGE_LISTENER, type ProjectTree } from '../../../plugin/files.ts';
import { type Context, workspaceTime } from '../../../plugin/index.ts';
import { displayPath, isWithin } from '../../../util/index.ts';
import { type Activity, treesAt } from './activity.ts';
import { type Baseline, Baselines } from './baseline.ts';
import type { Uncovered } from './compare.ts';
import { Coverage } from './coverage.ts';
import { differenceOver, type Interval } from './difference.ts';
import { fileChanges } from './file-changes.ts';
import { mayCheckOut } from './git-evidence.ts';
import { type RepositoryState, repositoriesOf } from './repositories.ts';
import { type Snapshots, snapshotsOf } from './snapshots.ts';
import { withRestOfRepository } from './surroundings.ts';
import type { Claim } from './timeline.ts';
import { type Change, eventsOf, isDoubtful, isOfGit, note, openWatch } from './timeline.ts';
import { SnapshotTree } from './tree.ts';

/** Once harness has been killed, only what a call names and changes this soon after its start is sure to be its own. */
const SURE_AFTER_KILL_MS = 5000;

const claimOf = ({ from, project, targets, isOpen, git }: Activity): Claim => ({ from, project, targets, isOpen, git });

/**
 * Takes a snapshot whenever a call that may change files starts or ends, and notes the difference if any such call was
 * running. So what changes between calls is never taken for the agent's work. Its methods must not overlap.
 */
export class ChangeObserver {
  readonly running = new Set<Activity>();
  /** The latest snapshot, if it was of the whole project. */
  latest: ProjectTree | undefined;
  readonly coverage: Coverage;
  readonly #context: Context;
  readonly #snapshots: Snapshots;
  readonly #baselines: Baselines;
  /** For as long as a call is running. */
  #baseline: Baseline | undefined;
  /** A baseline whose closing snapshot failed. `null` until the log has been searched for one. */
  #unsettled: { baseline: Baseline; activities: Activity[] } | undefined | null = null;
  /** Paths in skipped folders that the session has changed. Snapshots go on including them. */
  readonly #trackedInSkipped = new Set<string>();
  #turnStart = 0;

  constructor(context: Context) {
    this.#context = context;
    this.#snapshots = snapshotsOf(context);
    this.#baselines = new Baselines(this.#snapshots.store);
    this.coverage = new Coverage(context);
  }

  /** `time` is by the clock that stamps the files. */
  startTurn(time: number): void {
    this.#turnStart = time;
    this.#snapshots.startTurn();
    this.coverage.madeInTurn.clear();
  }

  /** Takes a snapshot as a call starts or ends. With neither, it catches up with what background jobs have done. */
  async mark({ starting, ending }: { starting?: Activity; ending?: Activity }): Promise<void> {
    const [before, authors] = [this.#baseline, [...this.running]];
    const foreground = [...authors.filter(({ isJob }) => !isJob), ...(starting ? [starting] : [])];
    // An edit beside a job need not wait for a look at the whole project.
    const isPartial = foreground.length > 0 && !foreground.some(({ isWhole }) => isWhole);
    const [ended, time] = [await this.#jobsThatEnded(isPartial), Date.now()];
    [this.#baseline, this.latest] = [undefined, undefined];
    if (ending) this.coverage.expire();
    if (ending?.tasks?.length) ending.isJob = true;
    else if (ending) this.running.delete(ending);
    for (const job of ended) this.running.delete(job);
    let unnoted = before;
    try {
      await this.recover();
      const now = await this.#take(authors, starting, before, isPartial);
      const from = isPartial && ending ? ending.from : (before?.from ?? time);
      const inForeground = authors.map((one) => (one === ending ? { ...one, isJob: false } : one));
      if (before) await this.#note({ before, now, authors: inForeground, time }, from);
      unnoted = undefined;
      if (!isPartial) this.latest = now.snapshot.project && new SnapshotTree(now.snapshot);
      if (starting) this.running.add(Object.assign(starting, { from: Date.now() }));
      if (this.running.size > 0)
        await this.#watch({ ...now, from: isPartial && before?.snapshot.project ? before.from : time });
    } catch (error) {
      if (unnoted) this.#unsettled ??= { baseline: unnoted, activities: authors };
      if (starting) this.running.delete(starting);
      throw error;
    }
  }

  /** Goes on watching from how things stand now. What has changed since the last look is no call's doing. */
  async startAfresh(): Promise<void> {
    this.#baseline = undefined;
    await this.mark({});
  }

  /** Notes what calls did whose end was never seen, because harness was killed or the store failed. */
  async recover(): Promise<void> {
    if (this.#unsettled === null) this.#unsettled = await this.#findUnsettled();
    if (!this.#unsettled) return;
    const { baseline, activities } = this.#unsettled;
    const now = await this.#take(activities, undefined, baseline, !baseline.snapshot.project);
    const isLate = ({ path, after }: Change): boolean =>
      isOfGit({ path }) ||
      (!!after && (now.snapshot.found.get(path)?.changedAt ?? 0) > baseline.snapshot.takenAt + SURE_AFTER_KILL_MS);
    const interval = { before: baseline, now, authors: activities, time: Number.POSITIVE_INFINITY };
    await this.#note(interval, baseline.from, isLate);
    this.#unsettled = undefined;
  }

  async #findUnsettled(): Promise<{ baseline: Baseline; activities: Activity[] } | undefined> {
    const context = this.#context;
    const events = eventsOf(context);
    for (const event of events)
      for (const change of event.type === 'changes' ? event.changes : [])
        if (!isOfGit(change)) this.#trackedInSkipped.add(change.path);
    const watch = openWatch(events);
    if (!watch) return undefined;
    const toFileTime = (time: number): number => time + workspaceTime(context.setup) - Date.now();
    this.#turnStart ||= toFileTime(events.findLast((event) => event.type === 'turn')?.time ?? 0);
    const baseline = await this.#baselines.load(watch.baseline, watch.from, toFileTime(watch.from));
    const { project } = baseline?.snapshot ?? {};
    const rest = { isWhole: !!project, reachesGit: !!baseline?.repositories, text: '', scripts: [] };
    if (baseline) return { baseline, activities: watch.claims.map((claim) => ({ ...claim, ...rest })) };
    const uncovered = [{ what: 'what was running when harness stopped', why: 'its checkpoint is no longer stored' }];
    return void note(context, { type: 'changes', span: { from: watch.from, to: watch.from }, changes: [], uncovered });
  }

  /** The jobs that have ended. Call it before the snapshot, so that their last changes are in it. */
  async #jobsThatEnded(isPartial: boolean): Promise<Activity[]> {
    const jobs = isPartial ? [] : [...this.running].filter(({ isJob }) => isJob);
    const isRunning = async ({ tasks = [] }: Activity): Promise<boolean> =>
      (await Promise.all(tasks.map((task) => task.isRunning()))).includes(true);
    const answers = await Promise.all(jobs.map(isRunning));
    return jobs.filter((_, at) => !answers[at]);
  }

  async #take(
    authors: readonly Activity[],
    starting: Activity | undefined,
    before: Baseline | undefined,
    isPartial: boolean,
  ): Promise<Omit<Baseline, 'from'>> {
    const all = starting ? [...authors, starting] : authors;
    const snapshots = this.#snapshots;
    const lineages = (paths: readonly string[]): string[] => paths.flatMap((path) => snapshots.withParents(path));
    const named = new Set(lineages(all.flatMap(({ targets, isWhole }) => (isWhole ? [] : targets))));
    if (isPartial && before?.snapshot.project)
      return { snapshot: await snapshots.withPaths(before.snapshot, named), repositories: before.repositories };
    for (const path of before?.snapshot.named ?? []) named.add(path);
    const whole = isPartial ? undefined : await this.coverage.project(starting !== undefined);
    if (!whole?.project) return { snapshot: await this.coverage.paths(named, starting !== undefined) };

    const { skipped, repositories: tops } = whole.project;
    const isSkipped = (path: string): boolean => snapshots.withParents(path).some((above) => skipped.has(above));
    for (const path of this.#trackedInSkipped) if (!isSkipped(path)) this.#trackedInSkipped.delete(path);
    const targets = starting?.targets.filter(isSkipped) ?? [];
    const wanted = [...this.#trackedInSkipped, ...lineages(await treesAt(targets, snapshots.host))];
    // What has just come to be skipped has not gone.
    for (const path of before?.snapshot.found.keys() ?? [])
      if (!whole.found.has(path) && isSkipped(path)) wanted.push(path);
    const [snapshot, repositories] = await Promise.all([
      snapshots.withPaths(whole, new Set([...named, ...wanted].filter((path) => !whole.found.has(path)))),
      this.#readRepositories(tops, all),
    ]);
    const checksOut = all.some(({ git }) => mayCheckOut(git));
    return {
      snapshot: checksOut ? await withRestOfRepository(snapshot, before?.snapshot, snapshots) : snapshot,
      repositories,
    };
  }

  /** Repositories further in are read only for a call that runs git itself. */
  async #readRepositories(tops: readonly string[], all: readonly Activity[]): Promise<Baseline['repositories']> {
    if (!all.some(({ reachesGit }) => reachesGit)) return undefined;
    const runsGit = all.some(({ git }) => git.length > 0);
    const read = async (top: string): Promise<[string, RepositoryState][]> => {
      const isWanted = runsGit || this.#snapshots.withParents(top).length === 0;
      const state = isWanted ? await repositoriesOf(this.#context).read(top) : undefined;
      return state ? [[top, state]] : [];
    };
    return new Map((await Promise.all(tops.map(read))).flat());
  }

  async #watch(now: Baseline): Promise<void> {
    const targets = [...this.running].flatMap((activity) => activity.targets);
    const isSpared = (path: string, id: string): boolean =>
      this.coverage.madeInTurn.has(id) && !targets.some((target) => isWithin(target, path));
    const baseline = { ...now, snapshot: await this.#snapshots.ensureStored(now.snapshot, isSpared) };
    this.#baseline = baseline;
    // A saved baseline matters only after a crash, so the call goes ahead without one.
    const saved = await this.#baselines.save(baseline).catch(() => undefined);
    const claims = Array.from(this.running, claimOf);
    if (saved) note(this.#context, { type: 'watch', from: now.from, claims, baseline: saved });
  }

  async #note(
    interval: Omit<Interval, 'turnStart'>,
    from: number,
    isLate?: (change: Change) => boolean,
  ): Promise<void> {
    const context = this.#context;
    const { before, now, authors } = interval;
    const { uncovered, madeSkipped, ...seen } = await differenceOver(
      { ...interval, turnStart: this.#turnStart },
      context,
    );
    const changes = seen.changes.map((change): Change => (isLate?.(change) ? { ...change, evidence: 'none' } : change));
    const gaps = uncovered.map(({ path, why }) => ({ what: displayPath(path, context.cwd), why }));
    note(context, { type: 'changes', span: { from, to: Date.now() }, changes, uncovered: gaps });

    const files = changes.filter((change) => !isOfGit(change));
    for (const { path } of files) this.#trackedInSkipped.add(path);
    const madeIds = files.flatMap((change) => (isDoubtful(change) ? [] : (change.after?.id ?? [])));
    for (const made of [...madeIds, ...madeSkipped]) this.coverage.madeInTurn.add(made);
    // A job's target counts once. After that, whoever changes it may be the user.
    for (const job of authors.filter(({ isJob }) => isJob))
      job.targets = job.targets.filter((target) => !files.some(({ path }) => path === target));
    const isUnattended = authors.every(({ isJob }) => isJob);
    // What snapshots skip, such as a new repository's history, is no change if this turn both made and removed it.
    const hasComeAndGone = ({ path }: Uncovered): boolean =>
      this.coverage.madeInTurn.has(path) && !now.snapshot.found.has(path) && !now.snapshot.project?.skipped.has(path);
    const told = fileChanges(
      files.filter((change) => !(isUnattended && isDoubtful(change))),
      uncovered.filter((gap) => !hasComeAndGone(gap)),
      [before.snapshot, now.snapshot],
    );
    if (told.length > 0) context.service(CHANGE_LISTENER)?.changed(told);
  }
}
