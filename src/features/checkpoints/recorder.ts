import { oneAtATime, unlessAborted, within } from '../../core/async.ts';
import type { Cover, FileWatch, Tree } from '../../core/changes.ts';
import { controlOf } from '../../core/control.ts';
import { messageOf } from '../../core/errors.ts';
import type { Context, HookTypes } from '../../core/extension.ts';
import { USER_TYPED } from '../../core/gate.ts';
import { type Content, textOf } from '../../core/messages.ts';
import { tasksOf } from '../../core/tasks.ts';
import { oneLine } from '../../core/text.ts';
import { activityOf, type Call } from './activity.ts';
import { lacksContent, SKIP_REASONS } from './compare.ts';
import { TooMuch } from './listing.ts';
import { Observer } from './observer.ts';
import { type Snapshot, type Snapshots, snapshotsOf } from './snapshots.ts';
import { keepStart } from './start.ts';
import { type Gap, net, note, timelineOf } from './timeline.ts';
import { SnapshotTree } from './tree.ts';

/** The first snapshot starts while the model is still thinking. An answer that comes sooner has cost none. */
const HEAD_START_MS = 500;
/** The end of a turn waits no longer for a look at the project. */
const LOOK_LIMIT_MS = 5000;
/** The snapshot that the gate went by serves the call too, if nobody had to be asked meanwhile. */
const FRESH_MS = 100;
const OFF = 'checkpoints are off';

export const UNDO_PIN = 'undo';

export type Bracket = Pick<HookTypes['beforeRun'][1], 'after' | 'onSettled'>;

/** Keeps a session's timeline, and answers what the gate and other features ask about the project's files. */
export class Recorder implements FileWatch {
  readonly #context: Context;
  readonly #snapshots: Snapshots;
  readonly #observer: Observer;
  readonly #isEnabled: boolean;
  readonly #inTurn = oneAtATime();
  #headStart: NodeJS.Timeout | undefined;
  #hasStarted = false;
  #start: Promise<void> | undefined;
  #ahead: { snapshot: Snapshot; at: number } | undefined;
  /** Why commands can't be covered, once that is known. */
  #tooMuch: string | undefined;
  /** The latest snapshot could not be taken. */
  #hasFailed = false;

  constructor(context: Context) {
    const { enabled } = (context.settings.checkpoints ?? {}) as { enabled?: boolean };
    this.#context = context;
    this.#snapshots = snapshotsOf(context);
    this.#observer = new Observer(context, () => this.#ofProject());
    this.#isEnabled = enabled ?? controlOf(context).isKept;
  }

  get project(): string {
    return this.#context.cwd;
  }

  covers(path: string): boolean {
    return this.#isEnabled && !this.#hasFailed && this.#snapshots.covers(path);
  }

