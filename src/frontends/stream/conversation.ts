import {
  AGENTS,
  type ClientOptions,
  type ClientSession,
  type EndReason,
  NO_USAGE,
  type SessionEvent,
  type TurnResult,
} from '../../service/client.ts';
import { deferred, messageOf, onAbort } from '../../util/index.ts';
import { type JsonOptions, JsonOutput } from '../print/json.ts';
import { Progress } from '../print/progress.ts';
import { wireContent } from '../print/wire.ts';
import type { Client } from './client.ts';
import { Notices } from './notices.ts';
import type { Prompt } from './prompt.ts';
import { type Powers, Sessions } from './sessions.ts';

export interface Manner extends Powers, Pick<JsonOptions, 'hasPartials' | 'hasSubagentText'> {
  replaysPrompts: boolean;
  /** The client keeps its input open for as long as it is told that work goes on. */
  readsState: boolean;
}

/** Runs the client's prompts one after another, and the turns that extensions ask for between them. */
export class Conversation {
  readonly sessions: Sessions;
  /** How the latest turn ended. */
  reason: EndReason = 'done';
  readonly #client: Client;
  readonly #manner: Manner;
  readonly #signal: AbortSignal | undefined;
  readonly #progress = new Progress(process.stderr, 'none');
  readonly #notices = new Notices();
  readonly #queue: { prompt: Prompt; onDone(): void }[] = [];
  /** That of the running turn, or else of the last, since agents in the background outlast it. */
  #output: JsonOutput | undefined;
  #working: Promise<void> | undefined;
  #wakeUp = deferred<void>();
  #isTurnRequested = false;
  #isClosing = false;

  private constructor(options: ClientOptions, manner: Manner, client: Client) {
    this.#client = client;
    this.#manner = manner;
    this.#signal = options.signal;
    const listening: ClientOptions = {
      ...options,
      onEvent: (event) => {
        options.onEvent?.(event);
        this.#onEvent(event);
      },
      onChildEvent: (event, callId) => {
        this.#output?.onChildEvent(event, callId);
        this.#progress.onChildEvent(event);
      },
      onTurnRequested: () => {
        this.#isTurnRequested = true;
        // Whoever asks may be in the middle of something.
        queueMicrotask(() => this.#work());
      },
    };
    this.sessions = new Sessions(listening, manner, client);
  }

  static async open(options: ClientOptions, manner: Manner, client: Client): Promise<Conversation> {
    const conversation = new Conversation(options, manner, client);
    await conversation.sessions.openFirst();
    return conversation;
  }

  get session(): ClientSession {
    return this.sessions.current;
  }

  get queuedIds(): string[] {
    return this.#queue.flatMap(({ prompt }) => prompt.uuid ?? []);
  }

  /** `onDone` is called once the prompt has been answered or dropped. */
  submit(prompt: Prompt, onDone: () => void): void {
    this.#queue.push({ prompt, onDone });
    this.#work();
  }

  dropQueued(): string[] {
    const ids = this.queuedIds;
    for (const { onDone } of this.#queue.splice(0)) onDone();
    return ids;
  }

  /** Finishes what is queued, unless the signal has aborted. */
  async close(): Promise<void> {
    while (this.#working) await this.#working;
    this.#isClosing = true;
    await this.session.close();
  }

  #onEvent(event: SessionEvent): void {
    this.#progress.onEvent(event);
    if (this.#isClosing) return;
    this.#output?.onEvent(event);
    const notice = this.#notices.of(event);
    if (notice) this.#client.notify(notice);
  }

  #work(): void {
    this.#wakeUp.resolve();
    const hasWork = this.#queue.length > 0 || this.#isTurnRequested;
    if (hasWork && !this.#isClosing && !this.#signal?.aborted) this.#working ??= this.#drain();
  }

  async #drain(): Promise<void> {
    const signal = this.#signal;
    const stopWatching = onAbort(signal, () => this.#wakeUp.resolve());
    this.#tellState('running');
    while (!signal?.aborted) {
      const next = this.#queue.shift();
      if (next) await this.#answer(next.prompt).finally(next.onDone);
      else if (this.#isTurnRequested) await this.#takeRequestedTurn();
      else {
        // An agent in the background asks for a turn when it ends.
        const ending = this.session.context.service(AGENTS)?.nextEnding();
        if (!ending) break;
        this.#wakeUp = deferred();
        await Promise.race([ending, this.#wakeUp.promise]);
      }
    }
    stopWatching();
    this.#working = undefined;
    this.#tellState('idle');
  }

  async #answer(prompt: Prompt): Promise<void> {
    if ('fault' in prompt) return this.#turn(() => Promise.reject(prompt.fault), true);
    const { input, content, uuid, wantsAnswer } = prompt;
    const tooLong = this.session.tooLong(content);
    if (tooLong) return this.#turn(() => Promise.reject(new Error(tooLong)), true);
    if (this.#manner.replaysPrompts) {
      const message = { role: 'user', content: wireContent(content) };
      this.#client.tell({ type: 'user', message, parent_tool_use_id: null, isReplay: true, ...(uuid && { uuid }) });
    }
    if (wantsAnswer) await this.#turn(() => this.session.prompt(input, { hasMentions: true }), true);
    else this.session.steer(content);
  }

  #takeRequestedTurn(): Promise<void> {
    this.#isTurnRequested = false;
    return this.#turn(() => this.session.runRequested(), false);
  }

  /** A prompt always gets a result. A request may have been overtaken, and then nothing has happened. */
  async #turn(run: () => Promise<TurnResult>, isPrompt: boolean): Promise<void> {
    const output = new JsonOutput(this.#client.write, { ...this.#manner, shape: 'stream', init: this.sessions.init });
    output.start(this.session);
    this.#output = output;
    let result: TurnResult;
    try {
      result = await run();
      await this.sessions.switchIfAsked();
    } catch (error) {
      result = { sessionId: this.session.id, text: '', usage: NO_USAGE, reason: 'error', error: messageOf(error) };
    }
    if (!isPrompt && !output.hasBegun && result.reason === 'done') return;
    // Clients take the session's id from the result.
    output.start(this.session);
    output.finish(result);
    this.reason = result.reason;
  }

  #tellState(state: 'running' | 'idle'): void {
    if (this.#manner.readsState)
      this.#client.tell({ type: 'system', subtype: 'session_state_changed', state, sdk_host_only: true });
  }
}
