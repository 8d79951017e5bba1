import type { Context } from '../../../plugin/index.ts';
import { isObject, oneLine } from '../../../util/index.ts';
import { nextRun, type Timing, wallTime } from './timing.ts';

const RECORD = 'schedules';
const VERSION = 1;
const MAX_JOBS = 50;

export interface Job extends Timing {
  id: string;
  prompt: string;
  isRecurring: boolean;
}

export interface PendingJob extends Job {
  dueAt: number;
}

/** A job is next due at its first time after the latest `at`. */
type Change =
  | { change: 'created'; job: Job; at: number }
  | { change: 'ran'; id: string; at: number }
  | { change: 'deleted'; id: string };

/** A session's jobs: a fold over its log. */
export class Jobs {
  readonly #context: Context;
  readonly #jobs = new Map<string, PendingJob>();
  #created = 0;
  onChange: (() => void) | undefined;

  constructor(context: Context) {
    this.#context = context;
    const changes = context.records(RECORD).filter((data) => isObject(data) && data.version === VERSION) as Change[];
    // Working out a time is slow, and only each job's last run matters.
    const lastRuns = new Map(changes.flatMap((it) => (it.change === 'ran' ? [[it.id, it] as const] : [])));
    for (const it of changes) if (it.change !== 'ran' || lastRuns.get(it.id) === it) this.#apply(it);
  }

  /** The soonest first. */
  list(): PendingJob[] {
    return [...this.#jobs.values()].sort((a, b) => a.dueAt - b.dueAt);
  }

  create(plan: Omit<Job, 'id'>): PendingJob {
    if (this.#jobs.size >= MAX_JOBS) throw new Error(`There are ${MAX_JOBS} jobs already. Delete one first.`);
    const id = `cron-${this.#created + 1}`;
    this.#commit({ change: 'created', job: { ...plan, id }, at: Date.now() });
    return this.named(id);
  }

  named(id: string): PendingJob {
    const job = this.#jobs.get(id);
    if (job) return job;
    const known = this.#jobs.size > 0 ? `The jobs are ${[...this.#jobs.keys()].join(', ')}.` : 'Nothing is scheduled.';
    throw new Error(`There is no job "${oneLine(id, 40)}". ${known}`);
  }

  delete(id: string): void {
    this.#commit({ change: 'deleted', id: this.named(id).id });
  }

  /** Counts every run that is due by now as done, however many there are. */
  settle(id: string): void {
    const at = Date.now();
    if ((this.#jobs.get(id)?.dueAt ?? Infinity) <= at) this.#commit({ change: 'ran', id, at });
  }

  #commit(change: Change): void {
    this.#context.record(RECORD, { version: VERSION, ...change });
    this.#apply(change);
    this.onChange?.();
  }

  #apply(it: Change): void {
    if (it.change === 'created') this.#created += 1;
    const job = it.change === 'created' ? it.job : this.#jobs.get(it.id);
    if (!job) return;
    if (it.change === 'deleted' || (it.change === 'ran' && !job.isRecurring)) this.#jobs.delete(job.id);
    else this.#jobs.set(job.id, { ...job, dueAt: nextRun(job, it.at) });
  }
}

const create = (context: Context): Jobs => new Jobs(context);

export const jobsOf = (context: Context): Jobs => context.once(create);

export const dueTime = ({ dueAt, jitterMs, timeZone }: PendingJob): string =>
  `${wallTime(dueAt - jitterMs, timeZone)} ${timeZone}`;

export const describeJob = (job: PendingJob): string =>
  `${job.id} (${job.cron}), ${job.isRecurring ? 'next' : 'once'} at ${dueTime(job)}`;
