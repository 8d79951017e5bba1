import {
  type ClientOptions,
  type ClientSession,
  findCommand,
  messageOf,
  openSession,
  type SessionEvent,
  type TurnResult,
  textOf,
  type UserPart,
  type View,
} from '../../sdk/client.ts';
import { kindOf, type Message, withoutSecrets } from './input/message.ts';
import { loadMarkdown } from './markdown/inline.ts';
import { Activity } from './status/activity.ts';
import { branchOf } from './status/branch.ts';
import { Footer } from './status/footer.ts';
import { commandEcho, notice, userMessage } from './transcript/messages.ts';
import { Narrator } from './transcript/narrator.ts';
import type { Transcript } from './transcript/transcript.ts';

/** A prompt whose turns took longer than this calls the user back when the last one ends. */
const LONG_TURN_MS = 10_000;
/** A resumed session prints this many blocks. The rest can be read on the full screen. */
const REPLAYED_BLOCKS = 1000;

/** What a conversation needs of the screen around it. */
export interface Stage {
  readonly transcript: Transcript;
  refresh(): void;
  notify(text: string): void;
  dismissQuestions(): void;
}

/** One session on the screen, and the one thing that it is doing. */
export class Conversation {
  readonly session: ClientSession;
  readonly narrator: Narrator;
  readonly footer: Footer;
  readonly activity = new Activity();
  readonly panels = new Map<string, View>();
  title = '';
  /** What a feature says that the session is working on. */
  doing: string | undefined;
  lastAnswer = '';
  /** `command` is anything but a model's turn or the user's shell command. */
  work: 'none' | 'command' | 'shell' | 'turn' = 'none';
  /** Set once a command has asked for another session. */
  leavingFor: { sessionId?: string } | undefined;
  readonly #stage: Stage;
  readonly #early: SessionEvent[];
  #isNamed = false;
  #wasInterrupted = false;
  #hasToldEnding = false;
  #turnsMs = 0;
  /** The running command's line, which is not drawn again if it is sent as a message. */
  #echoed: string | undefined;

  /** Draws nothing until `begin`. */
  static async open(options: ClientOptions, stage: Stage): Promise<Conversation> {
    const early: SessionEvent[] = [];
    let isOpening = true;
    const session = await openSession({
      ...options,
      onEvent: (event) => isOpening && !('seq' in event) && early.push(event),
    });
    isOpening = false;
    if (options.resume) await loadMarkdown();
    return new Conversation(session, stage, early);
  }

  private constructor(session: ClientSession, stage: Stage, early: SessionEvent[]) {
    this.session = session;
    this.narrator = new Narrator(stage.transcript);
    this.footer = new Footer(session);
    this.#stage = stage;
    this.#early = early;
  }

  /** A turn that is stopping would never read it. */
  get takesSteering(): boolean {
    return this.work === 'turn' && !this.#wasInterrupted;
  }

  /** Draws the session's past, and follows it from here on. */
  begin(): void {
    for (const event of this.session.events()) this.#draw(event);
    this.narrator.settle();
    this.#stage.transcript.printOnlyLast(REPLAYED_BLOCKS, notice('muted', 'Earlier messages are in /search.'));
    for (const event of this.#early) this.#draw(event);
    this.footer.branch = branchOf(this.session.context.cwd);
    this.session.subscribe((event) => {
      this.#draw(event);
      this.#follow(event);
      // Text is drawn on the beat, which paces it.
      if (event.type !== 'delta') this.#stage.refresh();
    });
  }

  interrupt(): void {
    this.#wasInterrupted = true;
    this.session.interrupt();
    // A question about an attachment belongs to no turn.
    this.#stage.dismissQuestions();
  }

  /** `isUnsent` is for a message that never reached the model. A stop is no failure: what waits then was typed since. */
  async run(message: Message, parts?: UserPart[]): Promise<{ isUnsent: boolean; hasFailed: boolean }> {
    const kind = kindOf(message, this.session.context);
    const result = await this.#do(kind, () => this.#perform(message, parts));
    return { isUnsent: kind === 'turn' && !result, hasFailed: result?.reason !== 'done' && !this.#wasInterrupted };
  }

  /** Runs the turns that features have asked for. */
  async runRequested(): Promise<void> {
    await this.#do('command', () => this.session.runRequested());
  }

  /** Runs a command that only looks, while other work goes on. */
  async runBeside({ text }: Message): Promise<void> {
    const { error } = await this.#runCommand(text).catch((error: unknown) => ({ error: messageOf(error) }));
    if (error) this.complain(error);
  }

  async partsOf({ text, images }: Message, isWanted: () => boolean): Promise<UserPart[]> {
    const attached = text.includes('@')
      ? await (await import('../../sdk/project-files.ts')).attachMentions(text, this.session.context, isWanted)
      : [];
    return [...attached, ...((await images) ?? []), { type: 'text', text }];
  }

  complain(text: string): void {
    this.narrator.add(notice('bad', text));
  }

  async #do(kind: Conversation['work'], work: () => Promise<TurnResult | undefined>): Promise<TurnResult | undefined> {
    [this.work, this.#wasInterrupted, this.#hasToldEnding, this.#turnsMs] = [kind, false, false, 0];
    this.activity.start();
    const result = await work().catch((error: unknown) => void this.complain(messageOf(error)));
    if (result?.error && !this.#hasToldEnding) this.complain(result.error);
    if (this.#turnsMs >= LONG_TURN_MS && result?.reason !== 'interrupted') this.#stage.notify(result?.error ?? 'Done');
    this.narrator.settle();
    this.footer.branch = branchOf(this.session.context.cwd);
    [this.work, this.#echoed] = ['none', undefined];
    return result;
  }

  async #perform(message: Message, known: UserPart[] | undefined): Promise<TurnResult | undefined> {
    if (this.work === 'shell') return this.session.runShell(message.text.slice(1).trim());
    if (this.work === 'command') return this.#runCommand(message.text);
    const parts = known ?? (await this.partsOf(message, () => !this.#wasInterrupted));
    return this.#wasInterrupted ? undefined : this.session.send(parts);
  }

  #runCommand(text: string): Promise<TurnResult> {
    const { context } = this.session;
    const { command, args } = findCommand(text, context) ?? {};
    this.narrator.add(
      command?.isSkill ? userMessage([{ type: 'text', text }]) : commandEcho(withoutSecrets(text, context)),
    );
    if (!command?.isImmediate) this.#echoed = `/${command?.name} ${args}`.trim();
    return this.session.prompt(text);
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

  #follow(event: SessionEvent): void {
    this.activity.onEvent(event);
    if (event.type === 'switch') this.leavingFor = event;
    else if (event.type === 'doing') this.doing = event.text;
    else if (event.type === 'turn_start') this.work = 'turn';
    else if (event.type === 'panel' && event.view) this.panels.set(event.id, event.view);
    else if (event.type === 'panel') this.panels.delete(event.id);
    else if (event.type === 'turn_end') {
      [this.work, this.#hasToldEnding] = ['command', true];
      this.#turnsMs += event.ms;
    }
  }
}
