import {
  AGENTS,
  type ClientOptions,
  type ClientSession,
  deferred,
  type EndReason,
  forAnotherSession,
  HOOK_WATCHER,
  MCP_RELAY,
  messageOf,
  NO_USAGE,
  onAbort,
  oneAtATime,
  openSession,
  type SessionEvent,
  type TurnResult,
  UsageError,
  VERSION,
} from '../../../sdk/client.ts';
import { type JsonOptions, JsonOutput } from '../json.ts';
import { Progress } from '../progress.ts';
import { wireContent } from '../wire.ts';
import { Approvals } from './approvals.ts';
import type { Client } from './client.ts';
import { hookReporter } from './hooks.ts';
import { Notices } from './notices.ts';
import { applyUpdate } from './permission-updates.ts';
import type { Prompt } from './prompt.ts';
import { questionsThrough } from './questions.ts';
import { Relay } from './relay.ts';

const NO_BYPASS = 'bypassPermissions needs a run that began in it, or with --allow-dangerously-skip-permissions.';

export interface Manner extends Pick<JsonOptions, 'hasPartials' | 'hasSubagentText'> {
  /** Whether the client answers `can_use_tool`. */
  canAsk: boolean;
  /** Whether it may switch to `bypassPermissions`, in a run that did not begin there. */
  mayBypass: boolean;
  replaysPrompts: boolean;
  hasHookEvents: boolean;
  /** It keeps its input open for as long as it is told that work goes on. */
  readsState: boolean;
}

/** Runs the client's prompts one after another, through however many sessions `/clear` and its kin lead. */
export class Conversation {
  readonly relay: Relay;
  /** Work on `session` takes turns with switches, or what it chose could stay behind with the old session. */
  readonly inTurn = oneAtATime();
  session!: ClientSession;
  firstModel = '';
  /** How the latest turn ended. */
  reason: EndReason = 'done';
  readonly #client: Client;
  readonly #manner: Manner;
  readonly #options: ClientOptions;
  readonly #progress = new Progress(process.stderr, 'none');
  readonly #notices = new Notices();
  readonly #queue: { prompt: Prompt; onDone(): void }[] = [];
  #format: JsonOptions = { shape: 'stream' };
  /** That of the running turn, or else of the last, since agents in the background outlast it. */
  #output: JsonOutput | undefined;
  #working: Promise<void> | undefined;
  #wakeUp = deferred<void>();
  #isTurnRequested = false;
  #isClosing = false;
  #beganInBypass = false;
  #leavingFor: { sessionId?: string } | undefined;

