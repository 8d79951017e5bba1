import type { Context, Ending } from '../../../plugin/index.ts';
import { type Batch, batchesOf, note, pinUnfinished, remaining } from './ledger.ts';
import { LocalRunner } from './local-runner.ts';
import { promptFor } from './plan.ts';
import { Pool } from './pool.ts';
import { progressBar } from './report.ts';
import type { ItemOutcome, ItemRunner } from './work.ts';

/** After this many items in a row that the provider or the harness failed, the rest would fail too. */
const MAX_OUTAGES = 10;

export interface Running {
  /** By default, subagents of this session. */
  runner?: ItemRunner;
  /** The indices of the items to run. By default, those that remain. */
  todo?: readonly number[];
  /** Is told of each item as it ends. */
  onItem?(item: string, outcome: ItemOutcome): void;
}

/** Runs what is left of a batch. Gives why it stopped early, if it did. */
export async function runBatch(
  batch: Batch,
  context: Context,
  { runner = new LocalRunner(batch.plan, context), todo = remaining(batch), onItem }: Running,
): Promise<Ending | undefined> {
  const { plan, outcomes } = batch;
  const { id, items, template } = plan;
  const { ui, signal } = context;
  if (!batchesOf(context).has(id)) note(context, { event: 'planned', ...plan });

  const pool = new Pool(plan.concurrency);
  const count = { all: items.length, ended: items.length - todo.length, failed: 0 };
  let outages = 0;
  let lastFault: string | undefined;
  const draw = (): void => ui.progress(progressBar(count, pool.isSlowed ? pool.width : undefined));
  const onThrottled = (delayMs: number): void => {
    pool.throttle(delayMs);
    draw();
  };

  async function runItem(index: number): Promise<void> {
    const item = items[index] ?? '';
    const work = {
      key: `${id}-${index + 1}`,
      item,
      prompt: promptFor(template, item),
      host: outcomes.get(index)?.host,
    };
    const store = (outcome: ItemOutcome): void => {
      note(context, { event: 'ended', id, index, outcome });
      outcomes.set(index, outcome);
    };
    const outcome = await runner.run(work, { signal, onThrottled, onStart: store });
    if (!outcome) return;
    store(outcome);
    [outages, lastFault] = outcome.isOutage ? [outages + 1, outcome.fault] : [0, undefined];
    count.ended += 1;
    if (outcome.status !== 'done') count.failed += 1;
    onItem?.(item, outcome);
    draw();
  }

  draw();
  try {
    await pool.run(
      todo,
      runItem,
      () => outages < MAX_OUTAGES && !context.turns.limitReached() && !runner.fault?.(),
      signal,
    );
  } finally {
    ui.progress(undefined);
    pinUnfinished(context);
  }
  // On a host, an item that is cut off has an outcome too.
  if (count.ended === count.all && !(plan.hosts && count.failed > 0)) return undefined;
  if (signal.aborted) return { reason: 'interrupted', error: 'Interrupted.' };
  const error = runner.fault?.() ?? `Stopped after ${MAX_OUTAGES} failures in a row. ${lastFault}`;
  return context.turns.limitReached() ?? (count.ended < count.all ? { reason: 'error', error } : undefined);
}
