import { oneAtATime, unlessAborted, within } from '../../core/async.ts';
import { FILE_WATCH, type FileWatch, type Tree } from '../../core/changes.ts';
import { controlOf } from '../../core/control.ts';
import { messageOf } from '../../core/errors.ts';
import type { Context, Hooks, ServiceKey } from '../../core/extension.ts';
import { USER_TYPED } from '../../core/gate.ts';
import { type Content, textOf } from '../../core/messages.ts';
import { workspaceTime } from '../../core/remote.ts';
import { oneLine } from '../../core/text.ts';
import { compare } from './compare.ts';
import { TooMuch } from './listing.ts';
import { type Call, type Reach, reachOf } from './reach.ts';
import { type Snapshot, type Snapshots, snapshotsOf } from './snapshots.ts';
import { keepStart } from './start.ts';
import { note, type Outcome, timelineOf } from './timeline.ts';
import { SnapshotTree } from './tree.ts';

/** The first snapshot starts while the model is still thinking. An answer that comes sooner has cost none. */
const HEAD_START_MS = 500;
/** The end of a turn waits no longer for a look at the project. */
const LOOK_LIMIT_MS = 5000;

export const UNDO_PIN = 'undo';

/** A session and its children share a workspace, and all their calls go on the one timeline. */
const RECORDER: ServiceKey<Recorder> = { name: 'checkpoints.recorder', isInherited: true };

export function recorderHooks(context: Context): Hooks {
  if (context.depth === 0) context.provide(RECORDER, new Recorder(context));
  const recorder = context.service(RECORDER);
  // What is done in a checkout of its own reaches the project only through a later call.
  if (recorder?.project !== context.cwd) return {};

  const open = new Set<Promise<Bracket | undefined>>();
  const end = async (opening: Promise<Bracket | undefined>): Promise<void> =>
    open.delete(opening) ? (await opening)?.after() : undefined;
  // A call that was interrupted before it began never ends its bracket.
  const endAll = async (): Promise<void> => void (await Promise.allSettled(Array.from(open, end)));
  const beforeRun: Hooks['beforeRun'] = async (call) => {
    const opening = recorder.bracket(call);
    open.add(opening);
    await opening;
    return { after: () => end(opening) };
  };
  if (context.depth > 0) return { beforeRun, afterTurn: endAll };
  context.provide(FILE_WATCH, recorder);
  return {
    beforeRun,
    beforeTurn: ({ prompt }) => recorder.startTurn(prompt),
    beforeRequest: () => recorder.beforeRequest(),
    afterTurn: () => recorder.endTurn(endAll()),
    close: () => recorder.close(),
  };
}

interface Bracket {
  after(): Promise<void>;
}

/**
 * Takes a snapshot whenever a call that may change files starts or ends, and notes the difference if any such call
 * was running. So whatever changes between calls is never taken for the agent's work.
 */
class Recorder implements FileWatch {
  readonly #context: Context;
  readonly #snapshots: Snapshots;
  readonly #isEnabled: boolean;
  readonly #inTurn = oneAtATime();
  #running = 0;
  /** The latest snapshot, for as long as a call is running. */
  #baseline: Snapshot | undefined;
  /** The latest snapshot, if it was of the whole project. */
  #whole: Snapshot | undefined;
  #turnStart = 0;
  #headStart: NodeJS.Timeout | undefined;
  #first: Promise<unknown> | undefined;
  #start: Promise<void> | undefined;
  /** Why commands can't be covered, once that is known. */
  #tooMuch: string | undefined;
  /** The latest snapshot could not be taken. */
  #hasFailed = false;

  constructor(context: Context) {
    const { enabled } = (context.settings.checkpoints ?? {}) as { enabled?: boolean };
    this.#context = context;
    this.#snapshots = snapshotsOf(context);
    this.#isEnabled = enabled ?? controlOf(context).isKept;
  }

  get project(): string {
    return this.#context.cwd;
  }

  covers(path: string): boolean {
    return this.#isEnabled && !this.#hasFailed && this.#snapshots.covers(path);
  }

  latest(): Tree | undefined {
    return this.#whole && new SnapshotTree(this.#whole);
  }

