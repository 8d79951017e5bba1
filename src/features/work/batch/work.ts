// What passes between a batch and whatever runs its items. All of it is plain data, so a runner can be anywhere.

export interface Plan {
  id: string;
  template: string;
  items: string[];
  type?: string;
  inWorktree?: boolean;
  concurrency: number;
  /** Those that it was first spread over. */
  hosts?: readonly string[];
}

export interface WorkItem {
  /** The same on every try of this item, so that a runner can go on with one that was cut off. */
  key: string;
  item: string;
  prompt: string;
  /** Where it was last tried. */
  host?: string;
}

export interface ItemOutcome {
  /** With `unapplied` the work is done, but its changes are not in the project. */
  status: 'done' | 'failed' | 'unapplied';
  report: string;
  /** Why it is not done. */
  fault?: string;
  /** The provider or the harness failed it, not the item itself. */
  isOutage?: boolean;
  /** Why the last of its refused calls was. */
  refusal?: string;
  /** The files that it wrote straight into the project. */
  written?: string[];
  /** Where it ran, in a batch that is spread over hosts. */
  host?: string;
  /** It was cut off there. Its status is `unapplied`, which no release runs again by itself. */
  isUnknown?: boolean;
}

export interface RunSignals {
  signal: AbortSignal;
  /** The provider has asked for fewer requests, and for a pause this long. */
  onThrottled(delayMs: number): void;
  /** The item is about to start, and this is its outcome if no other follows. */
  onStart(meanwhile: ItemOutcome): void;
}

export interface ItemRunner {
  /** Gives nothing when it was stopped before its end. Never rejects. */
  run(work: WorkItem, signals: RunSignals): Promise<ItemOutcome | undefined>;
  /** Why it can run no more items, if so. */
  fault?(): string | undefined;
}
