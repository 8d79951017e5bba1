import type { SessionEvent } from '../../../plugin/index.ts';
import { BROUGHT_BACK, SET_ASIDE } from '../shared/services.ts';
import type { Todo } from './todo.ts';

export const RECORD = 'todos';
export const VERSION = 1;

export interface Write {
  version: number;
  todos: Todo[];
  /** The sequence number of the reply that made the call. Absent when an extension made it. */
  reply?: number;
}

type Logged = Write & { seq: number };

/** A fold over the log: the writes that belong to the conversation as it now stands. Compaction takes none away. */
export class Writes {
  #standing: Logged[] = [];
  readonly #beforeUndo: Logged[][] = [];
  #setAside: Logged[] | undefined;
  /** The sequence numbers in the history. A summary has that of the last message that it stands for. */
  #messages: number[] = [];

  get latest(): Write | undefined {
    return this.#standing.at(-1);
  }

  apply(event: SessionEvent): void {
    if (event.type === 'record' && event.name === RECORD) {
      const write = event.data as Write;
      if (write.version === VERSION) this.#standing.push({ ...write, seq: event.seq });
    }
    if ('message' in event && !('aside' in event && event.aside)) this.#messages.push(event.seq);
    if (event.type !== 'replace') return;
    const kept = this.#messages.filter((seq) => !event.remove.some(([from, to]) => seq >= from && seq <= to));
    this.#messages = kept.concat(event.insert.map(({ seq }) => seq));
    if (event.reason === 'undo') {
      const lastKept = this.#messages.reduce((last, seq) => Math.max(last, seq), 0);
      this.#beforeUndo.push(this.#standing);
      this.#standing = this.#standing.filter(({ seq }) => seq <= lastKept);
    } else if (event.reason === 'redo') this.#standing = this.#beforeUndo.pop() ?? this.#standing;
    else if (event.reason === SET_ASIDE) [this.#setAside, this.#standing] = [this.#setAside ?? this.#standing, []];
    else if (event.reason === BROUGHT_BACK)
      [this.#standing, this.#setAside] = [this.#setAside ?? this.#standing, undefined];
  }
}
