import { type Context, type Hooks, textOf, type UserPart } from '../../../plugin/index.ts';
import { dueTime, jobsOf, type PendingJob } from './jobs.ts';

/** Timers stand still while the machine sleeps, so the wall clock is read this often instead. */
const TICK_MS = 1000;
/** A job waits this long after a turn, so that `-p` can close the session without using up a run. */
const REST_MS = 500;
/** An interrupt can drop a request for a turn, so it is made again after this long. */
const ASK_AGAIN_MS = 30_000;
const LATE_MS = 60_000;

function promptOf(job: PendingJob): string {
  const lateness = Date.now() - job.dueAt > LATE_MS ? `; it was due at ${dueTime(job)}` : '';
  return `[Scheduled as ${job.id}, not typed by the user${lateness}]\n${job.prompt}`;
}

/** Starts a turn for each job that is due, one at a time. */
export function clockHooks(context: Context): Hooks {
  const jobs = jobsOf(context);
  let timer: ReturnType<typeof setInterval> | undefined;
  let request: { madeAt: number } | undefined;
  let taken: { id: string; text: string } | undefined;
  let running: string | undefined;
  let turnEndedAt = -Infinity;

  const due = (): PendingJob | undefined => jobs.list().find(({ dueAt }) => dueAt <= Date.now());

  function take(): UserPart[] | undefined {
    request = undefined;
    const job = performance.now() - turnEndedAt < REST_MS ? undefined : due();
    if (!job) return undefined;
    taken = { id: job.id, text: promptOf(job) };
    jobs.settle(job.id);
    // The model wrote it, so it must not count as the user's word where that decides a permission.
    return [{ type: 'text', text: taken.text, isPiped: true }];
  }

  function tick(): void {
    if (!due() || (request && performance.now() - request.madeAt < ASK_AGAIN_MS)) return;
    const mine = { madeAt: performance.now() };
    request = mine;
    context.turns.request(() => (request === mine ? take() : undefined));
  }

  function follow(): void {
    const { length } = jobs.list();
    context.ui.badge('schedules', length > 0 ? `${length} scheduled` : undefined);
    clearInterval(timer);
    if (length > 0) timer = setInterval(tick, TICK_MS).unref();
  }

  return {
    sessionStart() {
      jobs.onChange = follow;
      follow();
    },
    beforeTurn({ prompt }) {
      running = textOf(prompt) === taken?.text ? taken.id : undefined;
    },
    afterTurn() {
      turnEndedAt = performance.now();
      // What came due during the job's own turn is skipped, or a slow job would never let the session rest.
      if (running) jobs.settle(running);
      running = undefined;
    },
    close() {
      jobs.onChange = undefined;
      clearInterval(timer);
    },
  };
}
