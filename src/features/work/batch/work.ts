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
  /** `unapplied`: the work is done, but its changes are not in the project. `unknown`: it was cut off on a host. */
  status: 'done' | 'failed' | 'unapplied' | 'unknown';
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

/** The record that holds batches and what became of their items. */
export const RECORD = 'batch';

export const BATCH_INPUT = {
  type: 'object',
  properties: {
    prompt: { type: 'string' },
    items: { type: 'array', items: { type: 'string' } },
    items_file: { type: 'string' },
    glob: { type: 'string' },
    subagent_type: { type: 'string' },
    concurrency: { type: 'integer', minimum: 1, maximum: 128 },
    isolation: { enum: ['worktree'], type: 'string' },
    resume: { type: 'string' },
  },
} as const;
