import {
  AGENTS,
  type ClientOptions,
  type ClientSession,
  type EndReason,
  NO_USAGE,
  type SessionEvent,
  type TurnResult,
} from '../../service/client.ts';
import type { WorkQueue } from '../../service/driver.ts';
import { deferred, messageOf, unlessAborted } from '../../util/index.ts';
import { type JsonOptions, JsonOutput } from '../print/json.ts';
import { Progress } from '../print/progress.ts';
import { wireContent } from '../print/wire.ts';
import type { Client } from './client.ts';
import { Notices } from './notices.ts';
import type { Prompt } from './prompt.ts';
import { type ClientRights, Sessions } from './sessions.ts';

export interface ConversationOptions extends ClientRights, Pick<JsonOptions, 'hasPartials' | 'hasSubagentText'> {
  replaysPrompts: boolean;
  /** The client keeps its input open for as long as it is told that work goes on. */
  readsState: boolean;
}

/** Runs the client's prompts one after another, and the turns that extensions ask for between them. */
export class Conversation implements WorkQueue {
  readonly sessions: Sessions;
  /** How the latest turn ended. */
  reason: EndReason = 'done';
  readonly #client: Client;
  readonly #settings: ConversationOptions;
  readonly #signal: AbortSignal;
  readonly #progress = new Progress(process.stderr, 'none');
  readonly #notices = new Notices();
  readonly #queue: { prompt: Prompt; onDone(): void }[] = [];
  /** That of the running turn, or else of the last, since agents in the background outlast it. */
  #output: JsonOutput | undefined;
  /** From the first piece of work until none is left, in the background either. */
  #busy: ReturnType<typeof deferred<void>> | undefined;
  #isAwaitingAgents = false;
  #isClosing = false;

  private constructor(options: ClientOptions, settings: ConversationOptions, client: Client) {
    this.#client = client;
    this.#settings = settings;
    this.#signal = options.signal ?? new AbortController().signal;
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
    };
    this.sessions = new Sessions(listening, settings, client, this);
  }

  static async open(options: ClientOptions, settings: ConversationOptions, client: Client): Promise<Conversation> {
    const conversation = new Conversation(options, settings, client);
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
    this.sessions.driver.advance();
  }

  dropQueued(): string[] {
    const ids = this.queuedIds;
    for (const { onDone } of this.#queue.splice(0)) onDone();
    return ids;
  }

  /** Finishes what is queued, unless the signal has aborted. */
  async close(): Promise<void> {
    while (this.#busy) await this.#busy.promise;
    this.#isClosing = true;
    await this.sessions.driver.close();
  }

  takeNext(): (() => Promise<void>) | undefined {
    const next = this.#queue.shift();
    return next && (() => this.#answer(next.prompt).finally(next.onDone));
  }

  runRequested(): Promise<void> {
    this.#setBusy(true);
    return this.#turn(() => this.session.runRequested(), false);
  }

  onWorkEnded(): void {
    const { driver } = this.sessions;
    driver.advance();
    if (driver.running) return;
    // An agent in the background asks for a turn when it ends.
    const ending = this.#signal.aborted ? undefined : this.session.context.service(AGENTS)?.nextEnding();
    if (!ending) this.#setBusy(false);
    else if (!this.#isAwaitingAgents) void this.#awaitAgent(ending);
  }

  async #awaitAgent(ending: Promise<unknown>): Promise<void> {
    this.#isAwaitingAgents = true;
    await unlessAborted(ending, this.#signal).catch(() => {});
    this.#isAwaitingAgents = false;
    this.onWorkEnded();
  }

  #onEvent(event: SessionEvent): void {
    this.#progress.onEvent(event);
    if (this.#isClosing) return;
    this.#output?.onEvent(event);
    const notice = this.#notices.of(event);
    if (notice) this.#client.notify(notice);
  }

  async #answer(prompt: Prompt): Promise<void> {
    this.#setBusy(true);
    if ('fault' in prompt) return this.#turn(() => Promise.reject(prompt.fault), true);
    const { input, content, uuid, wantsAnswer } = prompt;
    const tooLong = this.session.tooLong(content);
    if (tooLong) return this.#turn(() => Promise.reject(new Error(tooLong)), true);
    if (this.#settings.replaysPrompts) {
      const message = { role: 'user', content: wireContent(content) };
      this.#client.tell({ type: 'user', message, parent_tool_use_id: null, isReplay: true, ...(uuid && { uuid }) });
    }
    if (wantsAnswer) await this.#turn(() => this.session.prompt(input, { hasMentions: true }), true);
    else this.session.steer(content);
  }

  /** A prompt always gets a result. A request may have been overtaken, and then nothing has happened. */
  async #turn(run: () => Promise<TurnResult>, isPrompt: boolean): Promise<void> {
    const output = new JsonOutput(this.#client.write, { ...this.#settings, shape: 'stream', init: this.sessions.init });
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

  #setBusy(isBusy: boolean): void {
    if (isBusy === (this.#busy !== undefined)) return;
    this.#busy?.resolve();
    this.#busy = isBusy ? deferred() : undefined;
    const state = isBusy ? 'running' : 'idle';
    if (this.#settings.readsState)
      this.#client.tell({ type: 'system', subtype: 'session_state_changed', state, sdk_host_only: true });
  }
}
