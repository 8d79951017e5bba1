import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Places } from '../config/places.ts';
import { UsageError } from '../core/errors.ts';
import { hashOf } from '../core/hash.ts';
import { unlessAbsent } from '../host/files.ts';

export interface StoredSession {
  id: string;
  path: string;
  modifiedAt: number;
}

/** Readable, and still distinct for `a/b` and `a-b`. */
function projectFolder({ state, cwd }: Places): string {
  const name = cwd
    .replace(/[^A-Za-z0-9]+/g, '-')
    .slice(-60)
    .replace(/^-/, '');
  return join(state, 'projects', `${name}-${hashOf(cwd).slice(0, 8)}`);
}

export function logPath(places: Places, id: string): string {
  return join(projectFolder(places), `${id}.jsonl`);
}

/** A child's log lies in a folder named after its parent, out of the way of `--continue`. */
export function childLogPath(parentPath: string, id: string): string {
  return join(parentPath.replace(/\.jsonl$/, ''), `${id}.jsonl`);
}

/** This project's sessions, the latest first. */
export function listSessions(places: Places): StoredSession[] {
  const folder = projectFolder(places);
  return (unlessAbsent(() => readdirSync(folder)) ?? [])
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = unlessAbsent(() => statSync(path));
      return stats?.size ? { id: name.slice(0, -'.jsonl'.length), path, modifiedAt: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

/** The session whose id starts with `id`, or the latest. */
export function findSession(places: Places, id: string | true): StoredSession {
  const matches = listSessions(places).filter((session) => id === true || session.id.startsWith(id));
  const [first] = matches;
  if (!first) throw new UsageError(`There is no session ${id === true ? 'to continue' : `"${id}"`} in ${places.cwd}.`);
  if (id !== true && matches.length > 1)
    throw new UsageError(`${matches.length} sessions start with "${id}". Give more of the id.`);
  return first;
}
