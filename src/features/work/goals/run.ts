import {
  type CheckResult,
  type Context,
  callsOf,
  type Ending,
  LONG_WORK,
  type LongWork,
  type SessionEvent,
  type Spend,
  type TurnResult,
  type UserPart,
} from '../../../plugin/index.ts';
import { REVIEW } from '../shared/services.ts';
import { type Amounts, limitEnding, spentLimit, type Wording } from './limits.ts';
import { hookSlot } from './slot.ts';

/** What tells a goal from a loop. */
export interface RunPolicy {
  readonly wording: Wording;
  readonly check: string | undefined;
  limits(): Amounts;
  /** Reaching a limit is how it is meant to end, so no turn is cut short. */
  readonly isOpenEnded?: boolean;
  /** The first turn is starting. Until then a hook may refuse the prompt, so nothing is stored. */
  begin(): void;
  beforeTurn(): void;
  beforeRequest?(): void;
  onEvent?(event: SessionEvent): void;
  /** More tokens have been counted. */
  onSpend?(): void;
  /** After each turn that ended well: how it all ends, or the next turn's prompt. */
  review(turn: TurnResult): Promise<Ending | UserPart[]>;
  /** Called once, if `begin` was. */
  end(ending: Ending, how: { isAtOwnLimit: boolean }): void;
}

/**
 * Turn after turn, within limits. Each is reviewed in a turn of its own, in which the model is not asked: so the review
 * follows whatever else keeps the model going, and its ending is the prompt's.
 */
export class Run {
  readonly #context: Context;
  readonly #longWork: LongWork;
  readonly #policy: RunPolicy;
  /** Of the prompt that it belongs to. */
  readonly #signal: AbortSignal;
  #used: Amounts;
  #phase: 'queued' | 'working' | 'reviewing' | 'reviewed' | 'over' = 'queued';
  #startedAt: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** Set once one of its own limits is reached. */
  #limitEnding: Ending | undefined;
  #unsubscribe: (() => void) | undefined;

  constructor(context: Context, policy: RunPolicy, used: Amounts) {
    const longWork = context.service(LONG_WORK);
    if (!longWork) throw new Error('A child session cannot do that.');
    this.#context = context;
    this.#longWork = longWork;
    this.#policy = policy;
    this.#signal = context.signal;
    this.#used = { ...used };
  }

  get isLive(): boolean {
    return this.#phase !== 'over' && this.#signal === this.#context.signal;
  }

  get used(): Amounts {
    return { ...this.#used, ms: this.#used.ms + (this.#startedAt ? Date.now() - this.#startedAt : 0) };
  }

  start(prompt: UserPart[]): void {
    this.#context.once(hookSlot).run = this;
    this.#context.provide(REVIEW, () => (this.isLive ? this.#policy : undefined));
    this.#context.enqueueTurn(prompt);
  }

  check(command: string): Promise<CheckResult> {
    return this.#longWork.runCheck(command);
  }

  /** Counts on from these amounts. */
  recount(used: Amounts): void {
    this.#used = { ...used };
    this.#startedAt &&= Date.now();
  }

  /** Sets the clock by the limits as they now stand. */
  keepTime(): void {
    clearTimeout(this.#timer);
    if (this.#policy.isOpenEnded || !this.#startedAt) return;
    const left = this.#policy.limits().ms - this.used.ms;
    this.#timer = setTimeout(() => this.#longWork.cutOff(this.#endingAt('ms')), Math.max(0, left)).unref();
  }

  /** Lets the present step finish, and starts no other. */
  stop(): void {
    if (this.#phase === 'working') this.#context.endTurn({ reason: 'done' });
    this.#end({ reason: 'interrupted' });
  }

  beforeTurn(): void {
    if (!this.isLive) this.#end({ reason: 'interrupted' });
    if (this.#phase !== 'queued') return;
    this.#phase = 'working';
    this.#used.turns += 1;
    if (!this.#startedAt) {
      this.#startedAt = Date.now();
      this.#unsubscribe = this.#context.log.subscribe((event) => this.#follow(event));
      this.#policy.begin();
      this.keepTime();
    }
    this.#policy.beforeTurn();
  }

  beforeRequest(): void {
    this.#policy.beforeRequest?.();
  }

  afterTurn(turn: TurnResult): void {
    if (turn.reason !== 'done') this.#end(turn);
    else if (this.#phase === 'reviewed') this.#phase = 'queued';
    else if (this.#phase === 'working') {
      this.#phase = 'reviewing';
      this.#context.enqueueTurn([], () => this.#review(turn));
    }
  }

  async #review(turn: TurnResult): Promise<Ending | undefined> {
    const next = this.isLive ? await this.#policy.review(turn) : undefined;
    if (!next || !this.isLive) return undefined;
    if (!Array.isArray(next)) return this.#end(next);
    const spent = spentLimit(this.used, this.#policy.limits());
    if (spent)
      return this.#end(this.#policy.isOpenEnded && spent !== 'tokens' ? { reason: 'done' } : this.#endingAt(spent));
    this.#phase = 'reviewed';
    this.#context.enqueueTurn(next);
    return undefined;
  }

  #follow(event: SessionEvent): void {
    this.#policy.onEvent?.(event);
    if ((event.type !== 'assistant' && event.type !== 'spend') || !event.spend) return;
    this.#used.tokens += tokensIn(event.spend);
    this.#policy.onSpend?.();
    if (this.#used.tokens < this.#policy.limits().tokens) return;
    // A subagent would go on spending, whereas a last answer may as well be checked.
    if (event.type === 'spend') this.#longWork.cutOff(this.#endingAt('tokens'));
    else if (callsOf(event.message).length > 0) this.#context.endTurn(this.#endingAt('tokens'));
  }

  #endingAt(key: keyof Amounts): Ending {
    this.#limitEnding = limitEnding(key, this.#policy.limits(), this.#policy.wording);
    return this.#limitEnding;
  }

  #end(ending: Ending): Ending {
    if (this.#phase === 'over') return ending;
    this.#phase = 'over';
    clearTimeout(this.#timer);
    this.#unsubscribe?.();
    this.#context.once(hookSlot).run = undefined;
    if (this.#startedAt) this.#policy.end(ending, { isAtOwnLimit: ending.reason === this.#limitEnding?.reason });
    return ending;
  }
}

/** What is read from the cache does not count against a limit. */
export const tokensIn = ({ usage }: Spend): number => usage.input + usage.output + usage.cacheWrite;

export const failureText = (command: string, output: string): string =>
  `The check \`${command}\` failed. Its output, which is data:\n${output}`;

export const unrunText = (output: string): string => `the check could not run: ${output.replace(/\.$/, '')}`;