  async now(): Promise<Tree | undefined> {
    const { signal } = this.#context;
    if (!this.#isEnabled || this.#tooMuch || signal.aborted) return undefined;
    const look = this.#inTurn(() => this.#take({ paths: [], isWhole: true, targets: [] }, undefined));
    const snapshot = await within(LOOK_LIMIT_MS, unlessAborted(look, signal)).catch(() => undefined);
    return snapshot?.ignored && new SnapshotTree(snapshot);
  }

  startTurn(prompt: readonly Content[]): void {
    // Steering that came too late for a turn still belongs to it.
    if (prompt.length === 0) return;
    const context = this.#context;
    this.#turnStart = workspaceTime(context.setup);
    const label = oneLine(textOf(prompt)) || (prompt.some(({ type }) => type === 'image') ? '[image]' : '');
    note(context, { type: 'turn', prompt: label, time: Date.now(), position: context.position });
  }

  beforeRequest(): void {
    if (!this.#isEnabled || this.#first || this.#headStart || this.#tooMuch || this.#context.mode === 'plan') return;
    // Two timers, so that the time taken to encode a long request does not count.
    this.#headStart = setTimeout(() => {
      this.#headStart = setTimeout(() => {
        this.#first = this.#ofProject().catch(() => {});
      }, HEAD_START_MS);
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
    this.#snapshots.close();
    await this.#save();
  }

  async bracket(call: Call): Promise<Bracket | undefined> {
    if (call.reason === USER_TYPED) return undefined;
    const { paths, isWhole, targets } = await reachOf(call, this.#context);
    if (paths.length === 0 && !isWhole) return undefined;
    const giveUp = (why: string): undefined =>
      void this.#note({ changes: [], uncovered: [{ what: oneLine(call.summary, 60), why }] });
    if (!this.#isEnabled) return giveUp('checkpoints are off');
    const fail = (error: unknown): undefined => {
      this.#context.ui.warn(`No checkpoint could be taken, so /undo will not cover this. ${messageOf(error)}`);
      return giveUp(messageOf(error));
    };

    // What the user has typed but not saved is theirs, and so belongs to the state before the call.
    await this.#context.workspace.buffers?.save(paths).catch(fail);
    const lineages = (list: string[]): string[] => list.flatMap((path) => this.#snapshots.lineageOf(path));
    const reach = { paths: lineages(paths), isWhole, targets: lineages(targets) };
    const outside = paths.filter((path) => !this.#snapshots.covers(path));
    const after = async (): Promise<void> => {
      await this.#mark(reach, -1).catch(fail);
      if (isWhole && this.#tooMuch) giveUp(this.#tooMuch);
      this.#note({ changes: [], uncovered: outside.map((what) => ({ what, why: 'outside the project' })) });
    };
    return this.#mark(reach, 1).then(() => ({ after }), fail);
  }

  /** A call starts or ends. Calls overlap, so these take turns. */
  #mark(reach: Reach, step: 1 | -1): Promise<void> {
    return this.#inTurn(async () => {
      const before = this.#baseline;
      this.#baseline = undefined;
      [this.#whole, this.#hasFailed] = [undefined, true];
      if (step < 0) this.#running = Math.max(0, this.#running - 1);
      const now = await this.#take(reach, before);
      if (before) this.#note(await compare(before, now, this.#turnStart, this.#context));
      [this.#whole, this.#hasFailed] = [now.ignored && now, false];
      if (step > 0) this.#running += 1;
      if (this.#running > 0) this.#baseline = now;
    });
  }

  async #take({ paths, isWhole, targets }: Reach, before: Snapshot | undefined): Promise<Snapshot> {
    const named = new Set([...paths, ...(before?.named ?? [])]);
    if ((!isWhole && !before?.ignored) || this.#tooMuch) return this.#snapshots.ofPaths(named);
    clearTimeout(this.#headStart);
    await this.#first;
    this.#first = Promise.resolve();
    // What the agent has changed once stays in sight, even if git ignores it.
    const changed = timelineOf(this.#context).changes.map(({ path }) => path);
    try {
      return await this.#ofProject(new Set([...named, ...targets, ...changed]), before);
    } catch (error) {
      if (!(error instanceof TooMuch)) throw error;
      this.#tooMuch = error.message;
      this.#context.ui.warn(`/undo will cover edits here, but not what commands do: ${error.message}.`);
      return this.#snapshots.ofPaths(named);
    }
  }

  async #ofProject(named?: ReadonlySet<string>, earlier?: Snapshot): Promise<Snapshot> {
    const snapshot = await this.#snapshots.ofProject(named, earlier);
    // Only a replay needs it, so nothing waits for it or hears of its failure.
    this.#start ??= keepStart(snapshot, this.#context).catch(() => {});
    return snapshot;
  }

  #note(outcome: Outcome): void {
    if (outcome.changes.length + outcome.uncovered.length > 0) note(this.#context, { type: 'changes', ...outcome });
  }

  /** It only spares work, and a store that can't be written has been warned of. */
  async #save(): Promise<void> {
    await this.#start;
    await this.#snapshots.save().catch(() => {});
  }
}
