import { posix } from 'node:path';
import type { FolderEntry, Host } from '../../core/host.ts';
import { hostPath, isWithin } from '../../core/paths.ts';
import { isBefore } from './clock.ts';
import type { Store } from './store.ts';

const MAX_PATHS = 200_000;
/** A long walk must not hold up the keyboard. */
const PATHS_AT_ONCE = 5000;
const FOLDERS_AT_ONCE = 200;

/** The whole project can't be taken. The message says why. */
export class TooMuch extends Error {}

export interface Listing {
  /** Files, links and folders. */
  paths: string[];
  /** What was passed over. Nothing is known of what lies in such a folder. */
  ignored: string[];
}

type Entry = FolderEntry & { path: string };

export interface Lister {
  host: Host;
  store: Store;
  /** The harness's own folders, which could lie in a project. */
  own: readonly string[];
  signal: AbortSignal;
  /** By the clock that stamps the files. */
  now(): number;
  /** What each folder held when it was last read. */
  folders: Map<string, { inode: number; changedAt: number; entries: Entry[] }>;
}

/** All under `folder` that git tracks or would not ignore. */
export async function listFolder(folder: string, lister: Lister): Promise<Listing> {
  const top = (await repositoryTop(folder, lister.host)) ?? folder;
  const listing = await listUnder(top, folder, lister);
  // A project that the repository around it ignores altogether goes by its own rules.
  return listing.paths.length === 0 && top !== folder ? listUnder(folder, folder, lister) : listing;
}

/** Ignore files count from `top` down. A repository further in is listed by its own. */
async function listUnder(top: string, folder: string, lister: Lister): Promise<Listing> {
  const { own } = lister;
  const [ignored, tracked] = await Promise.all([ignoredIn(top, folder, lister), trackedIn(top, folder, lister)]);
  if (top !== folder && [...ignored].some((path) => isWithin(path, folder))) return { paths: [], ignored: [] };
  const listing: Listing = { paths: tracked, ignored: [] };
  const pending = [folder];

  for await (const [next, entries] of walk(pending, lister)) {
    if (next !== folder && entries.some(({ name }) => name === '.git')) {
      const nested = await listUnder(next, next, lister);
      listing.paths = listing.paths.concat(nested.paths);
      listing.ignored = listing.ignored.concat(nested.ignored);
      continue;
    }
    for (const { name, kind, path } of entries) {
      if (name === '.git' || ignored.has(path)) listing.ignored.push(path);
      else if (kind !== 'folder' || !own.includes(path)) {
        if (kind === 'folder') pending.push(path);
        if (listing.paths.push(path) % PATHS_AT_ONCE === 0) await new Promise(setImmediate);
      }
    }
    if (listing.paths.length > MAX_PATHS) throw new TooMuch(`it has over ${MAX_PATHS} files`);
  }
  return listing;
}

/** Reads the folders that `pending` holds and gains, many at once, since each may take a round trip. */
async function* walk(pending: string[], lister: Lister): AsyncGenerator<[string, Entry[]]> {
  while (pending.length > 0) {
    const folders = pending.splice(-FOLDERS_AT_ONCE);
    yield* await Promise.all(
      folders.map(async (folder): Promise<[string, Entry[]]> => [folder, await entriesOf(folder, lister)]),
    );
  }
}

/** A folder's time changes whenever an entry comes or goes, so most need not be read again. */
async function entriesOf(folder: string, { host, folders, now }: Lister): Promise<Entry[]> {
  const [status] = await host.inspect([folder]);
  if (!status) return [];
  const { inode, changedAt } = status;
  const known = folders.get(folder);
  if (known?.inode === inode && known.changedAt === changedAt) return known.entries;
  const isSettled = isBefore(changedAt, now());
  const listed = await host.list(folder).catch(() => []);
  const entries = listed.map(({ name, kind }) => ({ name, kind, path: `${folder}/${name}` }));
  if (isSettled) folders.set(folder, { inode, changedAt, entries });
  return entries;
}

async function ignoredIn(top: string, cwd: string, { host, store, signal }: Lister): Promise<Set<string>> {
  const args = ['status', '--porcelain', '-z', '--ignored=matching', '--untracked-files=normal', '--', '.'];
  const printed = await store.git(args, { cwd, workTree: top, signal });
  signal.throwIfAborted();
  if (printed === undefined && (await host.stat(cwd)))
    throw new TooMuch('git is not installed, or could not list the files');
  const lines = printed?.split('\0') ?? [];
  return new Set(lines.flatMap((line) => (line.startsWith('!! ') ? hostPath.resolve(top, line.slice(3)) : [])));
}

/** Those that are tracked although they match an ignore rule. Of the user's repository, only the index is read. */
async function trackedIn(top: string, cwd: string, { host, store, signal }: Lister): Promise<string[]> {
  const marker = `${top}/.git`;
  const kind = (await host.stat(marker).catch(() => undefined))?.kind;
  if (!kind) return [];
  // In a linked work tree or a submodule, it is a file that says where the repository is.
  const pointer = kind === 'file' ? await host.readFile(marker).catch(() => []) : [];
  const repository = /^gitdir: (.+)/.exec(Buffer.from(pointer).toString())?.[1] ?? marker;
  const index = hostPath.resolve(top, repository, 'index');
  const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const names = (await store.git(args, { cwd, workTree: top, index, signal }))?.split('\0') ?? [];
  const paths = names.flatMap((name) => (name ? posix.join(cwd, name) : []));
  return reachable(
    paths.filter((path) => isWithin(cwd, path)),
    host,
  );
}

async function repositoryTop(folder: string, host: Host): Promise<string | undefined> {
  if (await host.stat(`${folder}/.git`).catch(() => undefined)) return folder;
  return hostPath.dirname(folder) === folder ? undefined : repositoryTop(hostPath.dirname(folder), host);
}

/** Leaves out the paths that lead through a link: what lies there is some other file. */
export async function reachable(paths: readonly string[], host: Host): Promise<string[]> {
  const folders = [...new Set(paths.map((path) => hostPath.dirname(path)))];
  const ends = await Promise.all(folders.map((folder) => host.realPath(folder).catch(() => '')));
  const real = new Set(folders.filter((folder, at) => ends[at] === folder));
  return paths.filter((path) => real.has(hostPath.dirname(path)));
}
