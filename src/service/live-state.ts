import type { SessionEvent } from '../core/events.ts';
import type { Card, View } from '../core/ui.ts';
import { tailOf } from '../util/index.ts';
import { Listeners } from './listeners.ts';

const MAX_REMARKS = 100;
const OUTPUT_CHARS = 16_000;

/** Something said to the user that is no part of the log. `echo` is a command's own line. */
export type Said = { kind: 'echo' | 'warning' | 'complaint'; text: string } | { kind: 'view'; view: View };

/** `after` is the logged event that it follows. */
export type Remark = Said & { id: string; after: number };

/** What a session's live events add up to: all that a client which comes late can't learn from the log. */
export class LiveState {
  readonly badges = new Map<string, string>();
  readonly panels = new Map<string, View>();
  readonly cards = new Map<string, Card>();
  /** The latest output of each running call. */
  readonly outputs = new Map<string, string>();
  /** The latest ones. */
  readonly remarks: Remark[] = [];
  readonly onRemark = new Listeners<Remark>();
  /** What has been streamed since the last request, and is not yet in the log. */
  reply = { text: '', reasoning: '' };
  /** What a feature says that the session is working on, and how far a long wait has come. */
  doing: string | undefined;
  progress: string | undefined;
  retry: { error: string; attempt: number; attempts: number } | undefined;
  readonly #position: () => number;
  readonly #since = Date.now().toString(36);
  #count = 0;

  constructor(position: () => number) {
    this.#position = position;
  }

  remark(said: Said): void {
    const remark = { ...said, id: `${this.#since}.${++this.#count}`, after: this.#position() };
    if (this.remarks.push(remark) > MAX_REMARKS) this.remarks.shift();
    this.onRemark.tell(remark);
  }

  onEvent(event: SessionEvent): void {
    switch (event.type) {
      case 'delta':
        if (event.kind !== 'call') this.reply[event.kind] += event.text;
        break;
      case 'request':
      case 'retry':
      case 'assistant':
      case 'turn_end':
        this.reply = { text: '', reasoning: '' };
        this.retry = event.type === 'retry' ? event : undefined;
        this.progress = undefined;
        break;
      case 'output':
        this.outputs.set(event.callId, tailOf((this.outputs.get(event.callId) ?? '') + event.text, OUTPUT_CHARS));
        break;
      case 'result':
        this.outputs.delete(event.message.callId);
        break;
      case 'doing':
      case 'progress':
        this[event.type] = event.text;
        break;
      case 'badge':
        put(this.badges, event.id, event.text);
        break;
      case 'panel':
        put(this.panels, event.id, event.view);
        break;
      case 'card':
        put(this.cards, event.id, event.card);
        break;
      case 'show':
        if (!('seq' in event)) this.remark({ kind: 'view', view: event.view });
        break;
      case 'warning':
        this.remark({ kind: 'warning', text: event.text });
        break;
    }
  }
}

function put<T>(map: Map<string, T>, id: string, value: T | undefined): void {
  if (value) map.set(id, value);
  else map.delete(id);
}
