import { messageOf } from '../core/errors.ts';
import type { Journal, LiveEvent, LogEntry, LoggedEvent, SessionEvent } from '../core/events.ts';
import type { SessionLog } from './log.ts';
import { SessionState } from './state.ts';

export type Listener = (event: SessionEvent) => void;

/** Keeps the log, the state and the listeners in step, always in that order. */
export class SessionJournal implements Journal {
  readonly log: SessionLog;
  readonly state = new SessionState();
  readonly #listeners = new Set<Listener>();

  /** `past` is what the log already holds. */
  constructor(log: SessionLog, past: readonly LoggedEvent[] = []) {
    this.log = log;
    for (const event of past) this.state.apply(event);
  }

  append(entry: LogEntry): void {
    const event: LoggedEvent = { seq: this.state.seq + 1, time: Date.now(), ...entry };
    this.log.append([event]);
    this.state.apply(event);
    this.#notify(event);
  }

  emit(event: LiveEvent): void {
    this.#notify(event);
  }

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #notify(event: SessionEvent): void {
    for (const listener of this.#listeners) {
      try {
        listener(event);
      } catch (error) {
        if (event.type !== 'warning')
          this.emit({ type: 'warning', text: `An event listener failed: ${messageOf(error)}` });
      }
    }
  }
}
