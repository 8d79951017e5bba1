import type { LoggedEvent } from '../core/events.ts';
import { SessionJournal } from '../session/journal.ts';
import { newHeader, SessionLog } from '../session/log.ts';
import type { Agent } from './agent.ts';
import { noteMove } from './move.ts';

/** Where nothing is stored, this many children can be resumed. */
const MAX_REMEMBERED = 32;

const remembered = (): Map<string, LoggedEvent[]> => new Map();

/** A new journal, or the one that `key` had before. */
export function openChildJournal({ journal: { log: above }, context }: Agent, key?: string): SessionJournal {
  // With their line's root, children share the provider's cache of the prompt.
  const header = {
    ...newHeader(context.cwd),
    parent: above.header.id,
    root: above.header.root ?? above.header.id,
    scratch: above.header.scratch,
  };
  const store = above.children;
  if (key && store?.has(key)) {
    const { log, parsed } = SessionLog.reopen(store, header, key);
    const journal = new SessionJournal(log, parsed.events);
    noteMove(journal, log.header, { cwd: context.cwd });
    return journal;
  }
  const log = new SessionLog(header, store, key);
  const past = (key && context.once(remembered).get(key)) || [];
  log.append(past);
  return new SessionJournal(log, past);
}

export function closeChildJournal({ context }: Agent, { log }: SessionJournal, key?: string): void {
  if (key && !log.path) {
    const logs = context.once(remembered);
    logs.delete(key);
    logs.set(key, log.events());
    for (const oldest of [...logs.keys()].slice(0, -MAX_REMEMBERED)) logs.delete(oldest);
  }
  log.close();
}
