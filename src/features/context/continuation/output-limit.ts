import type { Context, ModelError } from '../../../plugin/index.ts';

/** Providers count the limit against the window and the rate limit, so the model's maximum is not asked for at first. */
const USUAL = 32_000;
const RAISED = 128_000;

/** How many tokens a reply may have. A limit that the user set is never changed. */
export class OutputLimit {
  readonly #context: Context;
  #state: 'usual' | 'raised' | 'capped' = 'usual';

  constructor(context: Context) {
    this.#context = context;
  }

  /** `undefined` leaves the limit of an unknown model to the protocol. */
  get current(): number | undefined {
    const { settings, model } = this.#context;
    if (typeof settings.maxOutputTokens === 'number') return settings.maxOutputTokens;
    const most = model.info?.maxOutputTokens;
    if (this.#state === 'raised') return most ? Math.min(most, RAISED) : USUAL;
    return most && Math.min(most, USUAL);
  }

  raise(): void {
    if (this.#state === 'usual') this.#state = 'raised';
  }

  /** Goes back for good when a raised limit may be what the server objected to. Says whether that changed anything. */
  lowerAfter({ kind }: ModelError): boolean {
    if (this.#state !== 'raised' || (kind !== 'rejected' && kind !== 'too_long')) return false;
    const refused = this.current;
    this.#state = 'capped';
    return this.current !== refused;
  }
}
