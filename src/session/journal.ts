import type { Journal, LiveEvent, LogEntry, LoggedEvent, SessionEvent } from '../core/events.ts';
import { messageOf } from '../util/index.ts';
import { isEvent } from './format.ts';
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
    if (!isEvent(event)) throw new Error(`A malformed ${entry.type} event was kept out of the session.`);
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
    const report = (error: unknown): void => {
      if (event.type !== 'warning')
        this.emit({ type: 'warning', text: `An event listener failed: ${messageOf(error)}` });
    };
    for (const listener of this.#listeners) {
      try {
        const outcome: unknown = listener(event);
        if (outcome instanceof Promise) outcome.catch(report);
      } catch (error) {
        report(error);
      }
    }
  }
}
