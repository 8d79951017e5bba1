import type { Ending } from '../../core/events.ts';
import type { Context } from '../../core/extension.ts';
import { type Batch, batchesOf, note, pinUnfinished, remaining } from './ledger.ts';
import { LocalRunner } from './local-runner.ts';
import { promptFor } from './plan.ts';
import { Pool } from './pool.ts';
import { progressBar } from './report.ts';
import type { ItemOutcome, ItemRunner } from './work.ts';

/** After this many items in a row that the provider or the harness failed, the rest would fail too. */
const MAX_OUTAGES = 10;

/** Runs what is left of a batch. Gives why it stopped early, if it did. `onItem` is told of each item as it ends. */
export async function runBatch(
  batch: Batch,
  context: Context,
  onItem: (item: string, outcome: ItemOutcome) => void,
): Promise<Ending | undefined> {
  const { plan, outcomes } = batch;
  const { id, items, template } = plan;
  const { ui, signal } = context;
  if (!batchesOf(context).has(id)) note(context, { event: 'planned', ...plan });

  const runner: ItemRunner = new LocalRunner(plan, context);
  const pool = new Pool(plan.concurrency);
  const todo = remaining(batch);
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
    const work = { key: `${id}-${index + 1}`, item, prompt: promptFor(template, item) };
    const outcome = await runner.run(work, { signal, onThrottled });
    if (!outcome) return;
    note(context, { event: 'ended', id, index, outcome });
    outcomes.set(index, outcome);
    [outages, lastFault] = outcome.isOutage ? [outages + 1, outcome.fault] : [0, undefined];
    count.ended += 1;
    if (outcome.status !== 'done') count.failed += 1;
    onItem(item, outcome);
    draw();
  }

  draw();
  try {
    await pool.run(todo, runItem, () => outages < MAX_OUTAGES && !context.limitReached(), signal);
  } finally {
    ui.progress(undefined);
    pinUnfinished(context);
  }
  if (count.ended === count.all) return undefined;
  if (signal.aborted) return { reason: 'interrupted', error: 'Interrupted.' };
  return (
    context.limitReached() ?? { reason: 'error', error: `Stopped after ${MAX_OUTAGES} failures in a row. ${lastFault}` }
  );
}
