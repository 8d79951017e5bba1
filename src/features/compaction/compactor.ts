import type { Settings } from '../../config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import type { Entry } from '../../core/events.ts';
import type { Context } from '../../core/extension.ts';
import { formatTokens } from '../../core/format.ts';
import { isContent, type NotePart, type UserMessage } from '../../core/messages.ts';
import { oneLine } from '../../core/text.ts';
import { storeOutput } from '../../tools/fit-output.ts';
import { clearable, clearResults, startOfRecent } from './clearing.ts';
import { ledgerOf } from './ledger.ts';
import { Meter } from './meter.ts';
import { passagesOf, summarise } from './summarise.ts';

// Shares of the window.
/** The latest steps, which are left as they are. */
const RECENT = 0.2;
/** Every rewrite costs the cache, so one that frees less is not made. */
const WORTH_CLEARING = 0.15;
const WORTH_SUMMARISING = 0.05;
const MAX_LOOK_AHEAD = 0.1;

const MAX_FAILURES = 3;
const ASSUMED_WINDOW = 128_000;

/** Keeps the conversation inside the window: first by clearing old results, then by summarising older turns. */
export class Compactor {
  readonly meter: Meter;
  readonly #context: Context;
  readonly #settings: Required<NonNullable<Settings['compaction']>>;
  /** The user's words from here on are the current request. */
  #turnStart: number | undefined;
  #failures = 0;

  constructor(context: Context) {
    this.#context = context;
    this.meter = new Meter(context);
    this.#settings = { enabled: true, clearAt: 0.5, summariseAt: 0.85, ...(context.settings as Settings).compaction };
  }

  startTurn(): void {
    [this.#turnStart, this.#failures] = [this.#context.position, 0];
  }

  /** Before each request. It allows for a next step as large as the last. */
  async makeRoom(): Promise<void> {
    const { meter } = this;
    const { window } = meter;
    const { enabled, clearAt, summariseAt } = this.#settings;
    if (!enabled || !window || this.#failures >= MAX_FAILURES) return;
    const isPast = (share: number): boolean =>
      meter.used + Math.min(meter.growth, window * MAX_LOOK_AHEAD) > window * share;
    if (!isPast(Math.min(clearAt, summariseAt))) return;
    await this.#attempt(async () => {
      if (isPast(clearAt)) await this.#clear(window * RECENT, window * WORTH_CLEARING);
      if (isPast(summariseAt)) await this.#summarise({ window, keptTokens: window * RECENT, focus: '', mayCut: false });
    });
  }

