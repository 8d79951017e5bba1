import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { SessionSummary } from '../core/control.ts';
import type { LoggedEvent } from '../core/events.ts';
import { tryParseJson } from '../core/json.ts';
import { textOf } from '../core/messages.ts';
import { headOf, oneLine } from '../core/text.ts';
import { isEvent } from './format.ts';
import type { StoredSession } from './store.ts';

const END_BYTES = 64 * 1024;

/** Reads only the two ends of the log. A title is recorded again after every turn, so that it is always near the end. */
export function summarise({ id, path, modifiedAt }: StoredSession): SessionSummary {
  const [head, tail] = endsOf(path);
  const said = (events: LoggedEvent[], role: string): string[] =>
    events.flatMap((event) => ('message' in event && event.type === role && textOf(event.message.content)) || []);
  const named = [...head, ...tail].flatMap((event) =>
    event.type === 'record' && event.name === 'title' ? String(event.data) : [],
  );
  const title = named.at(-1) ?? said([...head, ...tail], 'user')[0] ?? id;
  return { id, modifiedAt, title: oneLine(title), lastAnswer: headOf(said(tail, 'assistant').at(-1) ?? '', 1000) };
}

function endsOf(path: string): [LoggedEvent[], LoggedEvent[]] {
  const file = openSync(path, 'r');
  const eventsAt = (position: number): LoggedEvent[] => {
    const bytes = Buffer.allocUnsafe(END_BYTES);
    return bytes
      .toString('utf8', 0, readSync(file, bytes, 0, END_BYTES, position))
      .split('\n')
      .map(tryParseJson)
      .filter(isEvent);
  };
  try {
    const { size } = fstatSync(file);
    const head = eventsAt(0);
    return [head, size <= END_BYTES ? head : eventsAt(size - END_BYTES)];
  } finally {
    closeSync(file);
  }
}
