import { findCommand, type SessionEvent, type TurnResult, textOf } from '../../service/client.ts';
import { LiveConversation } from '../../service/conversation.ts';
import type { Opened } from '../../service/driver.ts';
import { withoutSecrets } from '../../service/message.ts';
import { Activity } from './status/activity.ts';
import { Footer } from './status/footer.ts';
import { branchOf } from './status/place.ts';
import { commandEcho, notice, userMessage } from './transcript/messages.ts';
import { Narrator } from './transcript/narrator.ts';
import type { Scrollback } from './transcript/scrollback.ts';

/** A prompt whose turns took longer than this calls the user back when the last one ends. */
const LONG_TURN_MS = 10_000;
/** A resumed session prints this many blocks. The rest can be read on the full screen. */
const REPLAYED_BLOCKS = 1000;

/** What a conversation needs of the screen around it. */
export interface Stage {
  readonly transcript: Scrollback;
  refresh(): void;
  notify(text: string): void;
  dismissQuestions(): void;
}

/** One session on the screen. */
export class Conversation extends LiveConversation {
  readonly narrator: Narrator;
  readonly footer: Footer;
  readonly activity = new Activity();
  title = '';
  lastAnswer = '';
  readonly #stage: Stage;
  readonly #early: SessionEvent[];
  #isNamed = false;
  #turnsMs = 0;
  /** The running command's line, which is not drawn again if it is sent as a message. */
  #echoed: string | undefined;

  /** Draws nothing until `begin`. */
  constructor(opened: Opened, stage: Stage) {
    super(opened, { dismissAll: () => stage.dismissQuestions() });
    this.narrator = new Narrator(stage.transcript);
    this.footer = new Footer(opened.session);
    this.#stage = stage;
    this.#early = opened.early;
  }

  /** Draws the session's past, and follows it from here on. */
  begin(): void {
    for (const event of this.session.events()) this.#draw(event);
    this.narrator.settle();
    this.#stage.transcript.printOnlyLast(REPLAYED_BLOCKS, notice('muted', 'Earlier messages are in /search.'));
    for (const event of this.#early) this.#draw(event);
    void this.#showBranch();
    this.session.subscribe((event) => {
      this.#draw(event);
      this.activity.onEvent(event);
      if (event.type === 'turn_end') this.#turnsMs += event.ms;
      // Text is drawn on the beat, which paces it.
      if (event.type !== 'delta') this.#stage.refresh();
    });
  }

  async #showBranch(): Promise<void> {
    const { cwd, workspace } = this.session.context;
    const branch = await branchOf(cwd, workspace);
    if (branch === this.footer.branch) return;
    this.footer.branch = branch;
    this.#stage.refresh();
  }

  override complain(text: string): void {
    this.narrator.add(notice('bad', text));
    super.complain(text);
  }

  protected override async do(
    kind: Conversation['work'],
    work: () => Promise<TurnResult | undefined>,
  ): Promise<TurnResult | undefined> {
    this.#turnsMs = 0;
    this.activity.start();
    const result = await super.do(kind, work);
    if (this.#turnsMs >= LONG_TURN_MS && result?.reason !== 'interrupted') this.#stage.notify(result?.error ?? 'Done');
    this.narrator.settle();
    void this.#showBranch();
    this.#echoed = undefined;
    return result;
  }

  protected override runCommand(text: string): Promise<TurnResult> {
    const { context } = this.session;
    const { command, args } = findCommand(text, context) ?? {};
    this.narrator.add(
      command?.isSkill ? userMessage([{ type: 'text', text }]) : commandEcho(withoutSecrets(text, context)),
    );
    if (!command?.isImmediate) this.#echoed = `/${command?.name} ${args}`.trim();
    return super.runCommand(text);
  }

  /** What the log's events say, live or replayed. */
  #draw(event: SessionEvent): void {
    if (event.type === 'user' && textOf(event.message.content) === this.#echoed) this.#echoed = undefined;
    else this.narrator.onEvent(event);
    this.footer.onEvent(event);
    if (event.type === 'assistant') this.lastAnswer = textOf(event.message.content) || this.lastAnswer;
    else if (event.type === 'user' && !this.#isNamed) this.title = textOf(event.message.content) || this.title;
    else if (event.type === 'record' && event.name === 'title')
      [this.title, this.#isNamed] = [String(event.data), true];
  }
}