  /** The server has refused a request as too long. Says whether the history is now shorter. */
  async recover(complaint: string): Promise<boolean> {
    const { meter } = this;
    const hasImages = this.#context
      .history()
      .some(({ message }) => message.content.some((part) => part.type === 'image'));
    // A 413 is about bytes, and images, which hold most of those, are taken out first.
    if (!this.#settings.enabled || (complaint.startsWith('413 ') && hasImages)) return false;
    meter.learnFrom(complaint);
    const { window = ASSUMED_WINDOW, used: before } = meter;
    const isFull = (): boolean => meter.used > window * this.#settings.summariseAt;
    await this.#attempt(async () => {
      await this.#clear(window * RECENT, 1);
      if (isFull())
        await this.#summarise({ window, keptTokens: window * RECENT, focus: '', mayCut: true }).catch(
          (error: unknown) => {
            if (meter.used >= before) throw error;
          },
        );
    });
    // What is left is the latest step alone.
    if (isFull()) await this.#attempt(() => this.#clear(0, 1));
    return meter.used < before;
  }

  /** For `/compact`. */
  async onRequest(focus: string): Promise<void> {
    const history = this.#context.history();
    if (!history.some(({ message }) => message.role === 'assistant'))
      return this.#context.ui.show('There is nothing to compact yet.');
    this.#turnStart = history.findLast(
      ({ message }) => message.role === 'user' && message.content.some(isContent),
    )?.seq;
    await this.#summarise({ window: this.meter.window ?? ASSUMED_WINDOW, keptTokens: 0, focus, mayCut: false }).catch(
      (error: unknown) => {
        throw new Error(`Nothing was compacted: ${messageOf(error)}`);
      },
    );
  }

  async #attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.#failures = 0;
    } catch (error) {
      this.#context.signal.throwIfAborted();
      this.#failures += 1;
      const next = this.#failures === MAX_FAILURES ? ' It is not tried again in this turn.' : '';
      this.#context.ui.warn(
        `Compaction failed, and the conversation is as it was: ${oneLine(messageOf(error), 300).replace(/\.$/, '')}.${next}`,
      );
    }
  }

  async #clear(keptTokens: number, leastSaving: number): Promise<void> {
    const history = this.#context.history();
    // Short of an emergency, a result that the model has not yet seen stays.
    const unseen =
      keptTokens > 0 ? history.findLastIndex(({ message }) => message.role === 'assistant') : history.length;
    const { results, tokens } = clearable(
      history.slice(0, Math.max(0, Math.min(unseen, startOfRecent(history, keptTokens, this.meter)))),
      this.meter,
    );
    if (tokens >= leastSaving) await clearResults(results, this.#context);
  }

  async #summarise({
    window,
    keptTokens,
    focus,
    mayCut,
  }: {
    window: number;
    keptTokens: number;
    focus: string;
    mayCut: boolean;
  }): Promise<void> {
    const context = this.#context;
    const { meter } = this;
    const history = context.history();
    const lastStep =
      history.at(-1)?.message.role === 'tool'
        ? history.findLastIndex(({ message }) => message.role === 'assistant')
        : history.length - 1;
    const recent = startOfRecent(history, keptTokens, meter);
    const older = history.slice(0, keptTokens > 0 ? Math.min(recent, lastStep) : recent);
    const request = older.flatMap(({ seq, message }) =>
      message.role === 'user' && seq >= (this.#turnStart ?? Infinity) ? message.content.filter(isContent) : [],
    );
    const sizeOf = (entries: readonly Entry[]): number =>
      entries.reduce((sum, { message }) => sum + meter.sizeOf(message), 0);
    const leastSaving = keptTokens > 0 ? window * WORTH_SUMMARISING : 1;
    const lastSeq = older.at(-1)?.seq;
    if (lastSeq === undefined || sizeOf(older) - meter.sizeOf({ role: 'user', content: request }) < leastSaving) {
      throw new Error('the current request and the latest step alone fill the window.');
    }

    const before = meter.used;
    context.ui.badge('compaction', 'compacting');
    const summary = await summarise(older, focus, window, context)
      .catch((error: unknown) => {
        if (!mayCut || context.signal.aborted) throw error;
        context.ui.warn(
          `No summary could be made, so the older part of the conversation is cut instead: ${oneLine(messageOf(error), 300)}`,
        );
        return earlierSummary(older);
      })
      .finally(() => context.ui.badge('compaction', undefined));
    const message: UserMessage = { role: 'user', content: [...(await notesFor(older, summary, context)), ...request] };
    if (sizeOf(older) - meter.sizeOf(message) < leastSaving)
      throw new Error('the summary was no shorter than what it stood for.');

    const kept = history.slice(older.length).filter(({ seq }) => seq === lastSeq);
    context.replace({ reason: 'compact', remove: [[0, lastSeq]], insert: [{ seq: lastSeq, message }, ...kept] });
    context.ui.show(`Compacted from ${formatTokens(before)} to ${formatTokens(meter.used)} tokens.`);
  }
}

const SUMMARY_LEAD = /^The conversation so far .*\n*/;

function earlierSummary(entries: readonly Entry[]): string {
  const note = entries[0]?.message.content.find(
    (part): part is NotePart => part.type === 'note' && part.kind === 'summary',
  );
  return `${note?.text.replace(SUMMARY_LEAD, '') ?? ''}\n[Part of the conversation was cut here, unsummarised.]`.trim();
}

async function notesFor(older: readonly Entry[], summary: string, context: Context): Promise<NotePart[]> {
  const path = await storeOutput(Buffer.from(passagesOf(older).join('\n\n')), context);
  const ledger = ledgerOf(older, context);
  return [
    {
      type: 'note',
      kind: 'summary',
      text: `The conversation so far is summarised here; its full text is in ${path}.\n\n${summary}`,
    },
    ...(ledger ? [{ type: 'note' as const, kind: 'ledger', text: ledger }] : []),
  ];
}

const create = (context: Context): Compactor => new Compactor(context);

export const compactorOf = (context: Context): Compactor => context.once(create);
