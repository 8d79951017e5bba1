import { codeOf } from '../util/index.ts';

const SIGNAL_STATUS = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 } as const;

/** Turns signals and a vanished reader into one abort, so that the session is closed properly before the exit. */
export class Lifetime {
  readonly #controller = new AbortController();
  /** The exit status that the cause of the abort calls for. */
  status: number | undefined;

  constructor() {
    for (const [name, status] of Object.entries(SIGNAL_STATUS)) {
      process.on(name, () => (this.signal.aborted ? process.exit(status) : this.#end(status)));
    }
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** A reader that has had enough, as `head` does, is no failure. */
  watchOutput(): void {
    process.stderr.on('error', () => {});
    process.stdout.on('error', (error) => {
      const hasLeft = codeOf(error) === 'EPIPE' || codeOf(error) === 'ECONNRESET';
      if (!hasLeft && !this.signal.aborted)
        process.stderr.write(`harness: Cannot write the output: ${codeOf(error)}.\n`);
      this.#end(hasLeft ? 0 : 1);
    });
  }

  /** Exits once all output has been taken, however slow its reader. */
  async exit(status: number): Promise<never> {
    await Promise.all(
      [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
    );
    // A failed write is reported a tick after its callback.
    await new Promise(setImmediate);
    process.exit(this.status ?? status);
  }

  #end(status: number): void {
    this.status ??= status;
    this.#controller.abort();
  }
}
