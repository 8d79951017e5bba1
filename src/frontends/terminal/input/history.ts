import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import { isObject, tryParseJson } from '../../../util/index.ts';
import { withoutImages } from './images.ts';

const VERSION = 1;
const READ_BYTES = 512 * 1024;
const MAX_ENTRY_CHARS = 32 * 1024;

/** What was typed, in this run and earlier ones. Each entry is one appended line, so that instances can share the file. */
export class History {
  readonly #path: string;
  readonly #cwd: string;
  readonly #isKept: boolean;
  readonly #scrub: (text: string) => string;
  /** Oldest first. */
  readonly #entries: { cwd: unknown; text: string }[];

  constructor(path: string, cwd: string, isKept: boolean, scrub: (text: string) => string) {
    this.#scrub = scrub;
    this.#path = path;
    this.#cwd = cwd;
    this.#isKept = isKept;
    this.#entries = readTail(path)
      .split('\n')
      .map(tryParseJson)
      .flatMap((entry) =>
        isObject(entry) && typeof entry.text === 'string' ? { cwd: entry.cwd, text: withoutImages(entry.text) } : [],
      );
  }

  /** This project's, oldest first. */
  get here(): string[] {
    return this.#entries.flatMap(({ cwd, text }) => (cwd === this.#cwd ? text : []));
  }

  /** Every project's, the latest first and once each. */
  get everywhere(): string[] {
    return [...new Set(this.#entries.map(({ text }) => text).reverse())];
  }

  /** This run recalls it as it was typed. The file gets it without secrets. */
  add(text: string): void {
    this.#entries.push({ cwd: this.#cwd, text });
    if (!this.#isKept || text.length > MAX_ENTRY_CHARS) return;
    const entry = { cwd: this.#cwd, text: this.#scrub(text) };
    try {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      appendFileSync(this.#path, `${JSON.stringify({ version: VERSION, ...entry })}\n`, { mode: 0o600 });
    } catch {
      // The session's own log reports a state folder that can't be written.
    }
  }
}

function readTail(path: string): string {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, READ_BYTES));
    return bytes.toString('utf8', 0, readSync(file, bytes, 0, bytes.length, size - bytes.length));
  } catch {
    return '';
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
