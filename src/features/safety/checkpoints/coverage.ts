import type { Cover } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { lacksContent, SKIP_REASONS } from './compare.ts';
import { TooMuch } from './listing.ts';
import { type Snapshot, type Snapshots, snapshotsOf } from './snapshots.ts';
import { keepStart } from './start.ts';

/** The snapshot that the gate went by serves the call too, if nobody had to be asked meanwhile. */
const FRESH_MS = 100;

/** Takes the whole project where that can be done, and knows what that leaves out. */
export class Coverage {
  /** Why commands can't be covered, once that is known. */
  tooMuch: string | undefined;
  /** The ids and the gaps that this turn's calls have made. An undo needs no copy of them. */
  readonly madeInTurn = new Set<string>();
  readonly #context: Context;
  readonly #snapshots: Snapshots;
  #start: Promise<void> | undefined;
  #ahead: { snapshot: Snapshot; at: number } | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#snapshots = snapshotsOf(context);
  }

  /** Keeps those paths, or with none the whole project. Rejects when the store fails. */
  async cover(paths: readonly string[] | undefined): Promise<Cover> {
    const [snapshots, gaps] = [this.#snapshots, new Map<string, string>()];
    const taken = await (paths
      ? snapshots.ofPaths(new Set(paths.flatMap((path) => snapshots.lineageOf(path))))
      : this.project());
    if (!taken) return { fault: { code: 'too_large', why: this.tooMuch ?? '' }, gaps };
    const snapshot = await snapshots.secure(taken, (_path, id) => this.madeInTurn.has(id));
    this.#ahead = { snapshot, at: performance.now() };
    for (const [path, { why }] of snapshot.project?.skipped ?? [])
      if (why !== 'rebuilt' && !this.madeInTurn.has(path)) gaps.set(path, SKIP_REASONS[why]);
    for (const [path, is] of snapshot.found) if (lacksContent(is)) gaps.set(path, snapshots.whyUnkept(is));
    return { gaps };
  }

  /** `undefined` where the project is too large, which the user is told once. Only a call's start `mayBeEarly`. */
  async project(mayBeEarly = false): Promise<Snapshot | undefined> {
    const early = this.#takeAhead();
    if (mayBeEarly && early?.project) return early;
    if (this.tooMuch) return undefined;
    return this.take().catch((error: unknown) => {
      if (!(error instanceof TooMuch)) throw error;
      this.tooMuch = error.message;
      return void this.#context.ui.warn(`/undo will cover edits here, but not what commands do: ${error.message}.`);
    });
  }

  async paths(named: ReadonlySet<string>, mayBeEarly: boolean): Promise<Snapshot> {
    const early = this.#takeAhead();
    const isSame =
      early?.named.size === named.size && !early.project && [...named].every((path) => early.named.has(path));
    return mayBeEarly && isSame ? early : this.#snapshots.ofPaths(named);
  }

  async take(): Promise<Snapshot> {
    const snapshot = await this.#snapshots.ofProject();
    // Only a replay needs it, so nothing waits for it or hears of its failure.
    this.#start ??= keepStart(snapshot, this.#context).catch(() => {});
    return snapshot;
  }

  /** Some file has changed, or may have. */
  expire(): void {
    this.#ahead = undefined;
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

  #takeAhead(): Snapshot | undefined {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    return ahead && performance.now() - ahead.at < FRESH_MS ? ahead.snapshot : undefined;
  }
}
