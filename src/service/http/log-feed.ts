import { oneLine } from '../../util/index.ts';
import { type ClientSession, keptUpTo, type LoggedEvent, textOf } from '../client.ts';
import { titleOf } from '../stored-sessions.ts';
import type { PublicEvent } from './protocol.ts';

/** One session's log as clients get it. They all read this one copy, each from its own place. */
export class LogFeed {
  /** In order, though a damaged log leaves gaps. */
  readonly #events: PublicEvent[] = [];
  /** An earlier listener may log an event while it is told of another, and the later one then comes first. */
  readonly #early = new Map<number, LoggedEvent>();
  readonly #records = new Map<string, unknown>();
  readonly #sessionId: string;
  #firstPrompt = '';
  position: number;

  constructor(session: ClientSession) {
    this.#sessionId = session.id;
    for (const event of session.events()) this.#keep(event);
    this.position = session.context.log.position;
  }

  get title(): string {
    return oneLine(titleOf(this.#sessionId, (name) => this.#records.get(name)) ?? this.#firstPrompt);
  }

  add(event: LoggedEvent): void {
    this.#early.set(event.seq, event);
    for (let next = this.#early.get(this.position + 1); next; next = this.#early.get(this.position + 1)) {
      this.#early.delete(++this.position);
      this.#keep(next);
    }
  }

  *after(seq: number): Iterable<PublicEvent> {
    const events = this.#events;
    for (let at = events.findLastIndex((event) => event.seq <= seq) + 1; at < events.length; at += 1)
      yield events[at] as PublicEvent;
  }

  #keep(event: LoggedEvent): void {
    this.#events.push(publicForm(event));
    if (event.type === 'record') this.#records.set(event.name, event.data);
    else if (event.type === 'user') this.#firstPrompt ||= textOf(event.message.content);
  }
}

function publicForm(event: LoggedEvent): PublicEvent {
  const { seq, time } = event;
  switch (event.type) {
    case 'user': {
      const content = event.message.content.flatMap((part) =>
        part.type !== 'note' ? part : part.path ? { ...part, text: '', seen: undefined } : [],
      );
      return { ...event, message: { role: 'user', content } };
    }
    case 'assistant': {
      const content = event.message.content.map((part) => ({ ...part, replay: undefined }));
      return { ...event, message: { role: 'assistant', content } };
    }
    case 'replace':
      return { type: 'replace', seq, time, reason: event.reason, keptUpTo: keptUpTo(event) };
    case 'show':
    case 'call':
    case 'result':
    case 'turn_end':
      return event;
    default:
      return { type: event.type, seq, time };
  }
}
