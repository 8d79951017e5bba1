import { isWords } from '../core/secrets.ts';
import type { Secret } from './parse.ts';
import { detached, type Span } from './spans.ts';
import { isCommonplace, isPlaceholder, looksRandom, secrecyOf } from './values.ts';

export interface KnownSecret extends Secret {
  /** The file that holds it, if any. */
  path?: string;
  isKeyLine?: boolean;
}

/** A shorter piece of a random value says too little to be told from other text. */
const MIN_PIECE = 12;
/** Grams of this length, taken at this stride, put one inside every piece of `MIN_PIECE` characters. */
const [GRAM, STRIDE] = [6, 7];
const HASH_BITS = 0x3ffff;
/** Keys of one vendor start alike, and each that shares a gram has to be compared. */
const MAX_SHARING_A_GRAM = 8;
/** Values that are not in the index cost a search each. */
const MAX_SEARCHED = 2000;
const MAX_REMEMBERED = 20_000;
const ASSIGNMENT = /\\?["']?\]?[ \t]{0,40}(?:=>|:-|[:?]?=|:|[ \t])[ \t]{0,40}(?:\$\{\w{1,100}:-)?\\?["'`]?/y;
/** A line of a dotenv file, as it is or in a diff. */
const DOTENV_LINE = /^([+ -]?(?:export )?([A-Z][A-Z\d_]{0,100})=["']?)([^\s"'(]{6,500})["']?$/gm;

/** Each character moves the hash on by three bits, so that the seventh pushes the first out. */
const rolled = (hash: number, code: number): number => ((hash << 3) ^ code) & HASH_BITS;
const isAlphanumeric = (character = ''): boolean => /[A-Za-z\d]/.test(character);

/** Secrets whose values are known, and where they stand in a text. A value that has once been a secret stays one. */
export class KnownSecrets {
  readonly #all = new Map<string, KnownSecret>();
  /** Random values, by the hashes of their grams. They are found even when a part has been cut off. */
  readonly #index = new Map<number, { secret: KnownSecret; offset: number }[]>();
  #isInIndex: Uint8Array | undefined;
  readonly #searched: KnownSecret[] = [];
  /** The names under which files hold secrets. */
  readonly #names = new Set<string>();

  values(): Iterable<KnownSecret> {
    return this.#all.values();
  }

  add(secret: KnownSecret): void {
    const key = `${secret.lead ?? ''}\0${secret.value}`;
    if (secret.value === '' || this.#all.has(key)) return;
    this.#all.set(key, secret);
    if (secret.path && secrecyOf(secret.name) === 'certain') this.#names.add(secret.name);
    const isIndexed = secret.lead === undefined && looksRandom(secret.value, MIN_PIECE) && this.#addToIndex(secret);
    if (!isIndexed && this.#searched.length < MAX_SEARCHED) this.#searched.push(secret);
  }

  /** Adds a value that was met in some text. Those have no bound, so only a random one is kept, while there is room. */
  remember(secret: KnownSecret): void {
    const { value } = secret;
    if (this.#all.size >= MAX_REMEMBERED || this.#all.has(`\0${value}`) || !looksRandom(value, MIN_PIECE)) return;
    const kept = { ...secret, value: detached(value) };
    this.#all.set(`\0${kept.value}`, kept);
    this.#addToIndex(kept);
  }

  /** `command` printed the text. If it asked for a commonplace value by name or by file, that counts alone on a line too. */
  find(text: string, command = ''): Span[] {
    const spans = [...this.#findPieces(text), ...this.#findOtherValues(text)];
    for (const { name, value, lead, path } of this.#searched) {
      if (!text.includes(value)) continue;
      const isAskedFor = command.includes(name) || (path && command.includes(path.slice(path.lastIndexOf('/') + 1)));
      const starts = lead === undefined ? startsOf(value, text) : assignedTo(lead, value, text);
      for (const start of lead !== undefined && isAskedFor ? [...starts, ...aloneOnLines(value, text)] : starts)
        spans.push({ start, end: start + value.length, name });
    }
    return spans;
  }

  /** What such a name has in git's history, or in a line that was cut short, is a secret too. */
  #findOtherValues(text: string): Span[] {
    if (this.#names.size === 0 || !text.includes('=')) return [];
    return [...text.matchAll(DOTENV_LINE)].flatMap(({ 1: lead = '', 2: name = '', 3: value = '', index }) => {
      const isSecret = this.#names.has(name) && !isPlaceholder(value) && !isCommonplace(value) && !isWords(value);
      return isSecret ? { start: index + lead.length, end: index + lead.length + value.length, name } : [];
    });
  }

  #addToIndex(secret: KnownSecret): boolean {
    this.#isInIndex ??= new Uint8Array(HASH_BITS + 1);
    let isAdded = false;
    for (let offset = 0; offset + GRAM <= secret.value.length; offset += STRIDE) {
      let hash = 0;
      for (let at = offset; at < offset + GRAM; at += 1) hash = rolled(hash, secret.value.charCodeAt(at));
      const sharing = this.#index.get(hash) ?? [];
      if (sharing.length >= MAX_SHARING_A_GRAM) continue;
      this.#index.set(hash, [...sharing, { secret, offset }]);
      this.#isInIndex[hash] = 1;
      isAdded = true;
    }
    return isAdded;
  }

  #findPieces(text: string): Span[] {
    const spans: Span[] = [];
    const isInIndex = this.#isInIndex;
    if (!isInIndex) return spans;
    /** How far the text has been compared with each secret. No stretch of it is compared with one twice. */
    const compared = new Map<KnownSecret, number>();
    for (let at = 0, hash = 0; at < text.length; at += 1) {
      hash = rolled(hash, text.charCodeAt(at));
      if (!isInIndex[hash]) continue;
      const from = at + 1 - GRAM;
      for (const { secret, offset } of this.#index.get(hash) ?? []) {
        const { value, name } = secret;
        if (text[from] !== value[offset] || from < (compared.get(secret) ?? 0)) continue;
        let [start, end] = [from, from];
        while (end < text.length && text[end] === value[offset + end - from]) end += 1;
        while (start > 0 && text[start - 1] === value[offset + start - 1 - from]) start -= 1;
        if (end - start < MIN_PIECE) continue;
        compared.set(secret, end);
        const piece = pieceOf(secret, text, start, end);
        if (piece) spans.push({ ...piece, name });
      }
    }
    return spans;
  }
}

/** What to mask of a stretch of text that agrees with a secret. */
function pieceOf({ value, isKeyLine }: KnownSecret, text: string, start: number, end: number) {
  // A public key has stretches in common with its private key, but they lie inside longer lines.
  const isInsideLine = isAlphanumeric(text[end]) || (isAlphanumeric(text[start - 1]) && text[start - 2] !== '\\');
  if (isKeyLine && isInsideLine) return undefined;
  if (end - start === value.length) return { start, end };
  // Words, such as `sk-ant-api03-`, are the vendor's, and a few characters that repeat are padding.
  const piece = text.slice(start, end);
  if (isWords(piece) || new Set(piece).size < 6) return undefined;
  // The letter of an escape belongs to its backslash.
  return { start: text[start - 1] === '\\' ? start + 1 : start, end };
}

function startsOf(wanted: string, text: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + wanted.length)) starts.push(at);
  return starts;
}

function assignedTo(lead: string, value: string, text: string): number[] {
  return startsOf(lead, text).flatMap((at) => {
    ASSIGNMENT.lastIndex = at + lead.length;
    const start = ASSIGNMENT.test(text) ? ASSIGNMENT.lastIndex : -1;
    return start !== -1 && text.startsWith(value, start) && !/\w/.test(text[start + value.length] ?? '') ? start : [];
  });
}

function aloneOnLines(value: string, text: string): number[] {
  return startsOf(value, text).filter((start) => {
    const end = start + value.length;
    return (
      /(?:^|\n)["']?$/.test(text.slice(Math.max(0, start - 3), start)) &&
      /^["']?(?:[\r\n]|$)/.test(text.slice(end, end + 2))
    );
  });
}
