import { readFileSync, type Stats, statSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Confinement } from '../../core/host.ts';
import { own } from '../../core/json.ts';
import { isWithin } from '../../core/paths.ts';
import { attempt, realPathOf } from '../files.ts';
import type { Environment } from '../supervisor.ts';

/** At the same path, a later kind covers an earlier one. */
const KINDS = ['own', 'readable', 'writable', 'protected', 'hidden'] as const;

/** The sandbox has these for itself. */
const OWN = { '/dev': ['--dev'], '/proc': ['--proc'], '/run': ['--tmpfs'] };

const ISOLATION = ['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--cap-drop', 'ALL'];

/**
 * The ways to isolate a process, the best first. Root keeps the right to change other users' files, which a user
 * namespace would take from it, and nothing else.
 */
export function isolations(): string[][] {
  const asUser = ['--unshare-user-try', ...ISOLATION];
  return process.getuid?.() === 0
    ? [[...ISOLATION, ...['DAC_OVERRIDE', 'FOWNER', 'CHOWN'].flatMap((right) => ['--cap-add', `CAP_${right}`])], asUser]
    : [asUser];
}

export const BASE_MOUNTS = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

/** What the project and its tools need from /tmp and /run, which are replaced. */
function broughtBack({ readable, writable }: Confinement, env: Environment): string[] {
  const tools = (env.PATH ?? '').split(delimiter).filter((path) => path.startsWith('/'));
  const needed = [...readable, ...writable, env.HOME ?? '/', ...tools].flatMap((path) => [path, resolved(path)]);
  // Version managers put links in /run. A `bin` needs the `lib` beside it, but a user's whole folder there has sockets.
  const installations = tools
    .filter((path) => path.startsWith('/run/'))
    .map((path) => (basename(path) === 'bin' && !/^\/run(?:\/user\/\d+)?$/.test(dirname(path)) ? dirname(path) : path));
  return [...needed.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []), ...installations, '/run/current-system'];
}

/** The flags that make up a confinement. Throws when `cwd` would be out of its sight. */
export function flagsFor(confinement: Confinement, cwd: string, env: Environment): string[] {
  const { readable, writable, temp, cache } = confinement;
  const kept = [...broughtBack(confinement, env), ...readable];
  const isInSight = (path: string): boolean =>
    !/^\/(?:tmp|run)\//.test(path) || kept.some((folder) => folder !== '/' && isWithin(folder, path));
  const hidden = [...confinement.hidden, ...hostSockets()].map(resolved).filter(isInSight);
  const locked = confinement.protected.map(resolved).filter(isInSight);
  // A folder that is a mount can't be renamed, which would carry what is in it away from its rule.
  const covered = [...hidden, ...locked];
  const isOpen = (folder: string): boolean =>
    writable.some(
      (top) => isWithin(top, folder) && !covered.some((path) => isWithin(top, path) && isWithin(path, folder)),
    );
  const pinned = covered
    .filter(statusOf)
    .flatMap((path) => foldersBetween(writable, path))
    .filter(isOpen);

  const paths = {
    own: [...Object.keys(OWN), '/tmp'],
    readable: kept,
    // The next command's /tmp is whatever is at `temp`, so that is pinned too.
    writable: [...writable, ...pinned, temp, ...(cache ? [cache] : [])],
    protected: locked,
    hidden,
  };
  const mounts = KINDS.flatMap((kind) =>
    [...new Set(paths[kind])].map((path) => ({ kind, path, stats: statusOf(path) })),
  )
    .filter(({ stats }) => stats)
    .sort((a, b) => a.path.length - b.path.length);
  const around = mounts.findLast(({ path }) => isWithin(path, cwd));
  const isPrivate = around?.kind === 'own' && around.path === '/tmp';
  if (
    !statusOf(isPrivate ? join(temp, cwd.slice('/tmp'.length)) : cwd) ||
    (around?.kind === 'hidden' && around.path !== cwd)
  )
    throw new Error(`The folder ${cwd} is not there in the sandbox.`);

  const flagsOf = ({ kind, path, stats }: (typeof mounts)[number]): string[] => {
    if (kind === 'own') return [...(own(OWN, path) ?? ['--bind', temp]), path];
    if (kind === 'hidden') return stats?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
    return [kind === 'writable' ? '--bind' : '--ro-bind', path, path];
  };
  return [
    ...['--ro-bind', '/', '/', '--chdir', cwd],
    ...mounts.flatMap(flagsOf),
    ...mounts.flatMap(({ kind, path, stats }) =>
      kind === 'hidden' && stats?.isDirectory() ? ['--remount-ro', path] : [],
    ),
  ];
}

const statusOf = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }));

const resolved = (path: string): string => (statusOf(path) ? realPathOf(path) : path);

function foldersBetween(tops: readonly string[], path: string): string[] {
  const folder = dirname(path);
  return tops.some((top) => top !== folder && isWithin(top, folder)) ? [folder, ...foldersBetween(tops, folder)] : [];
}

/** A read-only mount does not stop a connection, so each socket that something listens on is covered. */
function hostSockets(): string[] {
  try {
    const listed = readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+\s+){7}(\/.*)$/gm);
    return [...new Set(Array.from(listed, ([, path = '']) => path))].filter((path) => statusOf(path)?.isSocket());
  } catch {
    return [];
  }
}
