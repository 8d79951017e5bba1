import type { Entry, ReplyRecord } from '../../core/events.ts';
import type { Context } from '../../core/extension.ts';
import { formatTokens } from '../../core/format.ts';
import type { Message } from '../../core/messages.ts';
import { estimatePart, estimateTokens } from '../../core/tokens.ts';
import { promptTokens } from '../../core/usage.ts';

const RECORD = 'context.meter';
/** No tokenizer is this much leaner than the estimate, so a server that says so has cut the prompt. */
const LEANEST = 0.35;
const MIN_TOKENS_TO_DOUBT = 6000;

/** The ways in which servers name their window when they refuse a request. */
const STATED_WINDOW =
  /> ([\d,]+)(?: maximum| tokens|\b)|maximum (?:context|prompt) length (?:is|of) ([\d,]+)|context (?:size|length|window) (?:of (?:only )?|\()([\d,]+)|allowed \(([\d,]+)\)|token limit:? ([\d,]+)/i;

interface Reading {
  /** What the server counted for a request, and what the estimate made of the same. */
  counted: number;
  estimated: number;
  /** Windows that servers have shown to be the real ones, by model. */
  windows: Record<string, number>;
}

/** How full the window is: the server's last count, plus an estimate of what has come since. */
export class Meter {
  /** How much the latest step added. */
  growth = 0;
  readonly #context: Context;
  readonly #sizes = new WeakMap<object, number>();
  #reading: Reading;
  #saved: Reading;
  #hasWarned = false;

  constructor(context: Context) {
    this.#context = context;
    this.#reading = (context.records(RECORD).at(-1) as Reading | undefined) ?? {
      counted: 1,
      estimated: 1,
      windows: {},
    };
    this.#saved = this.#reading;
  }

  /** `undefined` until a server has shown it, for a model that is not in the catalogue. */
  get window(): number | undefined {
    const { id, info } = this.#context.model;
    return Object.hasOwn(this.#reading.windows, id) ? this.#reading.windows[id] : info?.contextWindow;
  }

  get used(): number {
    const { counted, estimated } = this.#reading;
    const now = this.#estimate(this.#context.history());
    return Math.round(now >= estimated ? counted + (now - estimated) * Math.max(1, this.scale) : now * this.scale);
  }

  /** The server's tokens for each that is estimated. */
  get scale(): number {
    return Math.min(3, this.#reading.counted / this.#reading.estimated);
  }

  sizeOf(message: Message): number {
    return (
      this.#estimated(message, () => message.content.reduce((sum, part) => sum + estimatePart(part), 0)) * this.scale
    );
  }

  calibrate({ spend }: ReplyRecord): void {
    const history = this.#context.history();
    const estimated = this.#estimate(
      history.slice(
        0,
        history.findLastIndex(({ message }) => message.role === 'assistant'),
      ),
    );
    const counted = spend ? promptTokens(spend.usage) : 0;
    const isCredible = counted >= estimated * LEANEST;
    if (!isCredible && counted > 0 && estimated > MIN_TOKENS_TO_DOUBT && !this.#hasWarned) {
      this.#hasWarned = true;
      this.#context.ui.warn(
        `The server counted ${formatTokens(counted)} tokens of about ${formatTokens(estimated)} sent, so it may be cutting the prompt. Raise its context size, or give the real window under "models" in the settings.`,
      );
    }
    const before = this.#reading;
    this.#reading = { ...before, counted: isCredible ? counted : estimated, estimated };
    this.growth = before.estimated > 1 ? Math.max(0, this.#reading.counted - before.counted) : 0;
  }

  /** The server has refused the present request as too long. */
  learnFrom(complaint: string): void {
    const [stated] = STATED_WINDOW.exec(complaint)?.slice(1).filter(Boolean) ?? [];
    const limit = Number(stated?.replaceAll(',', ''));
    const { used } = this;
    // A window that this request seems to fit has no room for the reply, or the estimate is short.
    const window = limit >= 1000 && limit < used ? limit : Math.floor(Math.min(used * 0.9, this.window ?? Infinity));
    this.#reading = { ...this.#reading, windows: { ...this.#reading.windows, [this.#context.model.id]: window } };
  }

  save(): void {
    if (this.#reading !== this.#saved) this.#context.record(RECORD, this.#reading);
    this.#saved = this.#reading;
  }

  #estimate(history: readonly Entry[]): number {
    const preamble = this.#context.preamble();
    let tokens = preamble
      ? this.#estimated(preamble, () => estimateTokens(preamble.system + JSON.stringify(preamble.tools)))
      : 0;
    const { scale } = this;
    for (const { message } of history) tokens += this.#sizes.get(message) ?? this.sizeOf(message) / scale;
    return Math.max(1, Math.round(tokens));
  }

  #estimated(key: object, measure: () => number): number {
    const size = this.#sizes.get(key) ?? measure();
    this.#sizes.set(key, size);
    return size;
  }
}
