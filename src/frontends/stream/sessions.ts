import {
  AGENTS,
  type ClientOptions,
  type ClientSession,
  forAnotherSession,
  HOOK_WATCHER,
  MCP_RELAY,
  openSession,
} from '../../service/client.ts';
import { oneAtATime, UsageError, VERSION } from '../../util/index.ts';
import type { JsonOptions } from '../print/json.ts';
import { Approvals } from './approvals.ts';
import type { Client } from './client.ts';
import { hookReporter } from './hooks.ts';
import { applyUpdate } from './permission-updates.ts';
import { questionsThrough } from './questions.ts';
import { Relay } from './relay.ts';

const NO_BYPASS = 'bypassPermissions needs a run that began in it, or with --allow-dangerously-skip-permissions.';

/** What the client may do and see. */
export interface Powers {
  /** Whether it answers `can_use_tool`. */
  canAsk: boolean;
  /** Whether it may switch to `bypassPermissions`, in a run that did not begin there. */
  mayBypass: boolean;
  hasHookEvents: boolean;
}

/** Opens the session that the client talks to, and each that `/clear` and its kin put in its place. */
export class Sessions {
  readonly relay: Relay;
  /** Work on `current` takes turns with switches, or what it chose could stay behind with the old session. */
  readonly inTurn = oneAtATime();
  current!: ClientSession;
  firstModel = '';
  /** What the `init` message of the current session has besides the usual. */
  init: JsonOptions['init'];
  readonly #client: Client;
  readonly #powers: Powers;
  readonly #options: ClientOptions;
  #beganInBypass = false;
  #leavingFor: { sessionId?: string } | undefined;

  constructor(options: ClientOptions, powers: Powers, client: Client) {
    const approvals = new Approvals(client, {
      update: (update) => applyUpdate(update, this.current.control),
      interrupt: () => this.interrupt(),
      warn: (text) => this.current.context.ui.warn(text),
    });
    this.relay = new Relay(client);
    this.#client = client;
    this.#powers = powers;
    this.#options = {
      ...options,
      ...(powers.canAsk && {
        approve: (request) => approvals.approve(request),
        questions: questionsThrough(approvals),
      }),
      canSwitch: true,
      vetMode: (mode) => {
        if (mode === 'bypassPermissions' && !powers.mayBypass && !this.#beganInBypass) throw new UsageError(NO_BYPASS);
      },
      warned: new Set(),
      onEvent: (event) => {
        if (event.type === 'switch') this.#leavingFor = event;
        options.onEvent?.(event);
      },
    };
  }

  async openFirst(): Promise<void> {
    await this.#enter(await openSession(this.#options));
    const { model, mode } = this.current.context;
    this.firstModel = model.id;
    this.#beganInBypass = mode === 'bypassPermissions';
  }

  /** What was only to join the conversation still does. */
  interrupt(): void {
    for (const content of this.current.interrupt()) this.current.steer(content);
  }

  switchIfAsked(): Promise<void> {
    return this.inTurn(async () => {
      if (!this.#leavingFor) return;
      const resume = this.#leavingFor.sessionId;
      this.#leavingFor = undefined;
      const previous = this.current;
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
    });
  }

  async #enter(session: ClientSession): Promise<void> {
    const { context } = session;
    this.current = session;
    this.#client.sessionId = session.id;
    context.provide(MCP_RELAY, this.relay);
    if (this.#powers.hasHookEvents) context.provide(HOOK_WATCHER, hookReporter(this.#client));
    await session.loadExtensions();
    const agents = (await context.service(AGENTS)?.list())?.map(({ name }) => name);
    this.init = { agents, apiKeySource: 'user', output_style: 'default', claude_code_version: VERSION };
  }
}
