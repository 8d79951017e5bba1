// What the log holds of a session's batches.

import { type Context, FLEET } from '../../../plugin/index.ts';
import { joinWords, UsageError } from '../../../util/index.ts';
import type { ItemOutcome, Plan } from './work.ts';
import { RECORD } from './work.ts';

const VERSION = 2;

type LedgerEvent = ({ event: 'planned' } & Plan) | { event: 'ended'; id: string; index: number; outcome: ItemOutcome };

export interface Batch {
  plan: Plan;
  /** By the item's index. The latest try counts. */
  outcomes: Map<number, ItemOutcome>;
}

export const note = (context: Context, event: LedgerEvent): void =>
  context.record(RECORD, { version: VERSION, ...event });

/** Version 1 stored an unknown outcome as `unapplied`, with a flag. */
const migrated = ({ isUnknown, ...outcome }: ItemOutcome & { isUnknown?: boolean }): ItemOutcome =>
  isUnknown ? { ...outcome, status: 'unknown' } : outcome;

export function batchesOf(context: Context, records = context.records(RECORD)): Map<string, Batch> {
  const batches = new Map<string, Batch>();
  for (const event of records as (LedgerEvent & { version: number })[]) {
    if (event.version > VERSION) throw new Error("This session's batches need a newer harness.");
    if (event.event === 'planned') batches.set(event.id, { plan: event, outcomes: new Map() });
    else batches.get(event.id)?.outcomes.set(event.index, migrated(event.outcome));
  }
  return batches;
}

/** The indices of the items that have not run to their end, or have failed. */
export const remaining = ({ plan, outcomes }: Batch): number[] =>
  plan.items.flatMap((_item, index) => ((outcomes.get(index)?.status ?? 'failed') === 'failed' ? index : []));

/** Those that were cut off on a host. They run again only when the user says so. */
export const unknown = ({ outcomes }: Batch): number[] =>
  [...outcomes].flatMap(([index, { status }]) => (status === 'unknown' ? index : []));

/** Less the outcomes of turns that were taken back. Plans stay, so that no id is used twice. */
function standingRecords(context: Context): LedgerEvent[] {
  const standing = new Set(context.log.standing(RECORD));
  return (context.records(RECORD) as LedgerEvent[]).filter((data) => data.event === 'planned' || standing.has(data));
}

/** With no id, the latest that has items left. */
export function batchToResume(id: string | undefined, context: Context): Batch {
  const batches = [...batchesOf(context, standingRecords(context)).values()];
  const found = id
    ? batches.find(({ plan }) => plan.id === id)
    : (batches.findLast((batch) => remaining(batch).length + unknown(batch).length > 0) ?? batches.at(-1));
  if (found) return assertPlaced(found, context);
  const known = batches.map(({ plan }) => plan.id).join(', ');
  throw new UsageError(
    known
      ? `There is no batch "${id}". The batches are ${known}.`
      : 'This session has no batch. From a shell, name its session with --resume ID.',
  );
}

export const hostFlags = (hosts: readonly string[]): string => joinWords(hosts.flatMap((host) => ['--host', host]));

/** Items that were meant for one place must not run in another. */
function assertPlaced(batch: Batch, context: Context): Batch {
  const { id, hosts } = batch.plan;
  if (Boolean(hosts) === Boolean(context.service(FLEET))) return batch;
  throw new UsageError(
    hosts
      ? `${id} is spread over hosts. Resume it from a shell, with ${hostFlags(hosts)}.`
      : `${id} ran on this machine. Resume it without --host.`,
  );
}

const unfinished = (context: Context): Batch[] =>
  [...batchesOf(context).values()].filter(({ plan, outcomes }) => outcomes.size < plan.items.length);

const stopOf = ({ plan: { id, items }, outcomes }: Batch): string =>
  `${id} stopped after ${outcomes.size} of ${items.length} items.`;

/** A crash leaves the model no result that names the batch, and compaction may drop one. */
export function pinUnfinished(context: Context): void {
  const lines = unfinished(context).map(
    (batch) => `${stopOf(batch)} Batch with {"resume": "${batch.plan.id}"} does the rest.`,
  );
  context.pin('batches', lines.join('\n') || undefined);
}

/** For a session that is opened again. */
export function recall(context: Context): void {
  pinUnfinished(context);
  const latest = unfinished(context).at(-1);
  if (latest && context.ui.interactive) context.ui.warn(`${stopOf(latest)} "/batch resume" runs what is left.`);
}
