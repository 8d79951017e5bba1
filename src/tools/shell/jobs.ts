import type { Context } from '../../core/extension.ts';
import type { ChildProcess, Exit } from '../../core/host.ts';
import { displayPath } from '../../core/paths.ts';
import type { Capture } from './capture.ts';

const MAX_JOBS = 32;

export interface Job {
  child: ChildProcess;
  /** What the model has not been given yet. */
  output: Capture;
  /** The shell has returned, and what runs on is something that it started with `&`. */
  isLeftover: boolean;
}

/** A session's background jobs. They end with the process, so their numbers are logged and never used again. */
export class Jobs {
  readonly #context: Context;
  readonly #jobs = new Map<string, Job>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Forgets jobs that have ended, oldest first, once there are too many. */
  async forgetEnded(): Promise<void> {
    for (const [id, job] of this.#jobs) {
      if (this.#jobs.size < MAX_JOBS) return;
      if (!(await job.child.isAlive())) this.#jobs.delete(id);
    }
  }

  /** Throws when too many jobs still run. */
  async makeRoom(): Promise<void> {
    await this.forgetEnded();
    if (this.#jobs.size >= MAX_JOBS)
      throw new Error(`${MAX_JOBS} background jobs are running. Stop one with TaskStop first.`);
  }

  add(job: Job): string {
    const id = `job-${this.#context.records('shell.job').length + 1}`;
    this.#context.record('shell.job', id);
    this.#jobs.set(id, job);
    return id;
  }

  /** Remarks on the protected paths that jobs have created since they were last heard of. */
  removals(): string[] {
    return [...this.#jobs].flatMap(([id, { child }]) =>
      (child.takeRemoved?.() ?? []).map(
        (path) => `${id} created ${displayPath(path, this.#context.cwd)}, which is protected, so it was removed.`,
      ),
    );
  }

  get(id: string): Job {
    const job = this.#jobs.get(id);
    if (job) return job;
    const known =
      this.#jobs.size > 0 ? `The jobs are ${[...this.#jobs.keys()].join(', ')}.` : 'Jobs end when the harness exits.';
    throw new Error(`There is no job "${id}". ${known}`);
  }
}

const createJobs = (context: Context): Jobs => new Jobs(context);

export const jobsOf = (context: Context): Jobs => context.once(createJobs);

export function describeExit({ code, signal }: Exit): string {
  return signal ? `Killed by ${signal}` : `Exit code ${code}`;
}

/** Output, then what the harness has to say about it, each remark in brackets on a line of its own. */
export function withRemarks(output: string, remarks: readonly string[]): string {
  return [output.replace(/^(?:[ \t]*\n)+/, '').trimEnd(), ...remarks.map((remark) => `[${remark}]`)]
    .filter(Boolean)
    .join('\n');
}
