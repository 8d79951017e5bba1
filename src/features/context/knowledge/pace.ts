import type { Context } from '../../../plugin/index.ts';
import { sleep } from '../../../util/index.ts';

const BREATH_MS = 50;

/** For long work that seldom waits: between its steps, this shows progress and lets an interrupt in. */
export function pacer({ ui, signal }: Context): (progress: string) => Promise<void> {
  let breathedAt = Date.now();
  return async (progress) => {
    if (Date.now() - breathedAt >= BREATH_MS) {
      ui.progress(progress);
      await sleep(0);
      breathedAt = Date.now();
    }
    signal.throwIfAborted();
  };
}
