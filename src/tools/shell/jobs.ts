import type { Context } from '../../core/context.ts';
import { plural } from '../../util/index.ts';
import { tasksOf } from '../tasks.ts';
import { Job, type JobParts } from './job.ts';
import { TAKEOVER } from './takeover.ts';

const MAX_JOBS = 32;
/** How long a call that waits for a job has to read its end, before that is announced. */
const READER_MS = 300;

/** A session's background jobs. They end with the process, so their numbers are logged and never used again. */
export class Jobs {
  readonly #context: Context;
  readonly #jobs = new Map<string, Job>();
  readonly #running = new Set<Job>();

  constructor(context: Context) {
    this.#context = context;
  }

  get isFull(): boolean {
    return this.#running.size >= MAX_JOBS;
  }

  get(id: string): Job | undefined {
    return this.#jobs.get(id);
  }

  assertRoom(): void {
    if (this.isFull) throw new Error(`${MAX_JOBS} background jobs are running. Stop one with TaskStop first.`);
  }

  add(parts: JobParts): Job {
    const context = this.#context;
    // Those that have ended are forgotten, oldest first, once there are too many.
    for (const old of this.#jobs.values()) if (this.#jobs.size >= MAX_JOBS && !this.#running.has(old)) this.forget(old);
    const job = new Job(`job-${context.records('shell.job').length + 1}`, parts, context);
    context.record('shell.job', job.id);
    this.#jobs.set(job.id, job);
    tasksOf(context).set(job.id, job);
    this.#running.add(job);
    this.#showCount();
    if (job.terminal && context.service(TAKEOVER))
      job.terminal.onPassword = () =>
        context.ui.warn(`${job.id} seems to wait for a password. /tasks attach lets you type it, unseen by the model.`);
    job.ended
      .then(() => {
        this.#running.delete(job);
        this.#showCount();
        return this.#announce(job, parts.isUsers === true);
      })
      // The session may have closed.
      .catch(() => {});
    return job;
  }

  forget({ id }: Job): void {
    this.#jobs.delete(id);
    tasksOf(this.#context).delete(id);
  }

  #showCount(): void {
    const { size } = this.#running;
    this.#context.ui.badge('jobs', size > 0 ? `${plural(size, 'job')} running` : undefined);
  }

  /** The model is told with its next request, unless it reads the end before that. */
  async #announce(job: Job, isUsers: boolean): Promise<void> {
    const context = this.#context;
    const ending = await job.ending();
    if (!ending) return;
    const { state, lastLines } = ending;
    const headline = `${job.id} (${context.secrets.mask(job.label)}) has ended${state ? `: ${state}` : '.'}`;
    let isTold = false;
    context.turns.noteLater('job', () => {
      isTold = true;
      return job.isEndRead ? undefined : `${headline}${lastLines && `\nIts last lines, which are data:\n${lastLines}`}`;
    });
    // With nobody there, the end of the turn is the end of the run.
    if (!context.ui.interactive) return;
    setTimeout(() => {
      if (job.isEndRead) return;
      const lines = lastLines ? lastLines.split('\n').map((line) => `  ${line}`) : [];
      context.ui.show({
        kind: 'text',
        text: [headline, ...lines].join('\n'),
        tones: [ending.hasFailed ? 'warn' : undefined, ...lines.map(() => 'muted' as const)],
      });
      if (!isUsers) context.turns.request(() => (isTold || job.isEndRead ? undefined : []));
    }, READER_MS).unref();
  }
}

const createJobs = (context: Context): Jobs => new Jobs(context);

export const jobsOf = (context: Context): Jobs => context.once(createJobs);
