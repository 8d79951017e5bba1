// What the log holds of the agents that a session has started.
import type { Context } from '../../../plugin/index.ts';

export const RECORD = 'agents';
const VERSION = 1;

export interface Started {
  id: string;
  type: string;
  description: string;
  inWorktree: boolean;
  model?: string;
}

type LedgerEvent =
  | ({ event: 'started'; time: number } & Started)
  /** The report is kept only where the model does not get it as the call's result. */
  | { event: 'ended'; id: string; report?: string; failure?: string }
  | { event: 'told'; id: string };

export interface Entry extends Started {
  time: number;
  hasEnded: boolean;
  report?: string;
  /** Why it did not finish its work. */
  failure?: string;
  isTold: boolean;
}

export const note = (context: Context, event: LedgerEvent): void =>
  context.record(RECORD, { version: VERSION, ...event });

export function ledgerOf(context: Context): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const event of context.records(RECORD) as (LedgerEvent & { version: number })[]) {
    if (event.version !== VERSION) throw new Error("This session's agents need a newer harness.");
    const entry = entries.get(event.id);
    if (event.event === 'started') entries.set(event.id, { ...event, hasEnded: false, isTold: false });
    else if (entry && event.event === 'told') entry.isTold = true;
    else if (entry && event.event === 'ended')
      Object.assign(entry, {
        hasEnded: true,
        report: event.report,
        failure: event.failure,
        isTold: event.report === undefined,
      });
  }
  return entries;
}
