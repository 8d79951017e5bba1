import type { EndReason, Entry, Epoch, LoggedEvent, Replacement } from '../core/events.ts';
import type { PermissionMode } from '../core/gate.ts';
import { type CallPart, callsOf, type Message, type NotePart, withoutReasoning } from '../core/messages.ts';
import type { Effort } from '../core/model.ts';
import { estimatePart, estimateTokens } from '../core/tokens.ts';
import { addSpend, promptTokens, type Spend } from '../core/usage.ts';
import { keptUpTo, TakenBack } from './taken-back.ts';

/** A session's state: a fold over its log, with no side effects. */
export class SessionState {
  seq = 0;
  epoch: Epoch | undefined;
  model: string | undefined;
  /** The latest that the user chose within the session. */
  chosenModel: string | undefined;
  mode: PermissionMode | undefined;
  effort: Effort | undefined;
  /** Appended to in place. A rewrite makes a new array. */
  history: Entry[] = [];
  /** Why the latest turn ended. */
  lastEnding: EndReason | undefined;
  /** Content hashes by real path: what the model has seen, and what extensions have. */
  readonly seen = new Map<string, string>();
  readonly seenAside = new Map<string, string>();
  readonly records = new Map<string, unknown[]>();
  /** The sequence number of each of those. */
  readonly #recordedAt = new Map<string, number[]>();
  readonly #takenBack = new TakenBack();
  readonly pins = new Map<string, string>();
  readonly spend = new Map<string, Spend>();
  readonly callIds = new Set<string>();
  /** Calls that were let through and have no result yet, with the real names of their tools. */
  readonly running = new Map<string, string>();
  /** The latest note of each kind that is still in the history. */
  readonly #told = new Map<string, string>();
  /** `tokens` is the size of the first `length` entries of `history`. */
  #measured = { tokens: 0, history: this.history, length: 0 };

  apply(event: LoggedEvent): void {
    this.seq = Math.max(this.seq, event.seq);
    switch (event.type) {
      case 'epoch':
        this.epoch = event;
        this.model = event.model;
        this.history = stripReasoningFrom(0, this.history);
        break;
      case 'user':
        this.#add(event);
        for (const part of event.message.content) {
          for (const { realPath, hash } of (part.type === 'note' && part.seen) || []) this.seen.set(realPath, hash);
        }
        break;
      case 'assistant':
        this.#add(event);
        if (!event.spend) break;
        addSpend(this.spend, event.spend);
        this.#measured = {
          tokens: promptTokens(event.spend.usage) + event.spend.usage.output,
          history: this.history,
          length: this.history.length,
        };
        break;
      case 'call':
        if (event.decision?.allowed) this.running.set(event.callId, event.tool);
        break;
      case 'result':
        this.running.delete(event.message.callId);
        if (!event.aside) this.#add(event);
        for (const { realPath, hash } of event.message.seen ?? []) {
          (event.aside ? this.seenAside : this.seen).set(realPath, hash);
        }
        break;
      case 'replace':
        this.#takenBack.apply(event.seq, event.reason, keptUpTo(event));
        this.history = replaced(this.history, event);
        this.#told.clear();
        for (const { message } of this.history) this.#index(message);
        break;
      case 'turn_end':
        this.lastEnding = event.reason;
        break;
      case 'mode':
        this.mode = event.mode;
        break;
      case 'model':
        this.model = this.chosenModel = event.model;
        break;
      case 'effort':
        this.effort = event.effort;
        break;
      case 'pin':
        if (event.text === undefined) this.pins.delete(event.kind);
        else this.pins.set(event.kind, event.text);
        break;
      case 'spend':
        addSpend(this.spend, event.spend);
        break;
      case 'record':
        if (!this.records.get(event.name)?.push(event.data)) this.records.set(event.name, [event.data]);
        if (!this.#recordedAt.get(event.name)?.push(event.seq)) this.#recordedAt.set(event.name, [event.seq]);
        break;
    }
  }

  /** The records of that name, less those of the turns that were taken back. */
  standing(name: string, within: 'session' | 'conversation'): unknown[] {
    const seqs = this.#recordedAt.get(name) ?? [];
    const counts = (seq = 0): boolean =>
      !this.#takenBack.has(seq) && (within === 'session' || !this.#takenBack.isSetAside(seq));
    return (this.records.get(name) ?? []).filter((_data, at) => counts(seqs[at]));
  }

  /** How full the model's window is: the provider's latest count, scaled by what a rewrite has changed since. */
  get contextTokens(): number {
    const { tokens, history, length } = this.#measured;
    if (history === this.history || tokens === 0) return tokens;
    const preamble = estimateTokens(JSON.stringify([this.epoch?.system, this.epoch?.tools]));
    const sizeOf = (entries: readonly Entry[]): number =>
      entries.flatMap(({ message }) => message.content.map(estimatePart)).reduce((sum, size) => sum + size, preamble);
    const scaled = Math.round((tokens * sizeOf(this.history)) / sizeOf(history.slice(0, length)));
    this.#measured = { tokens: scaled, history: this.history, length: this.history.length };
    return scaled;
  }

  /** Pinned notes that the model would not find in the history as they now stand. */
  untoldPins(): NotePart[] {
    return [...this.pins].flatMap(([kind, text]) =>
      this.#told.get(kind) === text ? [] : { type: 'note', kind, text },
    );
  }

  /** The calls of the last reply that have no result: the process died while they were due. */
  openCalls(): CallPart[] {
    const at = this.history.findLastIndex(({ message }) => message.role !== 'tool');
    const reply = this.history[at]?.message;
    if (reply?.role !== 'assistant') return [];
    const answered = this.history.slice(at + 1).map(({ message }) => message.role === 'tool' && message.callId);
    return callsOf(reply).filter((call) => !answered.includes(call.id));
  }

  #add({ seq, message }: Entry): void {
    this.history.push({ seq, message });
    this.#index(message);
  }

  #index({ content }: Message): void {
    for (const part of content) {
      if (part.type === 'note') this.#told.set(part.kind, part.text);
      else if (part.type === 'call') this.callIds.add(part.id);
    }
  }
}

/** The history as it was once the event numbered `seq` had happened. */
export function historyAt(seq: number, events: readonly LoggedEvent[]): Entry[] {
  const then = new SessionState();
  for (const event of events) if (event.seq <= seq) then.apply(event);
  return then.history;
}

export function replaced(history: readonly Entry[], { remove, insert }: Replacement): Entry[] {
  const kept = history.filter(({ seq }) => !remove.some(([from, to]) => seq >= from && seq <= to));
  const merged = [...kept, ...insert].sort((a, b) => a.seq - b.seq);
  const firstChange = merged.findIndex((entry, at) => entry !== history[at]);
  return firstChange === -1 ? merged : stripReasoningFrom(firstChange, merged);
}

/** Reasoning is bound to everything before it, and providers refuse it once that has changed. */
function stripReasoningFrom(start: number, history: Entry[]): Entry[] {
  return history.map((entry, at) =>
    at < start ? entry : { seq: entry.seq, message: withoutReasoning(entry.message) },
  );
}
