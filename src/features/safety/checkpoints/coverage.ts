import type { UndoCoverage } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { lacksContent, SKIP_REASONS } from './compare.ts';
import { ProjectTooLarge } from './listing.ts';
import { type Snapshot, type Snapshots, snapshotsOf } from './snapshots.ts';
import { saveStartingTree } from './start.ts';

/** The snapshot that the gate went by serves the call too, if nobody had to be asked meanwhile. */
const FRESH_MS = 100;

/** Takes the whole project where that can be done, and knows what that leaves out. */
export class Coverage {
  /** Why commands can't be covered, once that is known. */
  whyTooLarge: string | undefined;
  /** The ids and the gaps that this turn's calls have made. An undo needs no copy of them. */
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

  /** `undefined` where the project is too large, which the user is told once. Only a call's start `mayReuse`. */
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

  /** Some file has changed, or may have. */
  expire(): void {
    this.#gateSnapshot = undefined;
  }

  /** It only spares work, and a store that can't be written has been warned of. */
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
