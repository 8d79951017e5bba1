import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, fsyncSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import type { LoggedEvent } from '../core/events.ts';
import { decodeSaved } from '../core/unicode.ts';
import { makePrivateFolder } from '../host/files.ts';
import { takeLock } from '../host/lock.ts';
import { LOG_VERSION, type LogHeader, type ParsedLog, parseLog } from './format.ts';

export function newHeader(cwd: string, id: string = randomUUID()): LogHeader {
  return { type: 'session', version: LOG_VERSION, id, cwd, time: Date.now() };
}

function lockLog(path: string): () => void {
  const lock = takeLock(`${path}.lock`);
  if (typeof lock === 'function') return lock;
  throw new UsageError(
    `That session is open in process ${lock}. Close it there, or add --fork-session to work on a copy.`,
  );
}

export function readLog(path: string): ParsedLog & { isTorn: boolean } {
  const text = decodeSaved(readFileSync(path));
  return { ...parseLog(text, path), isTorn: text !== '' && !text.endsWith('\n') };
}

/** An append-only file of events. With no path, and until there is a first message, they are held in memory. */
export class SessionLog {
  readonly header: LogHeader;
  readonly path: string | undefined;
  #held: LoggedEvent[] = [];
  #file: number | undefined;
  #unlock: (() => void) | undefined;
  /** The file may end in half a line, which the next event must not be joined to. */
  #isTorn = false;
  #isClosed = false;

  constructor(header: LogHeader, path: string | undefined) {
    this.header = header;
    this.path = path;
  }

  /** Opens a stored log for appending. `fallback` stands in for a damaged first line. */
  static reopen(path: string, fallback: LogHeader): { log: SessionLog; parsed: ParsedLog } {
    const unlock = lockLog(path);
    try {
      const parsed = readLog(path);
      const log = new SessionLog({ ...(parsed.header ?? fallback), id: fallback.id }, path);
      log.#file = openSync(path, 'a');
      log.#unlock = unlock;
      log.#isTorn = parsed.isTorn;
      return { log, parsed };
    } catch (error) {
      unlock();
      throw error;
    }
  }

  get isStored(): boolean {
    return this.#file !== undefined;
  }

  append(events: readonly LoggedEvent[]): void {
    if (this.#isClosed) throw new Error('The session is closed.');
    if (this.isStored) this.#write(events);
    else if (this.path && events.some((event) => event.type === 'user')) {
      this.#write([this.header, ...this.#held, ...events]);
      this.#held = [];
    } else for (const event of events) this.#held.push(event);
  }

  events(): LoggedEvent[] {
    return this.path && this.isStored ? readLog(this.path).events : [...this.#held];
  }

  /** Makes what was written survive a power cut. A write alone survives a crash of the process. */
  sync(): void {
    if (this.#file !== undefined) fsyncSync(this.#file);
  }

  close(): void {
    this.#isClosed = true;
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
    this.#unlock?.();
    this.#unlock = undefined;
  }

  #write(lines: readonly (LogHeader | LoggedEvent)[]): void {
    const text = `${this.#isTorn ? '\n' : ''}${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
    try {
      const file = this.#file ?? this.#create(this.path ?? '');
      this.#isTorn = true;
      appendFileSync(file, text);
      this.#isTorn = false;
    } catch (error) {
      const cause = codeOf(error) === 'ENOSPC' ? 'the disk is full' : (codeOf(error) ?? messageOf(error));
      throw new Error(`Cannot write the session to ${this.path}: ${cause}. What it held so far is safe.`);
    }
  }

  #create(path: string): number {
    makePrivateFolder(dirname(path));
    this.#unlock ??= lockLog(path);
    this.#file = openSync(path, 'a', 0o600);
    return this.#file;
  }
}