  cover(paths?: readonly string[]): Promise<Cover> {
    const without = (code: NonNullable<Cover['fault']>['code'], why: string): Cover => ({
      fault: { code, why },
      gaps: new Map(),
    });
    if (!this.#isEnabled) return Promise.resolve(without('off', OFF));
    const work = this.#inTurn(async (): Promise<Cover> => {
      await this.#observer.recover();
      const { madeInTurn } = this.#observer;
      const taken = paths
        ? await this.#snapshots.ofPaths(new Set(paths.filter((path) => this.#snapshots.covers(path))))
        : await this.#ofProject();
      if (!taken) return without('too_large', this.#tooMuch ?? '');
      const snapshot = await this.#snapshots.keepingLarge(taken, (_path, id) => madeInTurn.has(id));
      if (!paths) this.#ahead = { snapshot, at: performance.now() };
      const gaps = new Map<string, string>();
      for (const [path, { why }] of snapshot.project?.skipped ?? [])
        if (why !== 'rebuilt' && !madeInTurn.has(path)) gaps.set(path, SKIP_REASONS[why]);
      for (const [path, is] of snapshot.found) if (lacksContent(is)) gaps.set(path, this.#snapshots.whyUnkept(is));
      return { gaps };
    });
    const answer = work.catch((error: unknown) =>
      without('failed', `no checkpoint could be taken: ${messageOf(error)}`),
    );
    return unlessAborted(answer, this.#context.signal);
  }

  latest(): Tree | undefined {
    return this.#observer.whole && new SnapshotTree(this.#observer.whole);
  }

  async now(): Promise<Tree | undefined> {
    const { signal } = this.#context;
    if (!this.#isEnabled || this.#tooMuch || signal.aborted) return undefined;
    const look = this.#inTurn(() => this.#observer.mark({}));
    const isDone = await within(
      LOOK_LIMIT_MS,
      unlessAborted(
        look.then(() => true),
        signal,
      ),
    ).catch(() => false);
    return isDone ? this.latest() : undefined;
  }

  async othersWork(): Promise<Set<string>> {
    const changes = timelineOf(this.#context).turns.at(-1)?.changes ?? [];
    if (!changes.some(({ evidence }) => evidence)) return new Set();
    const own = new Set(
      net(changes.flatMap((await import('./others.ts')).withoutOthers(changes, this.#context))).map(({ path }) => path),
    );
    return new Set(changes.flatMap(({ path }) => (own.has(path) ? [] : path)));
  }

  /** Brings the timeline up to date with what jobs have done, and with calls whose end was never seen. */
  async catchUp(): Promise<void> {
    const observer = this.#observer;
    if (this.#isEnabled) await this.#inTurn(() => (observer.running.size > 0 ? observer.mark({}) : observer.recover()));
  }

  async startTurn(prompt: readonly Content[]): Promise<void> {
    // Steering that came too late for a turn still belongs to it.
    if (prompt.length === 0) return;
    const context = this.#context;
    // The first call tells of a store that does not work.
    await this.catchUp().catch(() => {});
    this.#observer.startTurn();
    this.#snapshots.startTurn();
    const label = oneLine(textOf(prompt)) || (prompt.some(({ type }) => type === 'image') ? '[image]' : '');
    note(context, { type: 'turn', prompt: label, time: Date.now(), position: context.position });
  }

  beforeRequest(): void {
    if (!this.#isEnabled || this.#hasStarted || this.#headStart || this.#context.mode === 'plan') return;
    // Two timers, so that the time taken to encode a long request does not count.
    this.#headStart = setTimeout(() => {
      this.#headStart = setTimeout(() => this.#inTurn(() => this.#takeProject()).catch(() => {}), HEAD_START_MS);
    });
  }

  async endTurn(callsEnded: Promise<void>): Promise<void> {
    clearTimeout(this.#headStart);
    this.#headStart = undefined;
    this.#context.pin(UNDO_PIN, undefined);
    await callsEnded;
    await this.#save();
  }

  async close(): Promise<void> {
    // Jobs are about to be stopped anyway, and what they did up to then must be noted.
    const tasks = [...this.#observer.running].flatMap(({ tasks = [] }) => tasks);
    await Promise.allSettled(tasks.map((task) => task.stop()));
    if (tasks.length > 0) await this.catchUp().catch(() => {});
    this.#snapshots.close();
    await this.#save();
  }

  async bracket(call: Call, caller: Context): Promise<Bracket | undefined> {
    const activity = call.reason === USER_TYPED ? undefined : await activityOf(call, this.#context);
    if (!activity) return undefined;
    const giveUp = (why: string): undefined => void this.#noteGaps([{ what: oneLine(call.summary, 60), why }]);
    if (!this.#isEnabled) return giveUp(OFF);
    const fail = (error: unknown): undefined => {
      this.#context.ui.warn(`No checkpoint could be taken, so /undo will not cover this. ${messageOf(error)}`);
      return giveUp(messageOf(error));
    };
    const mark = (step: Parameters<Observer['mark']>[0]): Promise<void> =>
      this.#inTurn(async () => {
        this.#hasFailed = true;
        if (step.ending) this.#ahead = undefined;
        await this.#observer.mark(step);
        this.#hasFailed = false;
      });

    const isCommand = call.effects.some(({ kind }) => kind === 'command');
    const named = activity.isWhole ? [] : activity.targets;
    // What the user has typed but not saved is theirs, and so belongs to the state before the call.
    await this.#context.workspace.buffers?.save(named).catch(fail);
    const earlierTasks = new Set(tasksOf(caller).values());
    const after = async (): Promise<void> => {
      if (isCommand) activity.tasks = [...tasksOf(caller).values()].filter((task) => !earlierTasks.has(task));
      // What is not noted now is looked for again at the next chance.
      await mark({ ending: activity }).catch(() => {});
      if (activity.isWhole && this.#tooMuch) giveUp(this.#tooMuch);
      const outside = named.filter((path) => !this.#snapshots.covers(path));
      this.#noteGaps([
        ...outside.map((what) => ({ what, why: 'outside the project' })),
        ...(activity.git.includes('push') ? [{ what: 'git push', why: 'what was pushed stays' }] : []),
      ]);
    };
    const onSettled: Bracket['onSettled'] = ({ outcome }) => {
      activity.hasFailed = !isCommand && outcome === 'failed';
    };
    return mark({ starting: activity }).then(() => ({ after, onSettled }), fail);
  }

  /** `undefined` where the project is too large, which the user is told once. */
  async #ofProject(): Promise<Snapshot | undefined> {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    if (ahead && performance.now() - ahead.at < FRESH_MS) return ahead.snapshot;
    if (this.#tooMuch) return undefined;
    return this.#takeProject().catch((error: unknown) => {
      if (!(error instanceof TooMuch)) throw error;
      this.#tooMuch = error.message;
      return void this.#context.ui.warn(`/undo will cover edits here, but not what commands do: ${error.message}.`);
    });
  }

  async #takeProject(): Promise<Snapshot> {
    clearTimeout(this.#headStart);
    this.#hasStarted = true;
    const snapshot = await this.#snapshots.ofProject();
    // Only a replay needs it, so nothing waits for it or hears of its failure.
    this.#start ??= keepStart(snapshot, this.#context).catch(() => {});
    return snapshot;
  }

  #noteGaps(uncovered: Gap[]): void {
    if (uncovered.length > 0) note(this.#context, { type: 'changes', changes: [], uncovered });
  }

  /** It only spares work, and a store that can't be written has been warned of. */
  async #save(): Promise<void> {
    await this.#start;
    await this.#snapshots.save().catch(() => {});
  }
}

const create = (context: Context): Recorder => new Recorder(context);

export const recorderOf = (context: Context): Recorder => context.once(create);
