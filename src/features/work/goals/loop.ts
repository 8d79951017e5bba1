import {
  BROUGHT_BACK,
  type Context,
  type Ending,
  type Entry,
  SET_ASIDE,
  type TurnResult,
  toContent,
  type UserPart,
} from '../../../plugin/index.ts';
import { headOf, plural, UsageError } from '../../../util/index.ts';
import { isOnlyControl, type Order, parseDuration, parseLimit, parseOrder } from './arguments.ts';
import { type Amounts, DEFAULT_LIMITS, HIGHEST_LIMITS, NOTHING } from './limits.ts';
import { failureText, Run, type RunPolicy, unrunText } from './run.ts';

const RECORD = 'loop';
const VERSION = 1;
const DEFAULT_ROUNDS = 10;
const MAX_ANSWER_CHARS = 4000;

/** With a `position`, the conversation as it was there is hidden. */
interface Stored {
  version: number;
  position?: number;
}

export async function loop(args: string, context: Context): Promise<void> {
  const order = parseOrder(args);
  const [, first = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(order.text) ?? [];
  const option = /^\d+$/.test(first) ? 'turns' : parseDuration(first) === undefined ? undefined : 'time';
  const text = option ? rest : order.text;
  if (!text || isOnlyControl(order.text))
    throw new UsageError(
      'Give a prompt, as in: /loop 5 fix the next failing test --verify "npm test". Esc stops a loop.',
    );
  const given = { ...(option && parseLimit(option, first, 'The first word')), ...order.limits };
  // Whoever gives one of count and time does not expect the other to come first.
  const others = given.turns || given.ms ? HIGHEST_LIMITS : { ...HIGHEST_LIMITS, turns: DEFAULT_ROUNDS };
  const limits = { ...others, tokens: DEFAULT_LIMITS.tokens, ...given };
  const attachments = await context.gate.attachments(text);
  context.signal.throwIfAborted();
  new Loop(context.once(itself), { ...order, text }, limits).run.start([...attachments, ...toContent(text)]);
}

/** A command's context is bound to its prompt's signal, and so could not tell when that prompt is over. */
const itself = (context: Context): Context => context;

/** Brings back a conversation that a crash left hidden. */
export function recoverLoop(context: Context): void {
  bringBack('It was cut short, and may have left work half done.', context);
}

/** The loop's prompt, with the notes that were waiting then, such as a hook's. Pins come back by themselves. */
function askedAfter(position: number, context: Context): UserPart[] {
  const first = context.log.events().find(({ type, seq }) => type === 'user' && seq > position);
  const parts = first?.type === 'user' ? first.message.content : [];
  return parts.filter((part) => part.type !== 'note' || (part.kind !== RECORD && !context.log.pinned(part.kind)));
}

function bringBack(outcome: string, context: Context): void {
  const { version, position } = context.records(RECORD).at(-1) as Stored;
  if (version !== VERSION || position === undefined) return;
  const text = `The user had the prompt below repeated with /loop, in fresh contexts that you no longer see. ${outcome}`;
  const content: UserPart[] = [{ type: 'note', kind: RECORD, text }, ...askedAfter(position, context)];
  const told: Entry = { seq: context.log.position, message: { role: 'user', content } };
  context.replace({
    reason: BROUGHT_BACK,
    remove: [[0, told.seq]],
    insert: [...context.log.historyAt(position), told],
  });
  context.record(RECORD, { version: VERSION } satisfies Stored);
}

/**
 * Every round starts from the first round's message, and adds only a note. So the rounds share the provider's cache,
 * and are one turn to /undo, which never lands on a point where the conversation was hidden.
 */
class Loop implements RunPolicy {
  readonly run: Run;
  readonly isOpenEnded: boolean;
  readonly wording = {
    turn: 'round',
    atLimit: (limit: string): string =>
      `The loop stopped at its limit of ${limit}${this.isOpenEnded ? '' : ', and the check has not passed'}.`,
  };
  readonly #context: Context;
  readonly #order: Order;
  readonly #limits: Amounts;
  #opening: Entry[] | undefined;
  #answer = '';
  #failure: string | undefined;

  constructor(context: Context, order: Order, limits: Amounts) {
    this.#context = context;
    this.#order = order;
    this.#limits = limits;
    this.isOpenEnded = !order.check;
    this.run = new Run(context, this, NOTHING);
  }

  get check(): string | undefined {
    return this.#order.check;
  }

  limits(): Amounts {
    return this.#limits;
  }

  begin(): void {
    const { position } = this.#context.log;
    this.#context.record(RECORD, { version: VERSION, position } satisfies Stored);
  }

  beforeTurn(): void {
    const context = this.#context;
    const [round, most] = [this.run.used.turns, this.#limits.turns];
    const isCounted = most < HIGHEST_LIMITS.turns;
    context.replace({ reason: SET_ASIDE, remove: [[0, context.log.position]], insert: this.#opening ?? [] });
    context.ui.badge(RECORD, `loop ${round}${isCounted ? `/${most}` : ''}`);
    if (round > 1)
      context.ui.show({ kind: 'text', text: `Round ${round}${isCounted ? ` of ${most}` : ''}`, tones: ['accent'] });
    else if (this.#order.check)
      context.note(
        RECORD,
        `When you stop, the user's check \`${this.#order.check}\` is run. The aim is that it passes.`,
      );
  }

  beforeRequest(): void {
    this.#opening ??= [...this.#context.history()];
  }

  async review({ text }: TurnResult): Promise<Ending | UserPart[]> {
    const { check } = this.#order;
    this.#answer = text;
    if (check) {
      const { outcome, output } = await this.run.check(check);
      this.#failure = outcome === 'failed' ? failureText(check, output) : undefined;
      if (outcome === 'passed') return { reason: 'done' };
      if (outcome === 'unrun') return { reason: 'blocked', error: `The loop stopped, because ${unrunText(output)}.` };
    }
    const lead = `This is round ${this.run.used.turns + 1} of that prompt. What earlier rounds did is in the project's files.`;
    return [{ type: 'note', kind: RECORD, text: [lead, this.#failure].filter(Boolean).join('\n') }];
  }

  end({ reason, error }: Ending): void {
    const context = this.#context;
    const rounds = plural(this.run.used.turns, 'round');
    const success = this.isOpenEnded ? `The loop ran ${rounds}.` : `The check passed after ${rounds}.`;
    const outcome = [
      reason === 'done' ? success : `It ended in round ${this.run.used.turns}: ${error}`,
      this.#answer && `The last answer:\n${headOf(this.#answer, MAX_ANSWER_CHARS)}`,
      this.#failure,
    ];
    context.ui.badge(RECORD, undefined);
    bringBack(outcome.filter(Boolean).join('\n'), context);
    if (reason === 'done') context.ui.show({ kind: 'text', text: success, tones: ['good'] });
  }
}
