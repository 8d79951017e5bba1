import type { Context } from '../../../plugin/index.ts';
import type { Answer } from './answer.ts';

/** A hook's `continue: false`. It ends the running turn, or between turns stops the next. */
export class Halt {
  readonly #context: Context;
  reason: string | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  heed({ halt }: Answer): void {
    this.reason ??= halt;
    if (this.reason) this.#context.endTurn({ reason: 'blocked', error: `Stopped by a hook: ${this.reason}` });
  }

  /** Gives the reason, and lets later turns run. */
  take(): string | undefined {
    const { reason } = this;
    this.reason = undefined;
    return reason;
  }
}
