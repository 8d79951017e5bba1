import { within } from '../../core/async.ts';
import type { Confinement } from '../../core/confinement.ts';
import type { Context } from '../../core/extension.ts';
import type { ChildProcess, Exit } from '../../core/host.ts';
import { tasksOf } from '../../core/tasks.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Capture } from './capture.ts';
import { sandboxRemarks } from './sandbox-remarks.ts';

const MAX_JOBS = 32;

export interface Job {
  command: string;
  child: ChildProcess;
  /** What the model has not been given yet. */
  output: Capture;
  confinement: Confinement | undefined;
  /** The shell has returned, and what runs on is something that it started with `&`. */
  isLeftover: boolean;
}

/** A session's background jobs. They end with the process, so their numbers are logged and never used again. */
export class Jobs {
  readonly #context: Context;
  readonly #jobs = new Map<string, Job>();
  #running = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Forgets jobs that have ended, oldest first, once there are too many. */
  async forgetEnded(): Promise<void> {
    for (const [id, job] of this.#jobs) {
      if (this.#jobs.size < MAX_JOBS) return;
      if (await job.child.isAlive()) continue;
      this.#jobs.delete(id);
      tasksOf(this.#context).delete(id);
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
    tasksOf(this.#context).set(id, {
      label: oneLine(job.command),
      startedAt: Date.now(),
      isRunning: () => job.child.isAlive(),
      read: () => this.#read(job),
      stop: () => this.#stop(job),
    });
    // Nothing tells when a leftover ends.
    if (!job.isLeftover) {
      this.#count(1);
      job.child.exited.then(() => this.#count(-1));
    }
    return id;
  }

  #count(change: number): void {
    this.#running += change;
    this.#context.ui.badge('jobs', this.#running > 0 ? `${plural(this.#running, 'job')} running` : undefined);
  }

  async #read({ child, output, confinement, isLeftover }: Job): Promise<string> {
    const exit = (await child.isAlive()) ? undefined : await within(1000, child.exited);
    const isStopped = exit?.stoppedBy && exit.stoppedBy !== 'lost';
    const state = !exit ? 'Still running' : isStopped ? 'Stopped' : isLeftover ? 'Ended' : describeExit(exit);
    const text = await output.take(!exit);
    const blocked = confinement
      ? sandboxRemarks(text, exit !== undefined && exit.code !== 0, confinement, this.#context.cwd)
      : [];
    return withRemarks(text, [state, ...blocked]);
  }

  async #stop({ child, output }: Job): Promise<string> {
    const wasRunning = await child.isAlive();
    await child.stop();
    return withRemarks(await output.take(), [wasRunning ? 'Stopped' : 'It had already ended']);
  }
}

const createJobs = (context: Context): Jobs => new Jobs(context);

export const jobsOf = (context: Context): Jobs => context.once(createJobs);

export function describeExit({ code, signal, stoppedBy }: Exit): string {
  if (stoppedBy === 'lost')
    return 'The connection was lost while it ran: outcome unknown. It was not run again. Check what took effect before you repeat it.';
  return signal ? `Killed by ${signal}` : `Exit code ${code}`;
}

/** Output, then what the harness has to say about it, each remark in brackets on a line of its own. */
export function withRemarks(output: string, remarks: readonly string[]): string {
  return [output.replace(/^(?:[ \t]*\n)+/, '').trimEnd(), ...remarks.map((remark) => `[${remark}]`)]
    .filter(Boolean)
    .join('\n');
}
