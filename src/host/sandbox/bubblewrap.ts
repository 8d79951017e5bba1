import { basename, dirname, join } from 'node:path';
import type { Confinement } from '../../core/confinement.ts';
import type { ChildProcess, SandboxFault, SpawnOptions } from '../../core/host.ts';
import { isWithin, messageOf, oneLine, own } from '../../util/index.ts';
import { exec } from '../exec.ts';
import { pathFolders } from '../find-program.ts';
import type { Environment } from '../supervisor.ts';
import type { Disk } from './disk.ts';

/** At the same path, a later kind covers an earlier one. */
const KINDS = ['own', 'readable', 'writable', 'protected', 'hidden'] as const;

/** The sandbox has these for itself. */
const OWN = { '/dev': ['--dev'], '/proc': ['--proc'], '/run': ['--tmpfs'] };

const ISOLATION = ['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--cap-drop', 'ALL'];

/**
 * The ways to isolate a process, the best first. Root keeps the right to change other users' files, which a user
 * namespace would take from it, and nothing else.
 */
function isolations(isRoot: boolean): string[][] {
  const asUser = ['--unshare-user-try', ...ISOLATION];
  return isRoot
    ? [[...ISOLATION, ...['DAC_OVERRIDE', 'FOWNER', 'CHOWN'].flatMap((right) => ['--cap-add', `CAP_${right}`])], asUser]
    : [asUser];
}

const BASE_MOUNTS = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];
/** The rest of a command that succeeds wherever a sandbox can be had. */
export const probeOf = (program: string): string[] => [...BASE_MOUNTS, '--', program, '--version'];
const PROBE_TIMEOUT_MS = 10_000;

/** The program and the flags that isolate a process on a machine, or why none do. */
export type Isolation = string[] | { fault: SandboxFault };

export const ALLOW_NAMESPACES = 'Allow unprivileged user namespaces, which a container or AppArmor may forbid.';

export async function findIsolation(
  program: string | undefined,
  isRoot: boolean,
  spawn: (options: SpawnOptions) => Promise<ChildProcess>,
): Promise<Isolation> {
  if (!program) return { fault: { reason: 'bubblewrap is not installed', remedy: 'Install the package bubblewrap.' } };
  let complaint = '';
  try {
    for (const isolation of isolations(isRoot)) {
      const argv = [program, ...isolation, ...probeOf(program)];
      const { code, stderr } = await exec({ spawn }, argv, { cwd: '/', timeoutMs: PROBE_TIMEOUT_MS });
      if (code === 0) return [program, ...isolation];
      complaint = stderr;
    }
    return { fault: { reason: `bubblewrap does not work here (${oneLine(complaint)})`, remedy: ALLOW_NAMESPACES } };
  } catch (error) {
    return { fault: { reason: messageOf(error), remedy: 'Check that bwrap can be run.' } };
  }
}

/** What the project and its tools need from /tmp and /run, which are replaced. */
function neededFromTmpAndRun({ readable, writable }: Confinement, env: Environment, disk: Disk): string[] {
  const tools = pathFolders(env.PATH);
  const needed = [...readable, ...writable, env.HOME ?? '/', ...tools].flatMap((path) => [path, resolved(path, disk)]);
  // Version managers put links in /run. A `bin` needs the `lib` beside it, but a user's whole folder there has sockets.
  const installations = tools
    .filter((path) => path.startsWith('/run/'))
    .map((path) => (basename(path) === 'bin' && !/^\/run(?:\/user\/\d+)?$/.test(dirname(path)) ? dirname(path) : path));
  return [...needed.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []), ...installations, '/run/current-system'];
}

/** The flags that make up a confinement. Throws when `cwd` would be out of its sight. */
export function flagsFor(confinement: Confinement, cwd: string, env: Environment, disk: Disk): string[] {
  const { readable, writable, temp, cache } = confinement;
  const kept = [...neededFromTmpAndRun(confinement, env, disk), ...readable];
  const isInSight = (path: string): boolean =>
    !/^\/(?:tmp|run)\//.test(path) || kept.some((folder) => folder !== '/' && isWithin(folder, path));
  const hidden = [...confinement.hidden, ...hostSockets(disk)].map((path) => resolved(path, disk)).filter(isInSight);
  const locked = [...confinement.protected, ...(confinement.unrecoverable ?? [])]
    .map((path) => resolved(path, disk))
    .filter(isInSight);
  // A folder that is a mount can't be renamed, which would carry what is in it away from its rule.
  const covered = [...hidden, ...locked];
  const isOpen = (folder: string): boolean =>
    writable.some(
      (top) => isWithin(top, folder) && !covered.some((path) => isWithin(top, path) && isWithin(path, folder)),
    );
  const pinned = covered
    .filter((path) => disk.kindOf(path))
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
    [...new Set(paths[kind])].map((path) => ({ kind, path, found: disk.kindOf(path) })),
  )
    .filter(({ found }) => found)
    .sort((a, b) => a.path.length - b.path.length);
  const around = mounts.findLast(({ path }) => isWithin(path, cwd));
  const isPrivate = around?.kind === 'own' && around.path === '/tmp';
  if (
    !disk.kindOf(isPrivate ? join(temp, cwd.slice('/tmp'.length)) : cwd) ||
    (around?.kind === 'hidden' && around.path !== cwd)
  )
    throw new Error(`The folder ${cwd} is not there in the sandbox.`);

  const flagsOf = ({ kind, path, found }: (typeof mounts)[number]): string[] => {
    if (kind === 'own') return [...(own(OWN, path) ?? ['--bind', temp]), path];
    if (kind === 'hidden') return found === 'folder' ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
    // A far placeholder is missing where nobody can write.
    return [{ writable: '--bind', readable: '--ro-bind', protected: '--ro-bind-try' }[kind], path, path];
  };
  return [
    ...['--ro-bind', '/', '/', '--chdir', cwd],
    ...mounts.flatMap(flagsOf),
    ...mounts.flatMap(({ kind, path, found }) =>
      kind === 'hidden' && found === 'folder' ? ['--remount-ro', path] : [],
    ),
  ];
}

const resolved = (path: string, disk: Disk): string => (disk.kindOf(path) ? disk.realPath(path) : path);

function foldersBetween(tops: readonly string[], path: string): string[] {
  const folder = dirname(path);
  return tops.some((top) => top !== folder && isWithin(top, folder)) ? [folder, ...foldersBetween(tops, folder)] : [];
}

/** A read-only mount does not stop a connection, so each socket that something listens on is covered. */
function hostSockets(disk: Disk): string[] {
  const listed = disk.socketTable().matchAll(/^(?:\S+\s+){7}(\/.*)$/gm);
  return [...new Set(Array.from(listed, ([, path = '']) => path))].filter((path) => disk.kindOf(path) === 'special');
}
