import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type { Places } from '../config/places.ts';
import type { SessionSummary } from '../core/control.ts';
import type { LoggedEvent } from '../core/events.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import { textOf } from '../core/messages.ts';
import { headOf, oneLine } from '../core/text.ts';
import { unlessAbsent, writeWhole } from '../host/files.ts';
import { isEvent } from './format.ts';
import { listSessions, projectFolder, type StoredSession } from './store.ts';

const END_BYTES = 64 * 1024;
/** A first message with an image or a long paste does not fit in the usual read. */
const LONG_HEAD_BYTES = 8 * 1024 * 1024;

const INDEX_VERSION = 1;

/** This project's sessions, the latest first. An index spares reading those that have not changed, and can always be deleted. */
export function summariseSessions(places: Places): SessionSummary[] {
  const path = join(projectFolder(places), 'index.json');
  const index = tryParseJson(unlessAbsent(() => readFileSync(path, 'utf8')) ?? '');
  const saved =
    isObject(index) && index.version === INDEX_VERSION && Array.isArray(index.sessions)
      ? (index.sessions as SessionSummary[])
      : [];
  const known = new Map(saved.map((summary) => [summary?.id, summary]));
  const summaries = listSessions(places).flatMap((session) => {
    const summary = known.get(session.id);
    return (summary?.modifiedAt === session.modifiedAt ? summary : unlessAbsent(() => summarise(session))) ?? [];
  });
  if (summaries.length !== saved.length || summaries.some((summary) => known.get(summary.id) !== summary)) {
    try {
      writeWhole(path, JSON.stringify({ version: INDEX_VERSION, sessions: summaries }), 0o600);
    } catch {
      // Slower next time, and no more.
    }
  }
  return summaries;
}

/** Reads only the two ends of the log. A title is recorded again after every turn, so that it is always near the end. */
function summarise({ id, path, modifiedAt }: StoredSession): SessionSummary {
  const [head, tail] = endsOf(path);
  const said = (events: LoggedEvent[], role: string): string[] =>
    events.flatMap((event) => ('message' in event && event.type === role && textOf(event.message.content)) || []);
  const named = [...head, ...tail].flatMap((event) =>
    event.type === 'record' && event.name === 'title' ? String(event.data) : [],
  );
  const title = named.at(-1) ?? said([...head, ...tail], 'user')[0] ?? id;
  return { id, modifiedAt, title: oneLine(title), lastAnswer: headOf(said(tail, 'assistant').at(-1) ?? '', 400) };
}

function endsOf(path: string): [LoggedEvent[], LoggedEvent[]] {
  const file = openSync(path, 'r');
  const eventsAt = (position: number, length = END_BYTES): LoggedEvent[] => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes
      .toString('utf8', 0, readSync(file, bytes, 0, length, position))
      .split('\n')
      .map(tryParseJson)
      .filter(isEvent);
  };
  try {
    const { size } = fstatSync(file);
    const head = eventsAt(0);
    if (size <= END_BYTES) return [head, head];
    const isEnough = head.some((event) => event.type === 'user' && textOf(event.message.content));
    return [isEnough ? head : eventsAt(0, Math.min(size, LONG_HEAD_BYTES)), eventsAt(size - END_BYTES)];
  } finally {
    closeSync(file);
  }
}
