import type { LoggedEvent } from '../core/events.ts';
import { isObject, tryParseJson, UsageError } from '../util/index.ts';

export const LOG_VERSION = 1;

/** The first line of a log. */
export interface LogHeader {
  type: 'session';
  version: number;
  id: string;
  /** Where it began. See `SessionFolder`. */
  cwd: string;
  folderId?: string;
  time: number;
  /** Of a child: the session that started it. */
  parent?: string;
  /** Of a fork: the session that it was copied from, and the first of that line, whose cache it shares. */
  forkOf?: string;
  root?: string;
  /** The name of its scratch folder. Without it, that is the first 13 characters of `root`, or else of `id`. */
  scratch?: string;
}

export const scratchNameOf = ({ id, root = id, scratch }: Pick<LogHeader, 'id' | 'root' | 'scratch'>): string =>
  typeof scratch === 'string' && /^[\w-]+$/.test(scratch) ? scratch : root.slice(0, 13);

export interface ParsedLog {
  header: LogHeader | undefined;
  events: LoggedEvent[];
  /** The numbers of the lines that could not be read. Each costs only itself. */
  damagedLines: number[];
}

export function parseLog(text: string, path: string): ParsedLog {
  const log: ParsedLog = { header: undefined, events: [], damagedLines: [] };
  for (const [at, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const value = tryParseJson(line);
    if (isObject(value) && value.type === 'session' && typeof value.version === 'number') {
      if (value.version > LOG_VERSION)
        throw new UsageError(`${path} is in session format ${value.version}, which needs a newer harness.`);
      log.header = value as unknown as LogHeader;
    } else if (isEvent(value)) log.events.push(value);
    else log.damagedLines.push(at + 1);
  }
  return log;
}

const isPart = (part: unknown): boolean =>
  isObject(part) &&
  typeof (part.type === 'call' ? part.name : part.type === 'image' ? part.data : part.text) === 'string' &&
  typeof (part.id ?? '') === 'string' &&
  isListOf(part.seen ?? [], isObject);

const isMessage = (message: unknown): boolean =>
  isObject(message) &&
  ['user', 'assistant', 'tool'].some((role) => role === message.role) &&
  isListOf(message.content, isPart) &&
  isListOf(message.seen ?? [], isObject);

const isEntry = (entry: unknown): boolean =>
  isObject(entry) && typeof entry.seq === 'number' && isMessage(entry.message);

function isSpend(spend: unknown): boolean {
  if (!isObject(spend) || !isObject(spend.usage)) return false;
  const { input, output, cacheRead, cacheWrite } = spend.usage;
  return [spend.costUsd, input, output, cacheRead, cacheWrite].every(isNumber);
}

/** JSON writes one that is not finite as `null`, which counts as 0. */
const isNumber = (value: unknown): boolean => typeof (value ?? 0) === 'number';

const isListOf = (list: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(list) && list.every(isItem);

/** Checks what the fold relies on. Events of types that this version does not know pass, and are ignored. */
export function isEvent(event: unknown): event is LoggedEvent {
  if (!isObject(event) || !Number.isSafeInteger(event.seq) || typeof event.type !== 'string') return false;
  switch (event.type) {
    case 'user':
    case 'assistant':
    case 'result':
      return isMessage(event.message) && (event.spend === undefined || isSpend(event.spend));
    case 'replace':
      return isListOf(event.remove, (span) => isListOf(span, isNumber)) && isListOf(event.insert, isEntry);
    case 'epoch':
      return typeof event.system === 'string' && isListOf(event.tools, isObject);
    case 'show':
      return isObject(event.view);
    case 'model':
      return typeof event.model === 'string';
    case 'spend':
      return isSpend(event.spend);
    default:
      return true;
  }
}
