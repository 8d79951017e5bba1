import { readdirSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Places } from '../config/places.ts';
import { qualified } from '../core/remote.ts';
import { unlessAbsent } from '../host/files.ts';
import { hashOf, UsageError } from '../util/index.ts';

/** As many characters of an id as lists show. */
const SHORT_ID = 8;

export interface StoredSession {
  id: string;
  path: string;
  modifiedAt: number;
}

/** Readable, and still distinct for `a/b` and `a-b`. */
export function projectFolder(places: Places): string {
  const cwd = qualified(places, places.cwd);
  const name = cwd
    .replace(/[^A-Za-z0-9]+/g, '-')
    .slice(-60)
    .replace(/^-/, '');
  return join(places.state, 'projects', `${name}-${hashOf(cwd).slice(0, 8)}`);
}

export function logPath(places: Places, id: string): string {
  return join(projectFolder(places), `${id}.jsonl`);
}

/** A child's log lies in a folder named after its parent, out of the way of `--continue`. */
export function childLogPath(parentPath: string, id: string): string {
  return join(parentPath.replace(/\.jsonl$/, ''), `${id}.jsonl`);
}

/** This project's sessions, the latest first. */
export const listSessions = (places: Places): StoredSession[] => sessionsIn(projectFolder(places), '');

/** The sessions of every project whose id starts with `prefix`. */
export function listAllSessions({ state }: Places, prefix = ''): StoredSession[] {
  const projects = join(state, 'projects');
  return (unlessAbsent(() => readdirSync(projects)) ?? []).flatMap((name) => sessionsIn(join(projects, name), prefix));
}

function sessionsIn(folder: string, prefix: string): StoredSession[] {
  return (unlessAbsent(() => readdirSync(folder)) ?? [])
    .filter((name) => name.startsWith(prefix) && name.endsWith('.jsonl'))
    .flatMap((name) => {
      const path = folder + sep + name;
      const stats = unlessAbsent(() => statSync(path));
      return stats?.size ? { id: name.slice(0, -'.jsonl'.length), path, modifiedAt: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

/**
 * The latest session, the one whose id starts with `wanted`, or the latest that has it as its title.
 * `elsewhere` gives other folders' sessions by the start of their id, and is asked when this folder has none that fits.
 */
export async function findNamedSession(
  places: Places,
  wanted: string | true,
  elsewhere: (places: Places, prefix: string) => StoredSession[] = () => [],
): Promise<StoredSession> {
  const sessions = listSessions(places);
  const matches = sessions.filter(({ id }) => wanted === true || id.startsWith(wanted));
  // A few letters may as well be a title.
  if (matches[0] && (wanted === true || (matches.length === 1 && wanted.length >= SHORT_ID))) return matches[0];
  if (wanted === true)
    throw new UsageError(
      `There is no session to continue in ${qualified(places, places.cwd)}. One that last ran in another folder needs --resume with its id.`,
    );

  const named = (await import('./summary.ts')).summariseSessions(places).find(({ title }) => title === wanted);
  if (!named && matches.length === 0 && wanted.length >= SHORT_ID) matches.push(...elsewhere(places, wanted));
  const found = sessions.find(({ id }) => id === named?.id) ?? (matches.length === 1 ? matches[0] : undefined);
  if (found) return found;
  throw new UsageError(
    matches.length > 1
      ? `${matches.length} sessions start with "${wanted}". Give more of the id.`
      : `There is no session "${wanted}" in ${qualified(places, places.cwd)}.`,
  );
}
