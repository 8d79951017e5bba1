import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { takeLock } from '../../../plugin/files.ts';
import { boundTo, type Context, type Model, originOf } from '../../../plugin/index.ts';
import { hashOf, messageOf, oneAtATime, tailOf } from '../../../util/index.ts';
import { digestSince } from './digest.ts';
import system from './extract.md';
import { housekeepingPath, readHousekeeping, writeHousekeeping } from './housekeeping.ts';
import { readIndex } from './index-file.ts';
import { folderPathsOf } from './paths.ts';
import { draftIn, listIn, roomIn } from './reply.ts';
import { type Saved, save } from './save.ts';
import { memoryStateOf } from './session-state.ts';

/** The position in the log up to which the conversation has been looked at. */
const RECORD = 'memory.extracted';
const MAX_CHARS = 40_000;
/** A shorter conversation is not worth a request that the user did not ask for. */
const MIN_BACKGROUND_CHARS = 400;
const MAX_SAVED = 5;
const MAX_CAUGHT_UP = 3;
const MAX_WAIT_MS = 30 * 24 * 3600_000;
const MAX_TRIES = 3;
const TIMEOUT_MS = 120_000;

/**
 * Identifies a model and its server, since two servers may have models of one name. The address is hashed, as it may
 * hold a password.
 */
const recipientOf = (model: Model): string => `${originOf(model)} ${hashOf(model.address ?? '')}`;

/**
 * Has the small model pick memories out of the conversation. Nothing waits for that but `/memory save`: what is not
 * done when the session closes is left in a file for the project's next session with the same model.
 */
export class Extractor {
  readonly #context: Context;
  readonly #closing = new AbortController();
  readonly #inTurn = oneAtATime();
  /** The digest of the conversation that the model has not been asked about yet. */
  #pending = '';
  /**
   * The log position that `pending` reaches. It is recorded only once that has been dealt with, so that a resume can
   * try again.
   */
  #pendingUpTo = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Keeps what has been said since last time, before a compaction or the session's end takes it away. */
  collect(): void {
    const context = this.#context;
    const news = digestSince(this.#pendingUpTo || Number(context.records(RECORD).at(-1) ?? 0), context);
    if (news === '') return;
    this.#pending = tailOf(`${this.#pending}\n\n${news}`.trim(), MAX_CHARS);
    this.#pendingUpTo = context.log.position;
  }

  extract(signal: AbortSignal, minChars = 1): Promise<Saved[]> {
    this.collect();
    return this.#inTurn(async () => {
      const [text, position] = [this.#pending, this.#pendingUpTo];
      if (text.length < minChars) return [];
      const saved = await this.#ask(text, signal);
      this.#context.record(RECORD, position);
      this.#pending = this.#pending.startsWith(text) ? this.#pending.slice(text.length) : this.#pending;
      return saved;
    });
  }

  extractInBackground(): void {
    if (!this.#closing.signal.aborted) this.#report(this.extract(this.#closing.signal, MIN_BACKGROUND_CHARS));
  }

  /** Extracts from the conversations that earlier sessions left when they closed. */
  catchUp(): void {
    this.#report(this.#inTurn(() => this.#catchUp()));
  }

  async close(): Promise<void> {
    const context = this.#context;
    this.#closing.abort();
    await this.#inTurn(() => {});
    if (this.#pending.length < MIN_BACKGROUND_CHARS || !context.log.path) return;
    const left = { model: recipientOf(context.smallModel), time: Date.now(), text: this.#pending };
    await writeHousekeeping(`left/${Date.now()}-${randomUUID().slice(0, 8)}.json`, left, context);
    context.record(RECORD, this.#pendingUpTo);
  }

  async #catchUp(): Promise<Saved[]> {
    const context = this.#context;
    const folder = await housekeepingPath('left', context);
    const names = (await context.local.list(folder).catch(() => []))
      .map(({ name }) => name)
      .filter((name) => name.endsWith('.json'));
    const release = names.length > 0 && takeLock(`${folder}.lock`);
    if (typeof release !== 'function') return [];
    const saved: Saved[][] = [];
    try {
      for (const name of names.sort()) {
        const left = await readHousekeeping(`left/${name}`, context);
        const tries = Number(left.tries ?? 0);
        if (Date.now() - Number(left.time ?? 0) <= MAX_WAIT_MS && tries < MAX_TRIES) {
          // A conversation goes to no model but the one that the user chose for it.
          if (left.model !== recipientOf(context.smallModel) || saved.length >= MAX_CAUGHT_UP) continue;
          try {
            saved.push(await this.#ask(String(left.text), this.#closing.signal));
          } catch (error) {
            // One that the model can't cope with must not be paid for in every session, and hold up the rest.
            if (!isStopped(error)) await writeHousekeeping(`left/${name}`, { ...left, tries: tries + 1 }, context);
            throw error;
          }
        }
        await context.local.remove(posix.join(folder, name));
      }
    } finally {
      release();
    }
    return saved.flat();
  }

  async #ask(conversation: string, signal: AbortSignal): Promise<Saved[]> {
    const context = this.#context;
    const known = await readIndex((await folderPathsOf(context)).project, context.local);
    const room = roomIn(context.smallModel.info?.contextWindow, MAX_CHARS);
    const prompt = `Known memories:\n${known || 'None.'}\n\nThe conversation:\n${tailOf(conversation, room)}`;
    const answer = await context.complete({ system, prompt, signal, timeoutMs: TIMEOUT_MS });
    const saved: Saved[] = [];
    for (const draft of listIn(answer)
      .flatMap((item) => draftIn(item) ?? [])
      .slice(0, MAX_SAVED))
      saved.push(await save(draft, 'project', boundTo(signal, context)));
    memoryStateOf(context).isListTold &&= saved.every(({ how }) => how === 'known');
    return saved;
  }

  #report(extracting: Promise<Saved[]>): void {
    const { ui } = this.#context;
    extracting.then(
      (saved) => {
        const ids = saved.flatMap(({ id, how }) => (how === 'known' ? [] : id));
        if (ids.length > 0 && ui.interactive)
          ui.show({ kind: 'text', text: `Remembered ${ids.join(', ')}.`, tones: ['muted'] });
      },
      (error: unknown) => {
        if (ui.interactive && !isStopped(error)) ui.warnOnce(`No memories were saved. ${messageOf(error)}`);
      },
    );
  }
}

const isStopped = (error: unknown): boolean => error instanceof Error && error.name === 'AbortError';

const create = (context: Context): Extractor => new Extractor(context);

export const extractorOf = (context: Context): Extractor => context.once(create);
