import { readFileSync, statSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import type { Confinement } from '../../core/host.ts';
import { isWithin } from '../../core/paths.ts';
import { realPathOf } from '../files.ts';
import type { Environment } from '../supervisor.ts';

/** At the same path, a later kind covers an earlier one. */
const KINDS = ['readable', 'writable', 'protected', 'hidden'] as const;

const ISOLATION = ['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--cap-drop', 'ALL'];

/**
 * The ways to isolate a process, the best first. Root keeps the right to change other users' files, which a user
 * namespace would take from it, and nothing else.
 */
export function isolations(): string[][] {
  const asUser = ['--unshare-user-try', ...ISOLATION];
  return process.getuid?.() === 0
    ? [[...ISOLATION, '--cap-add', 'CAP_DAC_OVERRIDE', '--cap-add', 'CAP_FOWNER'], asUser]
    : [asUser];
}

export const BASE_MOUNTS = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

/** The mounts that make up a confinement. */
export function mountsFor(confinement: Confinement, env: Environment): string[] {
  const { readable, writable, temp, cache } = confinement;
  // /tmp and /run are replaced, so whatever the project and its tools need from there is brought back.
  const needed = [...readable, ...writable, env.HOME ?? '', ...(env.PATH ?? '').split(delimiter)];
  const fromTemp = needed.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  const kept = [...new Set([...fromTemp, ...readable, '/run/current-system'])];
  const isInSight = (path: string): boolean =>
    !/^\/(?:tmp|run)\//.test(path) || kept.some((folder) => isWithin(folder, path));
  const hidden = [...confinement.hidden, ...hostSockets()].map(resolved).filter(isInSight);
  const locked = confinement.protected.map(resolved).filter(isInSight);
  // A folder that is a mount can't be renamed, which would carry what is in it away from its rule.
  const pinned = [...hidden, ...locked]
    .filter(statusOf)
    .flatMap((path) => foldersBetween(writable, path))
    .filter((folder) => ![...hidden, ...locked].some((path) => isWithin(path, folder)));

  const paths = {
    readable: kept,
    writable: [...writable, ...pinned, ...(cache ? [cache] : [])],
    protected: locked,
    hidden,
  };
  const mounts = KINDS.flatMap((kind) =>
    [...new Set(paths[kind])].map((path) => ({ kind, path, stats: statusOf(path) })),
  )
    .filter(({ stats }) => stats)
    .sort((a, b) => a.path.length - b.path.length);
  const flagsOf = ({ kind, path, stats }: (typeof mounts)[number]): string[] => {
    if (kind === 'hidden') return stats?.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
    return [kind === 'writable' ? '--bind' : '--ro-bind', path, path];
  };
  return [
    ...BASE_MOUNTS,
    ...(statusOf('/run') ? ['--tmpfs', '/run'] : []),
    ...(statusOf(temp) ? ['--bind', temp, '/tmp'] : ['--tmpfs', '/tmp']),
    ...mounts.flatMap(flagsOf),
    ...mounts.flatMap(({ kind, path, stats }) =>
      kind === 'hidden' && stats?.isDirectory() ? ['--remount-ro', path] : [],
    ),
  ];
}

function statusOf(path: string): ReturnType<typeof statSync> | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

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
