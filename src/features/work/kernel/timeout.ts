/** A time limit whose clock stands still while the code waits for subagents, which have deadlines of their own. */
export class PausableTimeout {
  readonly #onTimeout: () => void;
  #leftMs: number;
  #since = 0;
  #pauses = 1;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(ms: number, onTimeout: () => void) {
    this.#leftMs = ms;
    this.#onTimeout = onTimeout;
    this.#resume();
  }

  async pausedFor<T>(work: Promise<T>): Promise<T> {
    this.pause();
    return work.finally(() => this.#resume());
  }

  /** Stops the clock. Only `pausedFor` starts it again. */
  pause(): void {
    if (this.#pauses++ > 0) return;
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#since;
  }

  #resume(): void {
    if (--this.#pauses > 0) return;
    this.#since = performance.now();
    this.#timer = setTimeout(this.#onTimeout, Math.max(0, this.#leftMs));
  }
}
