import type { ContentBlock, StopReason } from '@agentclientprotocol/sdk';
import {
  type ClientOptions,
  type ClientSession,
  type EndReason,
  openSession,
  type SessionEvent,
  type TurnResult,
} from '../../service/client.ts';
import { messageOf, UsageError } from '../../util/index.ts';
import { Buffers } from './buffers.ts';
import { Choices } from './choices.ts';
import { Editor, type Peer } from './editor.ts';
import { Narrator } from './narrator.ts';
import { partsOf, typedIn } from './prompt.ts';
import { EditorQuestions } from './questions.ts';

const STOP_REASONS: Partial<Record<EndReason, StopReason>> = {
  interrupted: 'cancelled',
  max_turns: 'max_turn_requests',
  max_tokens: 'max_tokens',
  refusal: 'refusal',
};

interface Parts {
  editor: Editor;
  narrator: Narrator;
  questions: EditorQuestions;
  buffers: Buffers;
  session: ClientSession;
}

/** One session, open in an editor. */
export class Thread {
  readonly choices: Choices;
  readonly #parts: Parts;
  /** What the session said before the editor knew of it. Absent from then on. */
  #early: SessionEvent[] | undefined;
  #waking: Promise<void> | undefined;
  /** The latest prompt. It outlasts its request while a question waits for the user's next message. */
  #work: Promise<StopReason> = Promise.resolve('end_turn');
  #cancelling = new AbortController();

  static async open(options: ClientOptions & { cwd: string }, peer: Peer): Promise<Thread> {
    const editor = new Editor(peer, options.cwd, options.reached?.places.cwd);
    const narrator = new Narrator(editor);
    const questions = new EditorQuestions(editor, narrator);
    const buffers = new Buffers(editor);
    const early: SessionEvent[] = [];
    let thread: Thread | undefined;
    const session = await openSession({
      ...options,
      questions,
      approve: (request) => narrator.approve(request),
      // The editor's files are this machine's, even where a far project has the same paths.
      overWorkspace: (host) => (options.reached ? host : buffers.over(host)),
      onEvent: (event) => (thread ? thread.#onEvent(event) : early.push(event)),
    });
    editor.sessionId = session.id;
    thread = new Thread({ editor, narrator, questions, buffers, session }, early);
    await thread.choices.findModels();
    return thread;
  }

  private constructor(parts: Parts, early: SessionEvent[]) {
    this.#parts = parts;
    this.#early = early;
    this.choices = new Choices(parts.session, parts.editor, () => this.#work);
  }

  get id(): string {
    return this.#parts.session.id;
  }

  get cwd(): string {
    return this.#parts.editor.cwd;
  }

  replay(): void {
    const { session, narrator } = this.#parts;
    for (const event of session.events()) narrator.onEvent(event);
    narrator.settle();
  }

  /** Follows the session from here on, and starts its servers. */
  begin(): void {
    const { session, narrator, buffers } = this.#parts;
    const early = this.#early;
    if (!early) return;
    this.#early = undefined;
    for (const event of early) if (!('seq' in event)) this.#onEvent(event);
    buffers.coverProjectOf(session);
    this.#waking = session.wake().then(
      () => this.choices.announce(),
      (error: unknown) => narrator.warn(messageOf(error)),
    );
  }

  async prompt(blocks: ContentBlock[]): Promise<StopReason> {
    const { questions } = this.#parts;
    this.begin();
    if (!questions.answerWith(typedIn(blocks))) this.#work = this.#run(blocks, this.#cancelling.signal);
    return Promise.race([this.#work, questions.needsMessage().then((): StopReason => 'end_turn')]);
  }

  cancel(): void {
    this.#cancelling.abort();
    this.#cancelling = new AbortController();
    this.#parts.session.interrupt();
  }

  async close(): Promise<void> {
    this.#early = undefined;
    this.cancel();
    await this.#parts.session.close();
    await this.#waking;
    this.#parts.narrator.settle();
  }

  async #run(blocks: ContentBlock[], cancelled: AbortSignal): Promise<StopReason> {
    const { narrator } = this.#parts;
    try {
      const result = await narrator.answering(() => this.#send(blocks, cancelled));
      if (!result || cancelled.aborted) return 'cancelled';
      const { reason, error } = result;
      if (reason === 'error') throw new Error(error);
      if (error && reason !== 'interrupted') narrator.say(error);
      return STOP_REASONS[reason] ?? 'end_turn';
    } catch (error) {
      if (cancelled.aborted) return 'cancelled';
      throw error;
    } finally {
      this.choices.announce();
    }
  }

  async #send(blocks: ContentBlock[], cancelled: AbortSignal): Promise<TurnResult | undefined> {
    const { session } = this.#parts;
    const typed = typedIn(blocks);
    const tooLong = session.tooLong([{ type: 'text', text: typed }]);
    if (tooLong) throw new UsageError(tooLong);
    const parts = (await session.parseCommand(typed)) ? undefined : await partsOf(blocks, session.context, cancelled);
    if (cancelled.aborted) return undefined;
    return parts ? session.send(parts) : session.prompt(typed);
  }

  #onEvent(event: SessionEvent): void {
    if (this.#early) this.#early.push(event);
    else {
      this.#parts.narrator.onEvent(event);
      this.choices.onEvent(event);
    }
  }
}
