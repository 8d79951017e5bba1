import type { UndoCoverage } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { lacksContent, SKIP_REASONS } from './compare.ts';
import { ProjectTooLarge } from './listing.ts';
import { type Snapshot, type Snapshots, snapshotsOf } from './snapshots.ts';
import { saveStartingTree } from './start.ts';

/** The snapshot taken for the gate also serves as the call's baseline, if it is no older than this. */
const FRESH_MS = 100;

/** Takes the whole project where that can be done, and knows what that leaves out. */
export class Coverage {
  /** Why commands can't be covered, once that is known. */
  whyTooLarge: string | undefined;
  /** The content ids and skipped paths that this turn's calls have made. An undo needs no copy of them. */
  readonly madeInTurn = new Set<string>();
  readonly #context: Context;
  readonly #snapshots: Snapshots;
  #start: Promise<void> | undefined;
  #gateSnapshot: { snapshot: Snapshot; at: number } | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#snapshots = snapshotsOf(context);
  }

  /** Keeps those paths, or with none the whole project. Rejects when the store fails. */
  async cover(paths: readonly string[] | undefined): Promise<UndoCoverage> {
    const [snapshots, gaps] = [this.#snapshots, new Map<string, string>()];
    const taken = await (paths
      ? snapshots.ofPaths(new Set(paths.flatMap((path) => snapshots.withParents(path))))
      : this.project());
    if (!taken) return { fault: { code: 'too_large', why: this.whyTooLarge ?? '' }, gaps };
    const snapshot = await snapshots.ensureStored(taken, (_path, id) => this.madeInTurn.has(id));
    this.#gateSnapshot = { snapshot, at: performance.now() };
    for (const [path, { why }] of snapshot.project?.skipped ?? [])
      if (why !== 'rebuilt' && !this.madeInTurn.has(path)) gaps.set(path, SKIP_REASONS[why]);
    for (const [path, is] of snapshot.found) if (lacksContent(is)) gaps.set(path, snapshots.whyUnkept(is));
    return { gaps };
  }

  /**
   * A snapshot of the whole project, or `undefined` if it is too large, which the user is told once. `mayReuse` accepts
   * the gate's snapshot, and is only for a call's start.
   */
  async project(mayReuse = false): Promise<Snapshot | undefined> {
    const early = this.#takeGateSnapshot();
    if (mayReuse && early?.project) return early;
    if (this.whyTooLarge) return undefined;
    return this.take().catch((error: unknown) => {
      if (!(error instanceof ProjectTooLarge)) throw error;
      this.whyTooLarge = error.message;
      return void this.#context.ui.warn(`/undo will cover edits here, but not what commands do: ${error.message}.`);
    });
  }

  async paths(named: ReadonlySet<string>, mayReuse: boolean): Promise<Snapshot> {
    const early = this.#takeGateSnapshot();
    const isSame =
      early?.named.size === named.size && !early.project && [...named].every((path) => early.named.has(path));
    return mayReuse && isSame ? early : this.#snapshots.ofPaths(named);
  }

  async take(): Promise<Snapshot> {
    const snapshot = await this.#snapshots.ofProject();
    // Only a replay needs it, so nothing waits for it or hears of its failure.
    this.#start ??= saveStartingTree(snapshot, this.#context).catch(() => {});
    return snapshot;
  }

  /** Drops the gate's snapshot, since a file may have changed. */
  expire(): void {
    this.#gateSnapshot = undefined;
  }

  /**
   * Saves the cache of file attributes. A failure is ignored: it only costs time, and the user has been warned of a
   * broken store.
   */
  async save(): Promise<void> {
    await this.#start;
    await this.#snapshots.save().catch(() => {});
  }

  close(): Promise<void> {
    this.#snapshots.close();
    return this.save();
  }

  #takeGateSnapshot(): Snapshot | undefined {
    const gateSnapshot = this.#gateSnapshot;
    this.#gateSnapshot = undefined;
    return gateSnapshot && performance.now() - gateSnapshot.at < FRESH_MS ? gateSnapshot.snapshot : undefined;
  }
}
