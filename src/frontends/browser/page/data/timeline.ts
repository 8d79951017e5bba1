import type { CallPart, UserPart, View } from '../../../../service/client.ts';
import { receiptView, textOf, USER_TYPED } from '../../../../service/portable.ts';
import type { PublicEvent, Remark } from '../../protocol.ts';

export type EventOf<Type> = Extract<PublicEvent, { type: Type }>;

export interface CallBlock {
  kind: 'call';
  callId: string;
  tool: string;
  summary: string;
  /** Absent for one that never reached the gate. */
  call?: EventOf<'call'>;
  result?: EventOf<'result'>;
  isRunning: boolean;
}

type Content =
  | { kind: 'user'; parts: UserPart[] }
  | { kind: 'reply' | 'reasoning' | 'plan' | 'echo' | 'aside' | 'warning' | 'complaint'; text: string }
  | { kind: 'view'; view: View }
  | { kind: 'ending'; ms: number; receipt?: View }
  | CallBlock;

/** One thing in the transcript. It is replaced, never changed, so that only what is new is drawn again. */
export type Block = Content & { key: string; seq: number };

/** A session's log and remarks, folded into blocks. */
export class Timeline {
  blocks: Block[] = [];
  /** Of the latest event. */
  seq = 0;
  lastAnswer = '';
  readonly #asked = new Map<string, CallPart>();
  readonly #remarked = new Set<string>();
  /** What each undo took away, for a redo to bring back. */
  readonly #undone: Block[][] = [];
  readonly #running = new Set<string>();
  #isReplyCut = false;
  #count = 0;

  addRemark({ id, after, ...said }: Remark): void {
    if (this.#remarked.has(id)) return;
    this.#remarked.add(id);
    const at = this.blocks.findLastIndex(({ seq }) => seq <= after) + 1;
    this.blocks.splice(at, 0, { ...said, key: id, seq: after });
  }

  add(event: PublicEvent): void {
    this.seq = event.seq;
    if (event.type === 'user' && event.message.content.some(({ type }) => type !== 'note')) {
      this.#settle();
      this.#push({ kind: 'user', parts: event.message.content });
    } else if (event.type === 'assistant') this.#onReply(event);
    else if (event.type === 'call') this.#onCall(event);
    else if (event.type === 'result') this.#onResult(event);
    else if (event.type === 'turn_end') this.#onTurnEnd(event);
    else if (event.type === 'replace') this.#onReplace(event);
  }

  #push(content: Content): void {
    this.blocks.push({ ...content, key: String(++this.#count), seq: this.seq });
  }

  #onReply({ message, stop }: EventOf<'assistant'>): void {
    for (const part of message.content) {
      const last = this.blocks.at(-1);
      if (part.type === 'call') this.#asked.set(part.id, part);
      else if (part.type === 'text' && this.#isReplyCut && last?.kind === 'reply')
        this.blocks.splice(-1, 1, { ...last, text: last.text + part.text });
      else if (part.text.trim()) this.#push({ kind: part.type === 'text' ? 'reply' : 'reasoning', text: part.text });
    }
    // It goes on in the next, perhaps in the middle of a line.
    this.#isReplyCut = stop === 'length';
    this.lastAnswer = textOf(message.content);
  }

  #onCall(call: EventOf<'call'>): void {
    const { callId, tool, summary, effects, decision } = call;
    const isLookup = decision.allowed && decision.reason !== USER_TYPED && effects.every(({ kind }) => kind === 'read');
    // What an extension looks up for itself is its own business.
    if (isLookup && !this.#asked.has(callId)) return;
    this.#running.add(callId);
    this.#push({ kind: 'call', callId, tool, summary, call, isRunning: true });
    // What its review showed is not in the log.
    const plan = tool === 'ExitPlanMode' && this.#asked.get(callId)?.input.plan;
    if (typeof plan === 'string' && plan.trim()) this.#push({ kind: 'plan', text: plan.trim() });
  }

  #onResult(result: EventOf<'result'>): void {
    const { callId } = result.message;
    const asked = this.#asked.get(callId);
    this.#asked.delete(callId);
    if (this.#running.has(callId)) this.#finish(callId, result);
    else if (asked) {
      const summary = Object.values(asked.input).find((value) => typeof value === 'string') ?? '';
      this.#push({ kind: 'call', callId, tool: result.tool, summary, result, isRunning: false });
    }
  }

  #finish(callId: string, result?: EventOf<'result'>): void {
    this.#running.delete(callId);
    const at = this.blocks.findLastIndex((block) => block.kind === 'call' && block.callId === callId);
    const block = this.blocks[at];
    if (block?.kind === 'call') this.blocks[at] = { ...block, result, isRunning: false };
  }

  /** A crash leaves calls with no result. */
  #settle(): void {
    for (const callId of this.#running) this.#finish(callId);
  }

  #onTurnEnd({ reason, error, ms, receipt }: EventOf<'turn_end'>): void {
    this.#settle();
    if (error) this.#push({ kind: reason === 'interrupted' ? 'warning' : 'complaint', text: error });
    const view = receiptView(receipt);
    if (view || (!error && this.blocks.at(-1)?.kind !== 'ending')) this.#push({ kind: 'ending', ms, receipt: view });
  }

  #onReplace({ reason, keptUpTo }: EventOf<'replace'>): void {
    if (reason === 'undo') {
      const at = this.blocks.findIndex(({ kind, seq }) => kind === 'user' && seq > keptUpTo);
      this.#undone.push(at === -1 ? [] : this.blocks.splice(at));
      this.#push({ kind: 'aside', text: 'Later turns were taken back' });
    } else if (reason === 'redo') {
      this.blocks = [...this.blocks, ...(this.#undone.pop() ?? [])].sort((a, b) => a.seq - b.seq);
      this.#push({ kind: 'aside', text: 'Those turns were brought back' });
    }
  }
}
