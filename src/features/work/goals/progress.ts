import { type SessionEvent, textOf } from '../../../plugin/index.ts';
import { hashOf } from '../../../util/index.ts';

const MAX_REMEMBERED = 10_000;

/** A turn makes progress if the model acts in a new way, or gets a new result. Words and notes are none. */
export class Progress {
  readonly #running = new Map<string, string>();
  readonly #seen = new Set<string>();
  #idleTurns = 0;
  #hasMoved = false;

  onEvent(event: SessionEvent): void {
    if (event.type === 'call' && !event.aside && event.decision.allowed) {
      if (event.effects.some(({ kind }) => kind !== 'session'))
        this.#running.set(event.callId, JSON.stringify([event.tool, event.input]));
    } else if (event.type === 'result') {
      const call = this.#running.get(event.message.callId);
      if (!this.#running.delete(event.message.callId)) return;
      // Timings and process ids differ between two runs of the same thing.
      const step = hashOf(call + textOf(event.message.content).replace(/\d+/g, '0'));
      this.#hasMoved ||= !this.#seen.has(step);
      if (this.#seen.size < MAX_REMEMBERED) this.#seen.add(step);
    }
  }

  /** Gives how many turns in a row have now made none. */
  endTurn(): number {
    this.#idleTurns = this.#hasMoved ? 0 : this.#idleTurns + 1;
    this.#hasMoved = false;
    return this.#idleTurns;
  }
}
