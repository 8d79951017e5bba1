import { sleep } from '../../../util/index.ts';

/** Refusals that come together have one cause, and count once. */
const MIN_CALM_MS = 1000;

/** Runs tasks side by side. Throttling halves how many, and each full round without it adds one. */
export class Pool {
  readonly #most: number;
  #width: number;
  #pausedUntil = 0;
  #calmAt = 0;

  constructor(most: number) {
    this.#most = most;
    this.#width = most;
  }

  get width(): number {
    return Math.floor(this.#width);
  }

  get isSlowed(): boolean {
    return this.width < this.#most;
  }

  throttle(delayMs: number): void {
    const now = Date.now();
    if (now >= this.#calmAt) {
      this.#width = Math.max(1, this.#width / 2);
      this.#calmAt = now + Math.max(delayMs, MIN_CALM_MS);
    }
    this.#pausedUntil = Math.max(this.#pausedUntil, now + delayMs);
  }

  /** Starts no more once `signal` aborts or `mayGoOn` says no, and always waits for those that have started. */
  async run<T>(
    items: readonly T[],
    task: (item: T) => Promise<void>,
    mayGoOn: () => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const running = new Set<Promise<void>>();
    const failures: unknown[] = [];
    for (const item of items) {
      while (!signal.aborted && (running.size >= this.width || Date.now() < this.#pausedUntil)) {
        if (running.size >= this.width) await Promise.race(running);
        else await sleep(this.#pausedUntil - Date.now(), signal).catch(() => {});
      }
      if (signal.aborted || failures.length > 0 || !mayGoOn()) break;
      const ended: Promise<void> = task(item)
        .catch((error: unknown) => void failures.push(error))
        .finally(() => {
          running.delete(ended);
          if (Date.now() >= this.#calmAt) this.#width = Math.min(this.#most, this.#width + 1 / this.width);
        });
      running.add(ended);
    }
    await Promise.all(running);
    if (failures.length > 0) throw failures[0];
  }
}