  private constructor(options: ClientOptions, manner: Manner, client: Client) {
    const approvals = new Approvals(client, {
      update: (update) => applyUpdate(update, this.session.control),
      interrupt: () => this.interrupt(),
      warn: (text) => this.session.context.ui.warn(text),
    });
    this.relay = new Relay(client);
    this.#client = client;
    this.#manner = manner;
    this.#options = {
      ...options,
      ...(manner.canAsk && {
        approve: (request) => approvals.approve(request),
        questions: questionsThrough(approvals),
      }),
      canSwitch: true,
      vetMode: (mode) => {
        if (mode === 'bypassPermissions' && !manner.mayBypass && !this.#beganInBypass) throw new UsageError(NO_BYPASS);
      },
      warned: new Set(),
      onEvent: (event) => {
        options.onEvent?.(event);
        this.#onEvent(event);
      },
      onChildEvent: (event, callId) => this.#output?.onChildEvent(event, callId),
      onTurnRequested: () => {
        this.#isTurnRequested = true;
        // Whoever asks may be in the middle of something.
        queueMicrotask(() => this.#work());
      },
    };
  }

  static async open(options: ClientOptions, manner: Manner, client: Client): Promise<Conversation> {
    const conversation = new Conversation(options, manner, client);
    await conversation.#enter(await openSession(conversation.#options));
    const { model, mode } = conversation.session.context;
    conversation.firstModel = model.id;
    conversation.#beganInBypass = mode === 'bypassPermissions';
    return conversation;
  }

  get queuedIds(): string[] {
    return this.#queue.flatMap(({ prompt }) => prompt.uuid ?? []);
  }

  /** `onDone` is called once the prompt has been answered or dropped. */
  submit(prompt: Prompt, onDone: () => void): void {
    this.#queue.push({ prompt, onDone });
    this.#work();
  }

  /** What was only to join the conversation still does. */
  interrupt(): void {
    for (const content of this.session.interrupt()) this.session.steer(content);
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

  async #enter(session: ClientSession): Promise<void> {
    const { context } = session;
    this.session = session;
    this.#client.sessionId = session.id;
    context.provide(MCP_RELAY, this.relay);
    if (this.#manner.hasHookEvents) context.provide(HOOK_WATCHER, hookReporter(this.#client));
    await session.loadExtensions();
    const agents = (await context.service(AGENTS)?.list())?.map(({ name }) => name);
    const init = { agents, apiKeySource: 'user', output_style: 'default', claude_code_version: VERSION };
    this.#format = { ...this.#manner, shape: 'stream', init };
  }

  #onEvent(event: SessionEvent): void {
    this.#progress.onEvent(event);
    if (this.#isClosing) return;
    if (event.type === 'switch') this.#leavingFor = event;
    this.#output?.onEvent(event);
    const notice = this.#notices.of(event);
    if (notice) this.#client.notify(notice);
  }

  #work(): void {
    this.#wakeUp.resolve();
    const hasWork = this.#queue.length > 0 || this.#isTurnRequested;
    if (hasWork && !this.#isClosing && !this.#options.signal?.aborted) this.#working ??= this.#drain();
  }

  async #drain(): Promise<void> {
    const { signal } = this.#options;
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
    if (this.#manner.replaysPrompts) {
      const message = { role: 'user', content: wireContent(content) };
      this.#client.tell({ type: 'user', message, parent_tool_use_id: null, isReplay: true, ...(uuid && { uuid }) });
    }
    if (wantsAnswer) await this.#turn(() => this.session.prompt(input), true);
    else this.session.steer(content);
  }

  #takeRequestedTurn(): Promise<void> {
    this.#isTurnRequested = false;
    return this.#turn(() => this.session.runRequested(), false);
  }

  /** A prompt always gets a result. A request may have been overtaken, and then nothing has happened. */
  async #turn(run: () => Promise<TurnResult>, isPrompt: boolean): Promise<void> {
    const output = new JsonOutput(this.#client.write, this.#format);
    output.start(this.session);
    this.#output = output;
    let result: TurnResult;
    try {
      result = await run();
      await this.inTurn(() => this.#switchIfAsked());
    } catch (error) {
      result = { sessionId: this.session.id, text: '', usage: NO_USAGE, reason: 'error', error: messageOf(error) };
    }
    if (!isPrompt && !output.hasBegun && result.reason === 'done') return;
    // Clients take the session's id from the result.
    output.start(this.session);
    output.finish(result);
    this.reason = result.reason;
  }

  async #switchIfAsked(): Promise<void> {
    if (!this.#leavingFor) return;
    const resume = this.#leavingFor.sessionId;
    this.#leavingFor = undefined;
    const previous = this.session;
    const { context, control } = previous;
    const next = await openSession({
      ...forAnotherSession(this.#options, resume),
      model: context.model.id,
      permissionMode: context.mode,
      effort: control.effort,
      follows: previous.id,
    });
    await previous.close(resume ? 'resume' : 'clear');
    await this.#enter(next);
    this.#client.tell({ type: 'conversation_reset', new_conversation_id: next.id });
  }

  #tellState(state: 'running' | 'idle'): void {
    if (this.#manner.readsState)
      this.#client.tell({ type: 'system', subtype: 'session_state_changed', state, sdk_host_only: true });
  }
}
