import { randomUUID } from 'node:crypto';
import type { LoggedEvent } from '../core/events.ts';
import { LOG_VERSION, type LogHeader, type ParsedLog, scratchNameOf } from './format.ts';
import type { LogStore, LogWriter } from './store.ts';

export function newHeader(cwd: string, id: string = randomUUID()): LogHeader {
  return { type: 'session', version: LOG_VERSION, id, cwd, time: Date.now(), scratch: randomUUID().slice(0, 13) };
}

/** A fork's history names the files in its source's scratch folder, so the two share it. */
export function forkHeader(source: LogHeader, cwd: string, id?: string): LogHeader {
  return { ...newHeader(cwd, id), forkOf: source.id, root: source.root ?? source.id, scratch: scratchNameOf(source) };
}

/** One session's events. With no store, and until there is a first message, they are held in memory. */
export class SessionLog {
  readonly header: LogHeader;
  readonly #store: LogStore | undefined;
  readonly #name: string;
  #held: LoggedEvent[] = [];
  #writer: LogWriter | undefined;
  #isClosed = false;

  constructor(header: LogHeader, store: LogStore | undefined, name = header.id) {
    this.header = header;
    this.#store = store;
    this.#name = name;
  }

  /** Opens a stored log for appending. `fallback` stands in for a damaged first line. */
  static reopen(store: LogStore, fallback: LogHeader, name = fallback.id): { log: SessionLog; parsed: ParsedLog } {
    const { writer, parsed } = store.open(name);
    const log = new SessionLog({ ...(parsed.header ?? fallback), id: fallback.id }, store, name);
    log.#writer = writer;
    return { log, parsed };
  }

  /** Absent if the log is never stored. */
  get path(): string | undefined {
    return this.#store?.locate(this.#name);
  }

  get children(): LogStore | undefined {
    return this.#store?.childrenOf(this.#name);
  }

  get isStored(): boolean {
    return this.#writer !== undefined;
  }

  /** Stores all of the events, or throws and stores none. */
  append(events: readonly LoggedEvent[]): void {
    if (this.#isClosed) throw new Error('The session is closed.');
    if (this.#writer) this.#writer.append(events);
    else if (this.#store && events.some((event) => event.type === 'user')) {
      this.#writer = this.#store.create(this.#name, [this.header, ...this.#held, ...events]);
      this.#held = [];
    } else for (const event of events) this.#held.push(event);
  }

  events(): LoggedEvent[] {
    return this.#store && this.isStored ? this.#store.read(this.#name).events : [...this.#held];
  }

  sync(): void {
    this.#writer?.sync();
  }

  close(): void {
    this.#isClosed = true;
    this.#writer?.close();
    this.#writer = undefined;
  }
}
