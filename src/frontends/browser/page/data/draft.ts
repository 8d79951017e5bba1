export interface Picture {
  name: string;
  /** A `data:` address. */
  url: string;
}

export interface Unsent {
  text: string;
  pictures: Picture[];
}

/** As many as the server lets wait. */
const MAX_SENT = 100;

/** What is being typed for one session. Its text outlives a reload. */
export class Draft implements Unsent {
  pictures: Picture[] = [];
  text: string;
  /** Is counted up to ask for the caret. */
  summons = 0;
  readonly #key: string;
  readonly #onChange: () => void;

  constructor(key: string, onChange: () => void) {
    this.#key = key;
    this.#onChange = onChange;
    this.text = recall('sessionStorage', key);
  }

  get isEmpty(): boolean {
    return !this.text.trim() && this.pictures.length === 0;
  }

  set(changes: Partial<Unsent>): void {
    Object.assign(this, changes);
    remember('sessionStorage', this.#key, this.text);
    this.#onChange();
  }

  /** Empties it, and gives what it held. */
  take(): Unsent {
    const { text, pictures } = this;
    this.set({ text: '', pictures: [] });
    return { text, pictures };
  }

  /** Puts it ahead of whatever has been typed since. */
  restore({ text, pictures = [] }: Partial<Unsent>): void {
    this.summons += 1;
    this.set({ text: [text, this.text].filter(Boolean).join('\n\n'), pictures: [...pictures, ...this.pictures] });
  }
}

interface Sent extends Unsent {
  sessionId: string;
  /** Its session has been idle since, so it is not worth storing. */
  isSettled?: boolean;
}

/** All that was typed in this tab and could still be lost. It outlives a change of session, and its text a reload. */
export class Desk {
  readonly #drafts = new Map<string, Draft>();
  /** By `ref`, in case they are given back. */
  readonly #sent = new Map<string, Sent>(JSON.parse(recall('sessionStorage', 'sent') || '[]'));
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  draftOf(sessionId: string): Draft {
    const draft = this.#drafts.get(sessionId) ?? new Draft(`draft.${sessionId}`, this.#onChange);
    this.#drafts.set(sessionId, draft);
    return draft;
  }

  /** Keeps a copy of what is about to be sent, and gives its `ref`. */
  keep(sessionId: string, message: Unsent): string {
    const ref = Math.random().toString(36).slice(2);
    this.#sent.set(ref, { ...message, sessionId });
    for (const old of [...this.#sent.keys()].slice(0, -MAX_SENT)) this.#sent.delete(old);
    this.#store();
    return ref;
  }

  has(ref: string): boolean {
    return this.#sent.has(ref);
  }

  /** Puts those of them that were typed here into a session's draft, once. */
  takeBack(sessionId: string, refs: string[]): void {
    for (const ref of refs.toReversed()) {
      const unsent = this.#sent.get(ref);
      if (!unsent) continue;
      this.#sent.delete(ref);
      this.draftOf(sessionId).restore(unsent);
      this.#store();
    }
  }

  /** The copies stay in memory, since the news that a session is idle may be older than they are. */
  settle(sessionId: string): void {
    for (const sent of this.#sent.values()) sent.isSettled ||= sent.sessionId === sessionId;
    this.#store();
  }

  /** One session has become another, which takes over what was typed for it. */
  move(from: string, to: string): void {
    for (const sent of this.#sent.values()) if (sent.sessionId === from) sent.sessionId = to;
    this.#store();
    this.#moveDraft(from, to);
  }

  /** A session is listed once it has a message. Until then, the next new one is the way back to its draft. */
  setListed(sessionId: string, isListed: boolean): void {
    const unlisted = recall('sessionStorage', 'unlisted');
    if (isListed && unlisted === sessionId) remember('sessionStorage', 'unlisted', '');
    if (isListed || unlisted === sessionId) return;
    if (unlisted) this.#moveDraft(unlisted, sessionId);
    remember('sessionStorage', 'unlisted', sessionId);
  }

  #moveDraft(from: string, to: string): void {
    if (!this.draftOf(from).isEmpty) this.draftOf(to).restore(this.draftOf(from).take());
  }

  /** Pictures would fill the storage, and leave no room for text. */
  #store(): void {
    const open = [...this.#sent].flatMap(([ref, sent]) => (sent.isSettled ? [] : [[ref, { ...sent, pictures: [] }]]));
    remember('sessionStorage', 'sent', open.length > 0 ? JSON.stringify(open) : '');
  }
}

type Store = 'sessionStorage' | 'localStorage';

export function recall(store: Store, key: string): string {
  try {
    return window[store].getItem(`harness.v1.${key}`) ?? '';
  } catch {
    return '';
  }
}

export function remember(store: Store, key: string, value: string): void {
  try {
    if (value) window[store].setItem(`harness.v1.${key}`, value);
    else window[store].removeItem(`harness.v1.${key}`);
  } catch {
    // Storage is full or forbidden, and the page works without.
  }
}

export function readPicture(file: File): Promise<Picture> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, url: String(reader.result) });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
