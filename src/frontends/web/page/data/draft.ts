export interface Picture {
  name: string;
  /** A `data:` address. */
  url: string;
}

export interface Unsent {
  text: string;
  pictures: Picture[];
}

/** What is being typed for one session. Its text outlives a reload. */
export class Draft implements Unsent {
  pictures: Picture[] = [];
  text: string;
  /** Is counted up to ask for the caret. */
  summons = 0;
  readonly #key: () => string;
  readonly #onChange: () => void;

  constructor(key: () => string, onChange: () => void) {
    this.#key = key;
    this.#onChange = onChange;
    this.text = recall('sessionStorage', key());
  }

  set(changes: Partial<Unsent>): void {
    Object.assign(this, changes);
    remember('sessionStorage', this.#key(), this.text);
    this.#onChange();
  }

  /** Puts it ahead of whatever has been typed since. */
  restore({ text, pictures = [] }: Partial<Unsent>): void {
    this.summons += 1;
    this.set({ text: [text, this.text].filter(Boolean).join('\n\n'), pictures: [...pictures, ...this.pictures] });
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
