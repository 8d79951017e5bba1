import {
  type ClientOptions,
  type ClientSession,
  deferred,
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
import { isShell, type Message, withoutSecret } from './input/message.ts';
import { loadMarkdown } from './markdown/inline.ts';
import { Activity } from './status/activity.ts';
import { branchOf } from './status/branch.ts';
import { Footer } from './status/footer.ts';
import { commandEcho, notice } from './transcript/messages.ts';
import { Narrator } from './transcript/narrator.ts';
import type { Transcript } from './transcript/transcript.ts';

/** A turn that took longer than this calls the user back when it ends. */
const LONG_TURN_MS = 10_000;
/** A command waits this long for the one before it, so that each answer stands under its own command. */
const QUICK_COMMAND_MS = 1000;
/** A resumed session prints this many blocks. The rest can be read on the full screen. */
const REPLAYED_BLOCKS = 1000;

/** What a conversation needs of the screen around it. */
export interface Stage {
  readonly transcript: Transcript;
  refresh(): void;
  notify(text: string): void;
  /** Puts text that was never sent back into the draft. */
  giveBack(texts: string[]): void;
  dismissQuestions(): void;
  switchTo(sessionId: string | undefined): Promise<void>;
}

/** One session on the screen: what it is doing, and the messages that wait for it. */
export class Conversation {
  readonly session: ClientSession;
  readonly narrator: Narrator;
  readonly footer: Footer;
  readonly activity = new Activity();
  readonly panels = new Map<string, View>();
  followUps: Message[] = [];
  title = '';
  lastAnswer = '';
  /** `command` is anything but a model's turn or the user's shell command. */
  work: 'none' | 'command' | 'shell' | 'turn' = 'none';
  readonly #stage: Stage;
  readonly #early: SessionEvent[];
  #steering: string[] = [];
  #earlySteering: UserPart[][] | undefined;
  #running: Promise<void> | undefined;
  #isNamed = false;
  #wasInterrupted = false;
  #hasToldEnding = false;
  #switch: { sessionId?: string } | undefined;
  /** Messages are dealt with in the order typed, however long their attachments take. */
  #intake: Promise<void> = Promise.resolve();
  /** Those not yet dealt with. One that is taken out of here goes no further. */
  readonly #untaken = new Set<Message>();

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

  get steering(): string[] {
    return [...this.#steering, ...(this.#earlySteering ?? []).map((parts) => textOf(parts))];
  }

  get isBusy(): boolean {
    return this.work !== 'none' || this.#untaken.size > 0;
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
    if (!this.isBusy) this.activity.start();
    this.#untaken.add(message);
    this.#intake = this.#intake
      .then(() => this.#take(message, waits))
      .catch((error: unknown) => void (this.#untaken.delete(message) && this.#fail(error, message)));
  }

  /** Stops what is running. Whatever was waiting returns to the draft, unsent. */
  interrupt(): void {
    this.#wasInterrupted = true;
    this.takeBackQueued();
    this.session.interrupt();
    // A question about an attachment belongs to no turn.
    this.#stage.dismissQuestions();
  }

  /** Says whether there was anything. */
  takeBackQueued(): boolean {
    const texts = [
      ...[...this.session.takeSteering(), ...(this.#earlySteering?.splice(0) ?? [])].map((parts) => textOf(parts)),
      ...[...this.followUps.splice(0), ...this.#untaken].map(({ text }) => text),
    ];
    this.#untaken.clear();
    this.#stage.giveBack(texts);
    return texts.length > 0;
  }

  async #take(message: Message, waits: boolean): Promise<void> {
    const { text } = message;
    await loadMarkdown();
    // Rejects for a command that does not exist.
    if (!message.isLiteral) await parseCommand(text, this.session.context);
    const kind = this.#kindOf(message);
    if (kind === 'command' && this.work === 'command') await this.#letCommandEnd();
    // A turn that is stopping would never read it.
    const canSteer = (): boolean => kind === 'turn' && !waits && this.work === 'turn' && !this.#wasInterrupted;
    const parts = canSteer() ? await this.#partsOf(message, () => this.#untaken.has(message)) : undefined;
    if (!this.#untaken.delete(message)) return;

    if (this.work === 'none') this.#running = this.#run(message, parts);
    else if (parts && canSteer()) this.#steer(parts);
    else if (kind === 'command' && findCommand(text, this.session.context)?.command.isImmediate) {
      this.narrator.add(commandEcho(withoutSecret(text)));
      const { error } = await this.session.prompt(text).catch((error: unknown) => ({ error: messageOf(error) }));
      if (error) this.narrator.add(notice('bad', error));
    } else this.followUps.push(message);
    this.#stage.refresh();
  }

  async #letCommandEnd(): Promise<void> {
    const { promise, resolve } = deferred<void>();
    const timer = setTimeout(resolve, QUICK_COMMAND_MS);
    await Promise.race([this.#running, promise]).finally(() => clearTimeout(timer));
  }

  /** The session would put steering ahead of a prompt that it has yet to log, so until then it waits here. */
  #steer(parts: UserPart[]): void {
    if (this.#earlySteering) this.#earlySteering.push(parts);
    else this.session.steerWith(parts);
  }

  #kindOf({ text, isLiteral }: Message): 'command' | 'shell' | 'turn' {
    if (isLiteral) return 'turn';
    return isShell(text) ? 'shell' : findCommand(text, this.session.context) ? 'command' : 'turn';
  }

  async #run(message: Message, parts?: UserPart[]): Promise<void> {
    [this.work, this.#wasInterrupted, this.#hasToldEnding] = [this.#kindOf(message), false, false];
    this.#earlySteering = this.work === 'turn' ? [] : undefined;
    this.activity.start();
    const result = await this.#perform(message, parts).catch((error: unknown) => this.#fail(error, message));
    if (result?.error && !this.#hasToldEnding) this.narrator.add(notice('bad', result.error));
    this.narrator.settle();
    this.footer.branch = branchOf(this.session.context.cwd);
    // After a stop, whatever waits was typed since, and is meant.
    if (result?.reason !== 'done' && !this.#wasInterrupted) this.takeBackQueued();
    if (this.#switch) await this.#stage.switchTo(this.#switch.sessionId);
    [this.work, this.#switch] = ['none', undefined];

    const next = this.followUps.shift();
    if (next) this.#running = this.#run(next);
    this.#stage.refresh();
  }

  async #perform(message: Message, known: UserPart[] | undefined): Promise<TurnResult | undefined> {
    const { text } = message;
    if (this.work === 'shell') return this.session.runShell(text.slice(1).trim());
    if (this.work === 'command') {
      this.narrator.add(commandEcho(withoutSecret(text)));
      return this.session.prompt(text);
    }
    const parts = known ?? (await this.#partsOf(message, () => !this.#wasInterrupted));
    if (!this.#wasInterrupted) return this.session.send(parts);
    this.#stage.giveBack([text]);
    return undefined;
  }

  async #partsOf({ text, images }: Message, isWanted: () => boolean): Promise<UserPart[]> {
    const attached = text.includes('@')
      ? await (await import('../../sdk/project-files.ts')).attachMentions(text, this.session.context, isWanted)
      : [];
    return [...attached, ...(await images), { type: 'text', text }];
  }

  #fail(error: unknown, { text }: Message): undefined {
    this.narrator.add(notice('bad', messageOf(error)));
    // A command is quicker recalled than cleared away, but what only starts like one may be a long message.
    if (!findCommand(text, this.session.context) && !/^\/\S*(?: \S*)?$/.test(text)) this.#stage.giveBack([text]);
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
    if (event.type === 'steering') this.#steering = event.waiting.map((parts) => textOf(parts));
    else if (event.type === 'user') {
      const early = this.#earlySteering ?? [];
      this.#earlySteering = undefined;
      for (const parts of early) this.session.steerWith(parts);
    } else if (event.type === 'switch') this.#switch = event;
    else if (event.type === 'turn_start') this.work = 'turn';
    else if (event.type === 'panel' && event.view) this.panels.set(event.id, event.view);
    else if (event.type === 'panel') this.panels.delete(event.id);
    else if (event.type === 'turn_end') {
      [this.work, this.#hasToldEnding] = ['command', true];
      if (event.ms >= LONG_TURN_MS && event.reason !== 'interrupted') this.#stage.notify(event.error ?? 'Done');
    }
  }
}
