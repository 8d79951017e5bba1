import { posix } from 'node:path';
import { joinWords } from '../util/index.ts';
import type { Host } from './host.ts';

/** The machine that the project is on, when that is not this one. */
export interface Remote {
  /** Such as `ssh://user@box`. */
  origin: string;
  /** The host or the container. */
  name: string;
  platform: string;
  home: string;
  /** Where scratch files, checkpoints and the sandbox's caches are kept there. */
  state: string;
  /** What its commands start with. */
  env: Readonly<Record<string, string | undefined>>;
  /** For reading the set-up, before there is a session: the project's files there, and the user's own here. */
  workspace: Host;
  local: Host;
  /** The folder on this machine that harness was started in. */
  localCwd: string;
  /** Its time, or a moment before. */
  now(): number;
}

/** A session's door to that machine. */
export interface FarHost extends Host {
  /** A folder that only its owner can enter. It is there for every later request. */
  makePrivateFolder(path: string): void;
  /** Rejects when the machine is out of reach. */
  assertReachable(): Promise<void>;
  /** While `work` lasts, a machine that has gone silent is given up on in seconds. */
  hurrying(work: () => Promise<void>): Promise<void>;
  /** `listener` is told when the connection is found lost, and when it is back. */
  onNews(listener: (news: string) => void): void;
}

interface MaybeRemote {
  remote?: Remote;
}

/** A path in the project's machine, as a name that no other machine's path has. */
export const qualified = ({ remote }: MaybeRemote, path: string): string => (remote?.origin ?? '') + path;

/** These places, with the user's folders on the project's machine instead of those on this one. */
export function onWorkspace<Places extends MaybeRemote & { home: string; state: string; claude: string }>(
  places: Places,
): Places {
  if (!places.remote) return places;
  const { home, state } = places.remote;
  return { ...places, home, state, claude: posix.join(home, '.claude') };
}

/** The time by the clock that stamps the project's files. */
export const workspaceTime = ({ remote }: MaybeRemote): number => remote?.now() ?? Date.now();

/** Where the user's own programs run, and where a path that they give for one starts. */
export const localCwd = ({ remote, cwd }: MaybeRemote & { cwd: string }): string => remote?.localCwd ?? cwd;

/** Whether what comes from `scope` belongs to a far machine. If so, it may neither run nor read anything on this one. */
export const isFar = ({ remote }: MaybeRemote, scope: string | undefined): boolean =>
  remote !== undefined && (scope === 'project' || scope === 'local');

/** The start of a command line that works in the same project. */
export const harnessAt = (place: MaybeRemote & { cwd: string }): string =>
  place.remote ? `harness --host ${joinWords([qualified(place, place.cwd)])}` : 'harness';
