import { randomUUID } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  futimesSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { LoggedEvent } from '../core/events.ts';
import { makePrivateFolder } from '../host/files.ts';
import { takeLock } from '../host/lock.ts';
import { attempt, codeOf, decodeSaved, formatBytes, UsageError } from '../util/index.ts';
import { LOG_VERSION, type LogHeader, type ParsedLog, parseLog, scratchNameOf } from './format.ts';
import { TITLE } from './title.ts';

/** Just under the longest string that Node can hold. */
const MAX_LOG_BYTES = 511 * 1024 * 1024;

export function newHeader(cwd: string, id: string = randomUUID()): LogHeader {
  return { type: 'session', version: LOG_VERSION, id, cwd, time: Date.now(), scratch: randomUUID().slice(0, 13) };
}

/** A fork's history names the files in its source's scratch folder, so the two share it. */
export function forkHeader(source: LogHeader, cwd: string, id?: string): LogHeader {
  return { ...newHeader(cwd, id), forkOf: source.id, root: source.root ?? source.id, scratch: scratchNameOf(source) };
}

const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is too large',
};

/** Gives a failure of `write` in words for the user. */
function writingTo<T>(path: string | undefined, write: () => T): T {
  try {
    return write();
  } catch (error) {
    const code = codeOf(error);
    if (!code) throw error;
    throw new Error(`Cannot write the session to ${path}: ${CAUSES[code] ?? code}. What it held so far is safe.`);
  }
}

export function lockLog(path: string): () => void {
  const lock = writingTo(path, () => takeLock(`${path}.lock`));
  if (typeof lock === 'function') return lock;
  throw new UsageError(
    `That session is open in process ${lock}. Close it there, or add --fork-session to work on a copy.`,
  );
}

export function readLog(path: string): ParsedLog & { isTorn: boolean } {
  if (statSync(path).size > MAX_LOG_BYTES)
    throw new UsageError(
      `${path} is over ${formatBytes(MAX_LOG_BYTES)}, which is too large to open. Start a new session.`,
    );
  const text = decodeSaved(readFileSync(path));
  return { ...parseLog(text, path), isTorn: text !== '' && !text.endsWith('\n') };
}

/**
 * Sessions are listed and continued by their logs' modification times. Work that nobody asked for, such as extracting
 * memories, logs only these events, and they leave that time alone.
 */
const isBookkeeping = (line: LogHeader | LoggedEvent): boolean =>
  line.type === 'spend' || (line.type === 'record' && line.name !== TITLE);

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
      log.#file = writingTo(path, () => openSync(path, 'a'));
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

  /** Stores all of the events, or throws and stores none. */
  append(events: readonly LoggedEvent[]): void {
    if (this.#isClosed) throw new Error('The session is closed.');
    const [path, file] = [this.path, this.#file];
    if (file !== undefined) writingTo(path, () => this.#write(file, events));
    else if (path && events.some((event) => event.type === 'user')) {
      writingTo(path, () => this.#create(path, [this.header, ...this.#held, ...events]));
      this.#held = [];
    } else for (const event of events) this.#held.push(event);
  }

  events(): LoggedEvent[] {
    return this.path && this.isStored ? readLog(this.path).events : [...this.#held];
  }

  /** Makes what was written survive a power cut. A write alone survives a crash of the process. */
  sync(): void {
    const file = this.#file;
    if (file !== undefined) writingTo(this.path, () => fsyncSync(file));
  }

  close(): void {
    this.#isClosed = true;
    this.#release();
  }

  #release(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
    this.#unlock?.();
    this.#unlock = undefined;
  }

  #write(file: number, lines: readonly (LogHeader | LoggedEvent)[]): void {
    const text = `${this.#isTorn ? '\n' : ''}${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
    const { size, atimeMs, mtimeMs } = fstatSync(file);
    try {
      appendFileSync(file, text);
      this.#isTorn = false;
      if (lines.every(isBookkeeping)) attempt(() => futimesSync(file, atimeMs / 1000, mtimeMs / 1000));
    } catch (error) {
      // What did get written would be read as damage, or, lacking only its newline, as an event that never happened.
      try {
        ftruncateSync(file, size);
      } catch {
        this.#isTorn = true;
      }
      throw error;
    }
  }

  /** A failure leaves no file, so that `--continue` finds no stump and the next try starts from the header again. */
  #create(path: string, lines: readonly (LogHeader | LoggedEvent)[]): void {
    makePrivateFolder(dirname(path));
    this.#unlock = lockLog(path);
    try {
      this.#file = openSync(path, 'ax', 0o600);
      this.#write(this.#file, lines);
    } catch (error) {
      if (this.isStored) rmSync(path, { force: true });
      this.#release();
      throw error;
    }
  }
}
