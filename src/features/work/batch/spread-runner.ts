import type { HostSession } from '../../../plugin/index.ts';
import { oneLine, unlessAborted } from '../../../util/index.ts';
import { LocalRunner } from './local-runner.ts';
import type { ItemOutcome, ItemRunner, Plan, RunSignals, WorkItem } from './work.ts';

interface Worker {
  session: HostSession;
  runner: ItemRunner;
  /** How many items it has now, and how many it has been given in all. */
  load: number;
  taken: number;
}

/** Runs each item in a subagent of the session on the least busy host. */
export class SpreadRunner implements ItemRunner {
  readonly #workers: Worker[];

  constructor(plan: Plan, sessions: readonly HostSession[]) {
    this.#workers = sessions.map((session) => ({
      session,
      runner: new LocalRunner(plan, session.context),
      load: 0,
      taken: 0,
    }));
  }

  fault(): string | undefined {
    return this.#choose() ? undefined : 'No host is in reach.';
  }

  async run(work: WorkItem, signals: RunSignals): Promise<ItemOutcome | undefined> {
    for (let worker = this.#choose(work.host); worker && !signals.signal.aborted; worker = this.#choose()) {
      worker.load += 1;
      worker.taken += 1;
      try {
        if (await isInReach(worker.session, signals.signal)) return await runOn(worker, work, signals);
      } finally {
        worker.load -= 1;
      }
    }
    return undefined;
  }

  /** An item goes back to the host that has its agent's history, if it can. */
  #choose(before?: string): Worker | undefined {
    const left = this.#workers.filter(({ session }) => !session.lost.aborted);
    const doubt = ({ session }: Worker): number => Number(session.isInDoubt());
    return (
      left.find(({ session }) => session.address === before) ??
      left.sort((a, b) => doubt(a) - doubt(b) || a.load - b.load || a.taken - b.taken)[0]
    );
  }
}

const isInReach = (session: HostSession, signal: AbortSignal): Promise<boolean> =>
  unlessAborted(session.isInReach(), signal).catch(() => false);

async function runOn({ session, runner }: Worker, work: WorkItem, signals: RunSignals): Promise<ItemOutcome> {
  const { address: host, lost, context } = session;
  const unknown = (fault: string, report = ''): ItemOutcome => ({
    status: 'unknown',
    report,
    fault: `Outcome unknown: ${fault}.`,
    host,
  });
  if (work.host && work.host !== host)
    context.ui.warn(`${oneLine(work.item, 100)} starts afresh here. What it did on ${work.host} is still there.`);
  signals.onStart(unknown('harness ended while it ran'));
  const running = runner.run(work, { ...signals, signal: AbortSignal.any([signals.signal, lost]) });
  const outcome = await unlessAborted(running, lost).catch(() => undefined);
  if (signals.signal.aborted) return outcome ? { ...outcome, host } : unknown('it was interrupted');
  // An agent whose host has gone may still report, but cannot know what its last call did.
  if (!(await isInReach(session, signals.signal)))
    return unknown(lost.aborted ? 'its host went out of reach' : 'it was interrupted', outcome?.report);
  if (outcome) return { ...outcome, host };
  const limit = context.turns.limitReached();
  return limit ? { status: 'failed', report: '', fault: limit.error, host } : unknown('it was stopped');
}
