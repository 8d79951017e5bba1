import type { CloseReason } from '../core/hook-types.ts';
import type { ClientOptions } from '../runtime/options.ts';
import { messageOf, oneAtATime } from '../util/index.ts';
import { LiveConversation, openWatched } from './conversation.ts';
import { Listeners } from './listeners.ts';
import type { Message } from './message.ts';
import { Outbox, type OutboxHost } from './outbox.ts';
import { QuestionBoard } from './questions.ts';
import type { LiveSession } from './session.ts';

/** Says whether that session is open elsewhere, having sent the clients there if it is. */
export type Divert = (idOrTitle: string) => Promise<boolean>;

/** A live session with no screen of its own. */
export class HeadlessSession implements LiveSession, OutboxHost {
  readonly changes = new Listeners();
  readonly outbox = new Outbox(this);
  readonly questions = new QuestionBoard(() => this.refresh());
  readonly ownCommands = [];
  conversation: LiveConversation | undefined;
  readonly #options: ClientOptions;
  readonly #divert: Divert;
  /** A closing waits for a switch, whose new session would otherwise be left open. */
  readonly #inTurn = oneAtATime();
  #isClosed = false;

  static async open(options: ClientOptions, divert: Divert): Promise<HeadlessSession> {
    const live = new HeadlessSession(options, divert);
    live.#enter(new LiveConversation(await openWatched(live.#options), live.questions));
    return live;
  }

  private constructor(options: ClientOptions, divert: Divert) {
    this.#divert = divert;
    this.#options = {
      ...options,
      warned: new Set(),
      questions: this.questions,
      approve: this.questions.approve,
      onTurnRequested: () => this.outbox.onTurnRequested(),
    };
  }

  submit(message: Message, how: { waits: boolean }): void {
    this.outbox.submit(message, how);
    this.refresh();
  }

  refresh(): void {
    this.changes.tell();
  }

  /** Nothing is typed here, and what is typed elsewhere goes back there. */
  giveBack(): void {}

  switchTo(resume: string | undefined): Promise<boolean> {
    return this.#inTurn(() => !this.#isClosed && this.#switchTo(resume));
  }

  async close(reason: CloseReason): Promise<void> {
    this.#isClosed = true;
    this.outbox.interrupt();
    await this.#inTurn(() => this.conversation?.session.close(reason));
  }

  async #switchTo(resume: string | undefined): Promise<boolean> {
    const previous = this.conversation;
    if (!previous) return false;
    try {
      if (resume && (await this.#divert(resume))) return false;
      const opened = await openWatched(previous.optionsAfter(this.#options, resume));
      const next = new LiveConversation(opened, this.questions);
      await previous.session.close(resume ? 'resume' : 'clear');
      this.#enter(next);
      return true;
    } catch (error) {
      previous.complain(messageOf(error));
      return false;
    }
  }

  #enter(conversation: LiveConversation): void {
    this.conversation = conversation;
    conversation.session.subscribe((event) => this.outbox.onEvent(event));
    this.refresh();
    // What fails here fails again with the first message, and is told then.
    void conversation.session
      .wake()
      .catch(() => {})
      .then(() => this.refresh());
  }
}
