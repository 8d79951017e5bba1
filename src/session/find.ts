// Finds a stored session by what a user calls it, in this project or another.

import { existsSync, renameSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Places } from '../config/places.ts';
import { qualified } from '../core/remote.ts';
import { makePrivateFolder } from '../host/files.ts';
import { UsageError } from '../util/index.ts';
import { listAllSessions, listSessions, logPath, projectFolder, type StoredSession } from './folders.ts';
import { lockLog, readLog } from './log-file.ts';
import { MOVED, type Move } from './moves.ts';
import { summariseSessions } from './summary.ts';

/** As many characters of an id as lists show. */
const SHORT_ID = 8;

/**
 * The latest session, the one whose id starts with `wanted`, or the latest that has it as its title.
 * `elsewhere` gives other folders' sessions by the start of their id, and is asked when this folder has none that fits.
 */
export function findNamedSession(
  places: Places,
  wanted: string | true,
  elsewhere: (places: Places, prefix: string) => StoredSession[] = () => [],
): StoredSession {
  const sessions = listSessions(places);
  const matches = sessions.filter(({ id }) => wanted === true || id.startsWith(wanted));
  // A few letters may as well be a title.
  if (matches[0] && (wanted === true || (matches.length === 1 && wanted.length >= SHORT_ID))) return matches[0];
  if (wanted === true)
    throw new UsageError(
      `There is no session to continue in ${qualified(places, places.cwd)}. One that last ran in another folder needs --resume with its id.`,
    );

  const named = summariseSessions(places).find(({ title }) => title === wanted);
  if (!named && matches.length === 0 && wanted.length >= SHORT_ID) matches.push(...elsewhere(places, wanted));
  const found = sessions.find(({ id }) => id === named?.id) ?? (matches.length === 1 ? matches[0] : undefined);
  if (found) return found;
  throw new UsageError(
    matches.length > 1
      ? `${matches.length} sessions start with "${wanted}". Give more of the id.`
      : `There is no session "${wanted}" in ${qualified(places, places.cwd)}.`,
  );
}

/** As `findNamedSession`, but an id may also be that of another folder's session. */
export const findSessionAnywhere = (places: Places, wanted: string | true): StoredSession =>
  findNamedSession(places, wanted, sessionsElsewhere);

/** Those whose id starts with `wanted`, if they ran on the machine that `places` are on. */
function sessionsElsewhere(places: Places, wanted: string): StoredSession[] {
  return listAllSessions(places, wanted).filter(({ path }) => {
    const { header, events } = readLog(path);
    const moves = events.flatMap((event) => (event.type === 'record' && event.name === MOVED ? [event.data] : []));
    const folders = [header?.cwd, ...(moves as Move[]).map(({ to }) => to.cwd)];
    // The name of a log's folder is made from the machine and the path.
    return folders.some((cwd) => cwd && projectFolder({ ...places, cwd }) === dirname(path));
  });
}

/** Makes it one of this project's sessions, with its children's logs. */
export function adoptSession({ id, path }: StoredSession, places: Places): void {
  const target = logPath(places, id);
  if (target === path) return;
  if (existsSync(target)) throw new UsageError(`This folder already has a session file named ${basename(target)}.`);
  const childrenOf = (log: string): string => log.replace(/\.jsonl$/, '');
  const unlock = lockLog(path);
  try {
    makePrivateFolder(dirname(target));
    if (existsSync(childrenOf(path))) renameSync(childrenOf(path), childrenOf(target));
    renameSync(path, target);
  } finally {
    unlock();
  }
}
