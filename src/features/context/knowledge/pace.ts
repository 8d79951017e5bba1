import type { Context } from '../../../plugin/index.ts';
import { sleep } from '../../../util/index.ts';

const YIELD_MS = 50;

/** For long work that seldom waits: between its steps, this shows progress and lets an interrupt in. */
export function pacer({ ui, signal }: Context): (progress: string) => Promise<void> {
  let yieldedAt = Date.now();
  return async (progress) => {
    if (Date.now() - yieldedAt >= YIELD_MS) {
      ui.progress(progress);
      await sleep(0);
      yieldedAt = Date.now();
    }
    signal.throwIfAborted();
  };
}
