// The stored sessions of other folders.

import { existsSync, renameSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Places } from '../config/places.ts';
import { makePrivateFolder } from '../host/files.ts';
import { UsageError } from '../util/index.ts';
import { lockLog, readLog } from './log.ts';
import { MOVED, type Move } from './moves.ts';
import { findNamedSession, listAllSessions, logPath, projectFolder, type StoredSession } from './store.ts';

/** As `findNamedSession`, but an id may also be that of another folder's session. */
export const findSessionAnywhere = (places: Places, wanted: string | true): Promise<StoredSession> =>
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

/** Makes it one of this project's sessions, with its children's logs, and gives its new path. */
export function adoptSession({ id, path }: StoredSession, places: Places): string {
  const target = logPath(places, id);
  if (target === path) return path;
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
  return target;
}
