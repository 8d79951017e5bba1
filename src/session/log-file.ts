// One log as a file of JSON lines.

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
import { makePrivateFolder } from '../host/files.ts';
import { takeLock } from '../host/lock.ts';
import { attempt, codeOf, decodeSaved, formatBytes, UsageError } from '../util/index.ts';
import { type ParsedLog, parseLog } from './format.ts';
import type { LogLine, LogWriter } from './store.ts';
import { TITLE } from './title.ts';

/** Just under the longest string that Node can hold. */
const MAX_LOG_BYTES = 511 * 1024 * 1024;

const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is too large',
};

/** Gives a failure of `write` in words for the user. */
function writingTo<T>(path: string, write: () => T): T {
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
const isBookkeeping = (line: LogLine): boolean =>
  line.type === 'spend' || (line.type === 'record' && line.name !== TITLE);

/** A failure leaves no file, so that `--continue` finds no stump and the next try starts from the header again. */
export function createLog(path: string, lines: readonly LogLine[]): LogWriter {
  writingTo(path, () => makePrivateFolder(dirname(path)));
  const unlock = lockLog(path);
  let writer: LogWriter | undefined;
  try {
    writer = writerOf(path, 'ax', unlock);
    writer.append(lines);
    return writer;
  } catch (error) {
    if (writer) rmSync(path, { force: true });
    (writer?.close ?? unlock)();
    throw error;
  }
}

export function openLog(path: string): { writer: LogWriter; parsed: ParsedLog } {
  const unlock = lockLog(path);
  try {
    const parsed = readLog(path);
    return { writer: writerOf(path, 'a', unlock, parsed.isTorn), parsed };
  } catch (error) {
    unlock();
    throw error;
  }
}

/** `isTorn` says that the file ends in half a line, which the next event must not be joined to. */
function writerOf(path: string, flags: 'a' | 'ax', unlock: () => void, isTorn = false): LogWriter {
  const file = writingTo(path, () => openSync(path, flags, 0o600));
  function write(lines: readonly LogLine[]): void {
    const text = `${isTorn ? '\n' : ''}${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
    const { size, atimeMs, mtimeMs } = fstatSync(file);
    try {
      appendFileSync(file, text);
      isTorn = false;
      if (lines.every(isBookkeeping)) attempt(() => futimesSync(file, atimeMs / 1000, mtimeMs / 1000));
    } catch (error) {
      // What did get written would be read as damage, or, lacking only its newline, as an event that never happened.
      try {
        ftruncateSync(file, size);
      } catch {
        isTorn = true;
      }
      throw error;
    }
  }

  return {
    append: (lines) => writingTo(path, () => write(lines)),
    sync: () => writingTo(path, () => fsyncSync(file)),
    close() {
      closeSync(file);
      unlock();
    },
  };
}
