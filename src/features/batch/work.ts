// What passes between a batch and whatever runs its items. All of it is plain data, so a runner can be anywhere.

export interface Plan {
  id: string;
  template: string;
  items: string[];
  type?: string;
  inWorktree?: boolean;
  concurrency: number;
}

export interface WorkItem {
  /** The same on every try of this item, so that a runner can go on with one that was cut off. */
  key: string;
  item: string;
  prompt: string;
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
}

export interface RunSignals {
  signal: AbortSignal;
  /** The provider has asked for fewer requests, and for a pause this long. */
  onThrottled(delayMs: number): void;
}

export interface ItemRunner {
  /** Gives nothing when it was stopped before its end. Never rejects. */
  run(work: WorkItem, signals: RunSignals): Promise<ItemOutcome | undefined>;
}
