// What a person sees of a session. The terminal, the browser, an editor, the export and the trace all draw these items.
// It needs nothing of Node, since the browser's page runs it too.
import type { Effect } from '../core/action.ts';
import type { Ending, LoggedEvent, Outcome, Receipt, ResultRecord } from '../core/events.ts';
import { type Decision, USER_TYPED } from '../core/gate.ts';
import type { CallPart, UserPart } from '../core/messages.ts';
import type { View } from '../core/ui.ts';
import type { JsonObject } from '../util/index.ts';
import { keptUpTo, TakenBack } from './taken-back.ts';

export interface CallItem {
  kind: 'call';
  callId: string;
  tool: string;
  summary: string;
  input: JsonObject;
  /** A call that never reached the gate, such as a malformed one, has no effects and no decision. */
  effects: readonly Effect[];
  decision?: Decision;
  command?: string;
  /** An `extension` made it unasked by the model, or the `user` typed it. */
  by: 'model' | 'extension' | 'user';
  /** It was allowed, and only reads. */
  isLookup: boolean;
  status: 'running' | Outcome;
  /** Absent while it runs, and where a crash cut it off. */
  result?: ResultRecord;
  ms: number;
}

type Content =
  | { kind: 'user'; parts: UserPart[] }
  /** `added` is the latest piece of `text`, which a reply that was cut off gains from the next. */
  | { kind: 'reply' | 'reasoning'; text: string; added: string }
  | CallItem
  | { kind: 'view'; view: View }
  | { kind: 'undo' | 'redo' }
  | ({ kind: 'ending'; ms: number; receipt?: Receipt } & Ending);

/** An item is replaced, never changed, and keeps its `index` in the list. */
export type Item = Content & { index: number; seq: number; time: number };

export type ItemOf<Kind> = Item & { kind: Kind };

type Whole = 'user' | 'assistant' | 'call' | 'result' | 'turn_end' | 'show';

/** As much of a logged event as a transcript needs. */
export type TranscriptEvent =
  | Extract<LoggedEvent, { type: Whole }>
  | { type: 'replace'; seq: number; time: number; reason: string; keptUpTo: number }
  | { type: Exclude<LoggedEvent['type'], Whole | 'replace'>; seq: number; time: number };

type EventOf<Type> = Extract<TranscriptEvent, { type: Type }>;

/** For a front end that can't take away what it has shown. */
export const REWRITE_NOTICES = {
  undo: 'The model no longer sees the turns that were taken back.',
  redo: 'The model sees those turns again.',
};

/** What an extension looks up for itself is its own business. */
export const isShown = (item: Item): boolean => item.kind !== 'call' || item.by !== 'extension' || !item.isLookup;

export class Transcript {
  readonly items: Item[] = [];
  readonly #takenBack = new TakenBack();
  /** The model's calls that have no result yet. */
  readonly #asked = new Map<string, CallPart>();
  readonly #running = new Map<string, ItemOf<'call'>>();
  #isReplyCut = false;

  /** Of a log that nothing is being added to. */
  static of(events: readonly LoggedEvent[]): Transcript {
    const transcript = new Transcript();
    for (const event of events) transcript.apply(event);
    transcript.settle();
    return transcript;
  }

  /** Whether the model has made this call, and it has no result yet. */
  isAsked(callId: string): boolean {
    return this.#asked.has(callId);
  }

  isTakenBack({ seq }: Pick<Item, 'seq'>): boolean {
    return this.#takenBack.has(seq);
  }

  /** Gives the items that are new or have changed. */
  apply(event: TranscriptEvent | LoggedEvent): Item[] {
    switch (event.type) {
      case 'user': {
        const parts = event.message.content;
        return parts.every(({ type }) => type === 'note')
          ? []
          : [...this.settle(), this.#add(event, { kind: 'user', parts })];
      }
      case 'assistant':
        return this.#onReply(event);
      case 'call':
        return [this.#onCall(event)];
      case 'result':
        return this.#onResult(event);
      case 'show':
        return [this.#add(event, { kind: 'view', view: event.view })];
      case 'turn_end': {
        const { reason, error, ms, receipt } = event;
        return [...this.settle(), this.#add(event, { kind: 'ending', reason, error, ms, receipt })];
      }
      case 'replace': {
        const { seq, reason } = event;
        this.#takenBack.apply(seq, reason, 'remove' in event ? keptUpTo(event) : event.keptUpTo);
        const kind = reason === 'rewind' ? 'undo' : reason;
        return kind === 'undo' || kind === 'redo' ? [this.#add(event, { kind })] : [];
      }
      default:
        return [];
    }
  }

  /** Ends the calls that will have no result, as a crash leaves them, and gives those. */
  settle(): Item[] {
    const cut = Array.from(this.#running.values(), (call) => this.#put({ ...call, status: 'interrupted' as const }));
    for (const { callId } of cut) this.#asked.delete(callId);
    this.#running.clear();
    return cut;
  }

  #add<T extends Content>({ seq, time }: TranscriptEvent | LoggedEvent, content: T): T & Item {
    return this.#put({ ...content, index: this.items.length, seq, time } as T & Item);
  }

  #put<T extends Item>(item: T): T {
    this.items[item.index] = item;
    return item;
  }

  #onReply(event: EventOf<'assistant'>): Item[] {
    const changed: Item[] = [];
    for (const part of event.message.content) {
      const last = this.items.at(-1);
      if (part.type === 'call') this.#asked.set(part.id, part);
      // It goes on, perhaps in the middle of a line.
      else if (part.type === 'text' && this.#isReplyCut && last?.kind === 'reply')
        changed.push(this.#put({ ...last, text: last.text + part.text, added: part.text }));
      else if (part.text.trim())
        changed.push(
          this.#add(event, { kind: part.type === 'text' ? 'reply' : 'reasoning', text: part.text, added: part.text }),
        );
    }
    this.#isReplyCut = event.stop === 'length';
    return changed;
  }

  #onCall(event: EventOf<'call'>): Item {
    const { callId, tool, summary, input, effects = [], decision } = event;
    // Older logs tell a typed command only by its reason.
    const isTyped = event.typed ?? decision?.reason === USER_TYPED;
    const call = this.#add(event, {
      kind: 'call',
      callId,
      tool,
      summary,
      input,
      effects,
      decision,
      command: effects.find((effect) => effect.kind === 'command')?.command,
      by: isTyped ? 'user' : this.#asked.has(callId) ? 'model' : 'extension',
      isLookup: decision?.allowed === true && effects.every(({ kind }) => kind === 'read'),
      status: 'running',
      ms: 0,
    });
    this.#running.set(callId, call);
    return call;
  }

  #onResult(result: EventOf<'result'>): Item[] {
    const { callId } = result.message;
    const [call, asked] = [this.#running.get(callId), this.#asked.get(callId)];
    this.#running.delete(callId);
    this.#asked.delete(callId);
    const end = { status: result.outcome, result };
    if (call) return [this.#put({ ...call, ...end, ms: Math.max(0, result.time - call.time) })];
    if (!asked) return [];
    const { input } = asked;
    const summary = Object.values(input ?? {}).find((value) => typeof value === 'string') ?? '';
    const ungated = {
      kind: 'call',
      callId,
      tool: result.tool,
      summary,
      input,
      effects: [],
      by: 'model',
      isLookup: false,
      ms: 0,
    } as const;
    return [this.#add(result, { ...ungated, ...end })];
  }
}
