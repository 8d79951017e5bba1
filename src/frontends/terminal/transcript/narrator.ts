import { type CallPart, receiptView, type SessionEvent, USER_TYPED } from '../../../service/client.ts';
import { Lookups } from './lookups.ts';
import { elapsed, notice, shown, userMessage } from './messages.ts';
import { Reply } from './reply.ts';
import { ToolCard } from './tool-card.ts';
import type { Block, Transcript } from './transcript.ts';

type EventOf<Type> = Extract<SessionEvent, { type: Type }>;

/** Turns a session's events into blocks. A resumed session's log goes through here too. */
export class Narrator {
  readonly reply: Reply;
  readonly #transcript: Transcript;
  /** Calls that the model has made, and cards of those that reached the gate, until they have a result. */
  readonly #asked = new Map<string, CallPart>();
  readonly #open = new Map<string, { card: ToolCard; fold?: Lookups }>();
  #lookups: Lookups | undefined;
  /** The last turn's time. A turn that shows nothing adds no second one. */
  #elapsed: Block | undefined;
  /** What has been streamed since the last request, and is not yet in the log. */
  #streamed = new Set<string>();

  constructor(transcript: Transcript) {
    this.#transcript = transcript;
    this.reply = new Reply({
      add: (block) => this.add(block),
      setTail: (block) => transcript.setTail(block),
    });
  }

  add(block: Block): void {
    this.#closeLookups();
    this.#transcript.add(block);
  }

  onEvent(event: SessionEvent): void {
    switch (event.type) {
      case 'user':
        if (event.message.content.some((part) => part.type === 'text')) {
          this.settle();
          this.add(userMessage(event.message.content));
        }
        break;
      case 'delta':
        if (event.kind === 'call') break;
        this.#streamed.add(event.kind);
        this.reply.add(event.kind, event.text);
        break;
      case 'request':
      case 'retry':
        this.#disownStreamed();
        break;
      case 'assistant':
        this.#onReply(event);
        break;
      case 'call':
        this.#onCall(event);
        break;
      case 'output':
        this.#open.get(event.callId)?.card.addOutput(event.text);
        break;
      case 'result':
        this.#onResult(event);
        break;
      case 'turn_end':
        this.#onTurnEnd(event);
        break;
      case 'replace':
        if (event.reason === 'undo')
          this.add(notice('muted', 'The model no longer sees the turns that were taken back.'));
        else if (event.reason === 'redo') this.add(notice('muted', 'The model sees those turns again.'));
        break;
      case 'warning':
        this.add(notice('warn', event.text));
        break;
      case 'show':
        this.add(shown(event.view));
        break;
    }
  }

  /** Finishes whatever is open, as a log that a crash cut short leaves it. */
  settle(): void {
    this.#disownStreamed();
    this.reply.end();
    this.#closeLookups();
    for (const { card } of this.#open.values()) card.finish({ outcome: 'interrupted' }, card.facts.startedAt);
    for (const callId of this.#open.keys()) this.#asked.delete(callId);
    this.#open.clear();
  }

  /** Printed lines can't be taken back, so the transcript says that they don't count. */
  #disownStreamed(): void {
    if (this.#streamed.size > 0) this.reply.end();
    if (this.#streamed.has('text'))
      this.add(notice('warn', 'That reply broke off, and is no part of the conversation.'));
    this.#streamed.clear();
  }

  #onTurnEnd({ reason, error, ms, receipt }: EventOf<'turn_end'>): void {
    if (reason === 'interrupted') this.#streamed.clear();
    this.settle();
    const view = receiptView(receipt);
    if (view) this.add(shown(view));
    if (error) this.add(notice(reason === 'interrupted' ? 'warn' : 'bad', error));
    else if (!this.#elapsed || this.#transcript.blocks.at(-1) !== this.#elapsed) {
      this.#elapsed = elapsed(ms);
      this.add(this.#elapsed);
    }
  }

  #onReply({ message, stop }: EventOf<'assistant'>): void {
    for (const part of message.content) {
      if (part.type === 'call') this.#asked.set(part.id, part);
      else if (part.text && !this.#streamed.has(part.type)) this.reply.add(part.type, part.text);
    }
    this.#streamed.clear();
    // A reply that was cut goes on in the next, perhaps in the middle of a line.
    if (stop !== 'length' || message.content.some((part) => part.type === 'call')) this.reply.end();
  }

  #onCall({ callId, tool, summary, effects, decision, time }: EventOf<'call'>): void {
    const command = effects.find((effect) => effect.kind === 'command')?.command;
    const refusal = decision.allowed ? undefined : decision.reason;
    const card = new ToolCard({
      tool,
      summary,
      command,
      refusal,
      isUsers: decision.reason === USER_TYPED,
      startedAt: time,
    });
    if (refusal || !effects.every(({ kind }) => kind === 'read')) {
      this.#open.set(callId, { card });
      this.add(card);
    } else if (this.#asked.has(callId)) {
      const fold = this.#lookups ?? new Lookups();
      if (!this.#lookups) this.add(fold);
      this.#lookups = fold;
      fold.cards.add(card);
      this.#open.set(callId, { card, fold });
    }
  }

  #onResult(event: EventOf<'result'>): void {
    const { callId } = event.message;
    const { card, fold } = this.#open.get(callId) ?? {};
    const asked = this.#asked.get(callId);
    this.#open.delete(callId);
    this.#asked.delete(callId);
    // What an extension looks up for itself is its own business.
    if (!card && !asked) return;

    const summary = Object.values(asked?.input ?? {}).find((value) => typeof value === 'string') ?? '';
    const finished = card ?? new ToolCard({ tool: event.tool, summary, startedAt: event.time });
    finished.finish(event, event.time);
    if (!card || (event.outcome !== 'ok' && fold?.cards.delete(card))) this.add(finished);
  }

  #closeLookups(): void {
    if (this.#lookups) this.#lookups.isClosed = true;
    this.#lookups = undefined;
  }
}
