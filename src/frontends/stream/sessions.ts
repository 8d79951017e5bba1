import { AGENTS, type ClientOptions, type ClientSession, HOOK_WATCHER, MCP_RELAY } from '../../service/client.ts';
import { Driver, type Opened, type WorkQueue } from '../../service/driver.ts';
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
export interface ClientRights {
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
  readonly driver: Driver;
  firstModel = '';
  /** What the `init` message of the current session has besides the usual. */
  init: JsonOptions['init'];
  readonly #client: Client;
  readonly #rights: ClientRights;
  #beganInBypass = false;

  constructor(options: ClientOptions, rights: ClientRights, client: Client, queue: WorkQueue) {
    const approvals = new Approvals(client, {
      update: (update) => applyUpdate(update, this.current.control),
      interrupt: () => this.interrupt(),
      warn: (text) => this.current.context.ui.warn(text),
    });
    this.relay = new Relay(client);
    this.#client = client;
    this.#rights = rights;
    const attended: ClientOptions = {
      ...options,
      ...(rights.canAsk && {
        approve: (request) => approvals.approve(request),
        questions: questionsThrough(approvals),
      }),
      canSwitch: true,
      vetMode: (mode) => {
        if (mode === 'bypassPermissions' && !rights.mayBypass && !this.#beganInBypass) throw new UsageError(NO_BYPASS);
      },
    };
    this.driver = new Driver(attended, queue);
  }

  get current(): ClientSession {
    return this.driver.session;
  }

  async openFirst(): Promise<void> {
    await this.#enter(await this.driver.open());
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
      const { leavingFor } = this.driver;
      if (!leavingFor) return;
      this.driver.leavingFor = undefined;
      // The client has chosen them, and is not told of a change.
      await this.#enter(await this.driver.switchTo(leavingFor.sessionId, { keepsChoices: true }));
      this.#client.tell({ type: 'conversation_reset', new_conversation_id: this.current.id });
    });
  }

  async #enter({ session }: Opened): Promise<void> {
    const { context } = session;
    this.#client.sessionId = session.id;
    context.provide(MCP_RELAY, this.relay);
    if (this.#rights.hasHookEvents) context.provide(HOOK_WATCHER, hookReporter(this.#client));
    await session.loadExtensions();
    const agents = (await context.service(AGENTS)?.list())?.map(({ name }) => name);
    this.init = { agents, apiKeySource: 'user', output_style: 'default', claude_code_version: VERSION };
  }
}
