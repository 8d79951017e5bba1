// Stored sessions, for the commands that work on them without opening one.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Places, placesOf } from '../config/places.ts';
import { textOf } from '../core/messages.ts';
import { qualified } from '../core/remote.ts';
import { viewText } from '../core/ui.ts';
import { unlessAbsent } from '../host/files.ts';
import { LocalHost } from '../host/local.ts';
import { takeLock } from '../host/lock.ts';
import type { ClientOptions } from '../runtime/options.ts';
import { storedScratch } from '../runtime/scratch.ts';
import { findNamedSession } from '../session/find.ts';
import { listAllSessions, logPath } from '../session/folders.ts';
import { readLog } from '../session/log-file.ts';
import type { SessionSummary } from '../session/store.ts';
import { scratchOf, summariseSessions } from '../session/summary.ts';
import { formatAge, oneLine, UsageError } from '../util/index.ts';

export { findSessionAnywhere } from '../session/find.ts';
export { titleOf } from '../session/title.ts';
export { summariseSessions };

/** These need no provider, so they work even when the settings don't. */
export const placesFor = ({ reached, cwd = '.', env = process.env }: ClientOptions): Places =>
  reached?.places ?? placesOf(cwd, env);

const row = ({ id, modifiedAt, title }: SessionSummary): string[] => [
  id.slice(0, 8),
  formatAge(Date.now() - modifiedAt),
  oneLine(title, 80),
];

export async function runSessions([action = 'list', ...words]: string[], options: ClientOptions): Promise<string> {
  const places = placesFor(options);
  const subject = words.join(' ');
  if (action === 'list' && !subject)
    return (
      viewText({ kind: 'table', rows: summariseSessions(places).map(row) }) ||
      `There are no sessions in ${qualified(places, places.cwd)}.`
    );
  if (action === 'search' && subject) return search(subject, places);
  if (action === 'remove' && subject) return remove(subject, places);
  throw new UsageError('Use harness sessions, harness sessions search TEXT or harness sessions remove ID.');
}

function search(text: string, places: Places): string {
  const lines = summariseSessions(places).flatMap((summary) => {
    const excerpt = excerptWith(text, summary, places);
    return excerpt === undefined ? [] : `${row(summary).join('  ')}\n  ${excerpt}`;
  });
  return lines.join('\n') || 'No session has that.';
}

/** Where a session has `text`, if it does. Looks in its title and in what was said, not in what tools returned. */
export function excerptWith(text: string, { id, title }: SessionSummary, places: Places): string | undefined {
  const wanted = text.toLowerCase();
  let said = [title];
  try {
    said = said.concat(
      readLog(logPath(places, id)).events.flatMap((event) =>
        event.type === 'user' || event.type === 'assistant' ? textOf(event.message.content) : [],
      ),
    );
  } catch {
    // A log that can't be read is known by its title alone.
  }
  const match = said.find((message) => message.toLowerCase().includes(wanted));
  return match && oneLine(match.slice(Math.max(0, match.toLowerCase().indexOf(wanted) - 40)), 120);
}

async function remove(wanted: string, places: Places): Promise<string> {
  const session = findNamedSession(places, wanted);
  const { id, path } = session;
  const namesakes = id.startsWith(wanted) ? [] : summariseSessions(places).filter(({ title }) => title === wanted);
  if (namesakes.length > 1) throw new UsageError(`${namesakes.length} sessions have that title. Give the id of one.`);
  // Forks share a scratch folder, which holds cleared results and summarised turns.
  const scratch = scratchOf(session);
  const isShared = listAllSessions(places).some(
    (other) => other.id !== id && unlessAbsent(() => scratchOf(other)) === scratch,
  );
  const release = takeLock(`${path}.lock`);
  if (typeof release === 'number')
    throw new UsageError(`That session is open in process ${release}. Close it there first.`);
  try {
    for (const file of [
      path,
      path.replace(/\.jsonl$/, ''),
      join(places.state, 'debug', `${id}.jsonl`),
      join(places.state, 'traces', `${id}.html`),
    ])
      rmSync(file, { recursive: true, force: true });
    if (!isShared && /^[\w-]{13}$/.test(scratch)) await removeScratch(storedScratch(places, scratch), places);
  } finally {
    release();
  }
  summariseSessions(places);
  return `Removed ${id}.`;
}

/** A stored session's `removed` folder may hold files of the user's that its sandbox moved there, and so it stays. */
async function removeScratch(folder: string, { remote }: Places): Promise<void> {
  const host = remote?.workspace ?? new LocalHost({});
  for (const { name } of await host.list(folder).catch(() => []))
    if (name !== 'removed') await host.removeFolder(`${folder}/${name}`, true);
  await host.removeFolder(folder);
}
