import type { Journal } from './events.ts';
import { type Content, isContent, type NotePart, type SeenFile, type UserPart } from './messages.ts';

/** What waits to join the conversation. Nothing may come between a call and its result, so it waits for a step's start. */
export class Inbox {
  readonly #journal: Journal;
  readonly #accepts: (steering: Content[]) => Promise<boolean>;
  readonly #mask: (note: NotePart) => string;
  readonly #accepted = new WeakSet<UserPart[]>();
  #notes: NotePart[] = [];
  readonly #later: { kind: string; take(): string | undefined }[] = [];
  #steering: UserPart[][] = [];

  /** `mask` gives a note's text without secrets. What the user has typed goes as it is. */
  constructor(journal: Journal, mask: (note: NotePart) => string, accepts: (steering: Content[]) => Promise<boolean>) {
    this.#journal = journal;
    this.#mask = mask;
    this.#accepts = accepts;
  }

  /** Drops the steering that is not accepted, and says whether any is left. Until then, steering is not delivered. */
  async screenSteering(): Promise<boolean> {
    for (;;) {
      const next = this.#steering.find((parts) => !this.#accepted.has(parts));
      if (!next) return this.#steering.length > 0;
      if (await this.#accepts(next.filter(isContent))) this.#accepted.add(next);
      else {
        this.#steering = this.#steering.filter((parts) => parts !== next);
        this.#journal.emit({ type: 'steering', waiting: this.#waiting() });
      }
    }
  }

  note(kind: string, text: string, seen?: SeenFile[]): void {
    this.#notes.push({ type: 'note', kind, text, seen });
  }

  noteLater(kind: string, take: () => string | undefined): void {
    this.#later.push({ kind, take });
  }

  steer(content: UserPart[]): void {
    this.#steering.push([...content]);
    this.#journal.emit({ type: 'steering', waiting: this.#waiting() });
  }

  /** Empties the steering queue, and gives what was in it. */
  takeSteering(): Content[][] {
    const taken = this.#waiting();
    this.#steering = [];
    if (taken.length > 0) this.#journal.emit({ type: 'steering', waiting: [] });
    return taken;
  }

  #waiting(): Content[][] {
    return this.#steering.map((parts) => parts.filter(isContent));
  }

  /** Logs all that waits as one user message: the harness's notes first, the person's words last. */
  deliver(pinned: readonly NotePart[], prompt: readonly UserPart[] = []): void {
    for (const { kind, take } of this.#later.splice(0)) {
      const text = take();
      if (text) this.note(kind, text);
    }
    const accepted = this.#steering.filter((parts) => this.#accepted.has(parts));
    const [notes, steering] = [this.#notes.length, accepted.length];
    const masked = [...this.#notes, ...accepted.flat(), ...prompt].map((part) =>
      part.type === 'note' ? { ...part, text: this.#mask(part) } : part,
    );
    // Pins were masked when they were set, and count as told only while their text is the same.
    const content = [...pinned, ...masked];
    if (content.length === 0) return;
    this.#journal.append({ type: 'user', message: { role: 'user', content } });
    // A listener may have added more meanwhile.
    this.#notes.splice(0, notes);
    this.#steering.splice(0, steering);
    if (steering > 0) this.#journal.emit({ type: 'steering', waiting: this.#waiting() });
  }
}
