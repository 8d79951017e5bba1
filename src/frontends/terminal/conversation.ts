import {
  type ClientOptions,
  type ClientSession,
  type Content,
  findCommand,
  messageOf,
  openSession,
  parseCommand,
  type SessionEvent,
  type TurnResult,
  textOf,
  type UserPart,
  type View,
} from '../../sdk/client.ts';
import { loadMarkdown } from './markdown/inline.ts';
import { Activity } from './status/activity.ts';
import { branchOf } from './status/branch.ts';
import { Footer } from './status/footer.ts';
import { commandEcho, notice } from './transcript/messages.ts';
import { Narrator } from './transcript/narrator.ts';
import type { Transcript } from './transcript/transcript.ts';

/** A turn that took longer than this calls the user back when it ends. */
const LONG_TURN_MS = 10_000;
/** A resumed session prints this many blocks. The rest can be read on the full screen. */
const REPLAYED_BLOCKS = 1000;

/** What the user sent. */
export interface Message {
  text: string;
  images: Promise<Content[]>;
}

/** What a conversation needs of the screen around it. */
export interface Stage {
  readonly transcript: Transcript;
  refresh(): void;
  notify(text: string): void;
  /** Puts text that was never sent back into the draft. */
  giveBack(texts: string[]): void;
  switchTo(sessionId: string | undefined): Promise<void>;
}

/** One session on the screen: what it is doing, and the messages that wait for it. */
export class Conversation {
  readonly session: ClientSession;
  readonly narrator: Narrator;
  readonly footer: Footer;
  readonly activity = new Activity();
  readonly panels = new Map<string, View>();
  steering: string[] = [];
  followUps: Message[] = [];
  title = '';
  lastAnswer = '';
  /** `command` is anything but a model's turn. */
  work: 'none' | 'command' | 'turn' = 'none';
  readonly #stage: Stage;
  readonly #early: SessionEvent[];
  #isNamed = false;
  #wasInterrupted = false;
  #hasToldEnding = false;
  #switch: { sessionId?: string } | undefined;
  /** Messages are dealt with in the order typed, however long their attachments take. */
  #intake: Promise<void> = Promise.resolve();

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

  /** During a turn a message steers it, unless it is to wait for the end. */
  submit(message: Message, { waits }: { waits: boolean }): void {
    this.#intake = this.#intake
      .then(() => this.#take(message, waits))
      .catch((error: unknown) => this.#fail(error, message));
  }

  /** Stops what is running. Whatever was waiting returns to the draft, unsent. */
  interrupt(): void {
    this.#wasInterrupted = true;
    this.takeBackQueued();
    this.session.interrupt();
  }

  /** Says whether there was anything. */
  takeBackQueued(): boolean {
    const texts = [
      ...this.session.takeSteering().map((parts) => textOf(parts)),
      ...this.followUps.splice(0).map(({ text }) => text),
    ];
    this.#stage.giveBack(texts);
    return texts.length > 0;
  }

  async #take(message: Message, waits: boolean): Promise<void> {
    const { text } = message;
    await loadMarkdown();
    const isPrompt = !text.startsWith('!') && !(await parseCommand(text, this.session.context));
    if (this.work === 'none') void this.#run(message, isPrompt);
    else if (findCommand(text, this.session.context)?.command.isImmediate) {
      this.narrator.add(commandEcho(text));
      const { error } = await this.session.prompt(text);
      if (error) this.narrator.add(notice('bad', error));
    } else if (isPrompt && !waits && this.work === 'turn') {
      const parts = await this.#partsOf(message);
      // The turn may have ended while the attachments were read.
      if (this.#wasInterrupted) this.#stage.giveBack([text]);
      else if (this.work === 'turn') this.session.steerWith(parts);
      else await this.#take(message, waits);
    } else this.followUps.push(message);
    this.#stage.refresh();
  }

  async #run(message: Message, isPrompt: boolean): Promise<void> {
    [this.work, this.#wasInterrupted, this.#hasToldEnding] = [isPrompt ? 'turn' : 'command', false, false];
    this.activity.start();
    const result = await this.#perform(message, isPrompt).catch((error: unknown) => this.#fail(error, message));
    if (result?.error && !this.#hasToldEnding) this.narrator.add(notice('bad', result.error));
    this.narrator.settle();
    this.footer.branch = branchOf(this.session.context.cwd);
    if (result?.reason !== 'done') this.takeBackQueued();
    if (this.#switch) await this.#stage.switchTo(this.#switch.sessionId);
    [this.work, this.#switch] = ['none', undefined];

    const [next, ...later] = this.followUps.splice(0);
    this.followUps = later;
    if (next) this.submit(next, { waits: true });
    this.#stage.refresh();
  }

  async #perform(message: Message, isPrompt: boolean): Promise<TurnResult | undefined> {
    const { text } = message;
    if (text.startsWith('!')) return this.session.runShell(text.slice(1).trim());
    if (!isPrompt) {
      this.narrator.add(commandEcho(text));
      return this.session.prompt(text);
    }
    const parts = await this.#partsOf(message);
    if (!this.#wasInterrupted) return this.session.send(parts);
    this.#stage.giveBack([text]);
    return undefined;
  }

  async #partsOf({ text, images }: Message): Promise<UserPart[]> {
    const attached = text.includes('@')
      ? await (await import('../../sdk/project-files.ts')).attachMentions(text, this.session.context)
      : [];
    return [...attached, ...(await images), { type: 'text', text }];
  }

  #fail(error: unknown, { text }: Message): undefined {
    this.narrator.add(notice('bad', messageOf(error)));
    // A short command is quicker typed again than cleared away.
    if (!/^\/\S*(?: \S*)?$/.test(text)) this.#stage.giveBack([text]);
    this.#stage.refresh();
  }

  /** What the log's events say, live or replayed. */
  #draw(event: SessionEvent): void {
    this.narrator.onEvent(event);
    this.footer.onEvent(event);
    if (event.type === 'assistant') this.lastAnswer = textOf(event.message.content) || this.lastAnswer;
    else if (event.type === 'user' && !this.#isNamed) this.title = textOf(event.message.content) || this.title;
    else if (event.type === 'record' && event.name === 'title')
      [this.title, this.#isNamed] = [String(event.data), true];
  }

  #follow(event: SessionEvent): void {
    this.activity.onEvent(event);
    if (event.type === 'steering') this.steering = event.waiting.map((parts) => textOf(parts));
    else if (event.type === 'switch') this.#switch = event;
    else if (event.type === 'turn_start') this.work = 'turn';
    else if (event.type === 'panel' && event.view) this.panels.set(event.id, event.view);
    else if (event.type === 'panel') this.panels.delete(event.id);
    else if (event.type === 'turn_end') {
      [this.work, this.#hasToldEnding] = ['command', true];
      if (event.ms >= LONG_TURN_MS && event.reason !== 'interrupted') this.#stage.notify(event.error ?? 'Done');
    }
  }
}
