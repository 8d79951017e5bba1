import { posix } from 'node:path';
import { isRebuilt, isTransient, repositoryTop } from '../../../plugin/files.ts';
import type { FolderEntry, Host, PathStatus } from '../../../plugin/index.ts';
import { foldersUp, hostPath, isWithin } from '../../../util/index.ts';
import { isBefore } from './clock.ts';
import type { Store } from './store.ts';

const MAX_PATHS = 200_000;
/** Each is looked at before and after every command. */
const MAX_IGNORED_PATHS = 20_000;
/** A long walk must not hold up the keyboard. */
const PATHS_AT_ONCE = 5000;
const FOLDERS_AT_ONCE = 200;
/** Other sessions' own checkouts. */
const WORKTREES = /\/\.(?:harness-code|claude)\/worktrees$/;

/** The whole project can't be taken. The message says why. */
export class ProjectTooLarge extends Error {}

/** Why a path is passed over. Nothing is known of what lies in such a folder. */
export type SkipReason = 'rebuilt' | 'repository' | 'worktrees' | 'too_many' | 'too_large' | 'not_utf8';

export interface Listing {
  /** The files, links and folders that git tracks or would not ignore. */
  paths: string[];
  /** Each ignored file or folder, with its own path and all under it. */
  ignored: Map<string, string[]>;
  skipped: Map<string, SkipReason>;
  /** The top folders of the repositories that the project lies in or holds. */
  repositories: string[];
  /** The listing holds for as long as these files stay as they are, and no listed folder gains or loses an entry. */
  sources: string[];
}

type Entry = FolderEntry & { path: string };

export interface ListerOptions {
  host: Host;
  store: Store;
  /** The harness's own folders, which could lie in a project. */
  own: readonly string[];
  /** Further names of what a build makes again. */
  excluded: readonly string[];
  signal: AbortSignal;
  /** By the clock that stamps the files. */
  now(): number;
}

/** Finds what a snapshot of the project must look at. */
export class Lister {
  readonly #options: ListerOptions;
  /** What each folder held when it was last read. `changedAt` is absent if it could have changed again unnoticed. */
  readonly #folders = new Map<string, { inode: number; changedAt?: number; entries: Entry[] }>();
  /** When each folder that had too many files last changed. */
  readonly #crowded = new Map<string, number | undefined>();

  constructor(options: ListerOptions) {
    this.#options = options;
  }

  async list(folders: readonly string[]): Promise<Listing> {
    const listing: Listing = { paths: [], ignored: new Map(), skipped: new Map(), repositories: [], sources: [] };
    const ignored: Entry[] = [];
    for (const folder of folders) {
      const top = await repositoryTop(folder, this.#options.host);
      if (top) listing.repositories.push(top);
      // A project that the repository around it ignores altogether goes by its own rules.
      if (!(await this.#listUnder(top ?? folder, folder, listing, ignored)))
        await this.#listUnder(folder, folder, listing, ignored);
    }
    let room = MAX_IGNORED_PATHS;
    for (const entry of ignored.toSorted((a, b) => Number(a.kind === 'folder') - Number(b.kind === 'folder'))) {
      const paths = await this.#listIgnored(entry, room, listing);
      if (!paths) listing.skipped.set(entry.path, 'too_many');
      else if (paths.length > 0) listing.ignored.set(entry.path, paths);
      room -= paths?.length ?? 0;
    }
    return { ...listing, repositories: [...new Set(listing.repositories)] };
  }

  /** Whether a folder has the entries that it had when it was listed. */
  async isAsListed(folder: string, status: PathStatus | undefined): Promise<boolean> {
    const known = this.#folders.get(folder);
    if (known && known.inode === status?.inode && known.changedAt === status.changedAt) return true;
    const [was, is] = [known?.entries ?? [], await this.#entriesOf(folder)];
    return was.length === is.length && was.every(({ name, kind }, at) => name === is[at]?.name && kind === is[at].kind);
  }

  /** Ignore files count from `top` down. A repository further in is listed by its own. False if all is ignored. */
  async #listUnder(top: string, folder: string, listing: Listing, ignoredEntries: Entry[]): Promise<boolean> {
    const [ignored, tracked] = await Promise.all([this.#ignoredIn(top, folder), this.#trackedIn(top, folder, listing)]);
    if (top !== folder && [...ignored].some((path) => isWithin(path, folder))) return false;
    listing.paths = listing.paths.concat(tracked);
    const above = foldersUp(folder).filter((path) => path !== folder && isWithin(top, path));
    listing.sources.push(...above.map((path) => `${path}/.gitignore`));
    const pending = [folder];

    for await (const [next, entries] of this.#walk(pending)) {
      if (next !== folder && entries.some(({ name }) => name === '.git') && (await this.#isRepository(next))) {
        listing.repositories.push(next);
        await this.#listUnder(next, next, listing, ignoredEntries);
        continue;
      }
      for (const entry of entries) {
        const { name, kind, path } = entry;
        if (name === '.gitignore') listing.sources.push(path);
        if (this.#skips(entry, listing)) continue;
        // Some tools give their folder an ignore file that matches all in it.
        if (ignored.has(path) || (ignored.has(`${path}/.gitignore`) && (await this.#isRebuilt(entry))))
          ignoredEntries.push(entry);
        else {
          if (kind === 'folder') pending.push(path);
          if (listing.paths.push(path) % PATHS_AT_ONCE === 0) await new Promise(setImmediate);
        }
      }
      if (listing.paths.length > MAX_PATHS) throw new ProjectTooLarge(`the project has over ${MAX_PATHS} files`);
    }
    return true;
  }

  /** `undefined` when it has more than `room` paths. */
  async #listIgnored(root: Entry, room: number, listing: Listing): Promise<string[] | undefined> {
    const found: Listing = { ...listing, paths: [], skipped: new Map(), repositories: [] };
    const pending: string[] = [];
    const add = async (entry: Entry): Promise<void> => {
      if (this.#skips(entry, found)) return;
      if (await this.#isRebuilt(entry)) return void found.skipped.set(entry.path, 'rebuilt');
      found.paths.push(entry.path);
      if (entry.kind === 'folder') pending.push(entry.path);
    };
    await add(root);
    const changedAt = pending.length > 0 ? (await this.#options.host.inspect(pending))[0]?.changedAt : undefined;
    let isCrowded = changedAt !== undefined && this.#crowded.get(root.path) === changedAt;
    for await (const [folder, entries] of this.#walk(isCrowded ? [] : pending)) {
      isCrowded = found.paths.length + entries.length > room;
      if (isCrowded) break;
      if (entries.some(({ name }) => name === '.git')) found.repositories.push(folder);
      for (const entry of entries) await add(entry);
    }
    if (isCrowded || found.paths.length > room) {
      this.#crowded.set(root.path, changedAt);
      if (isCrowded) listing.sources.push(root.path);
      for (const folder of this.#folders.keys())
        if (isCrowded && isWithin(root.path, folder)) this.#folders.delete(folder);
      return undefined;
    }
    for (const [path, skip] of found.skipped) listing.skipped.set(path, skip);
    listing.repositories.push(...found.repositories);
    return found.paths;
  }

  /** What is passed over whether or not git ignores it. */
  #skips({ name, kind, path }: Entry, { skipped }: Listing): boolean {
    if (name.includes('\ufffd')) skipped.set(path, 'not_utf8');
    else if (kind !== 'folder') return false;
    else if (name === '.git') skipped.set(path, 'repository');
    else if (name === 'worktrees' && WORKTREES.test(path)) skipped.set(path, 'worktrees');
    return skipped.has(path) || this.#options.own.includes(path);
  }

  async #isRebuilt({ name, kind, path }: Entry): Promise<boolean> {
    if (this.#options.excluded.some((excluded) => name === excluded || path.endsWith(`/${excluded}`))) return true;
    return isRebuilt(path, this.#options.host, async (folder) =>
      folder === path && kind !== 'folder' ? [] : (await this.#entriesOf(folder)).map((entry) => entry.name),
    );
  }

  async #isRepository(folder: string): Promise<boolean> {
    return (await repositoryTop(folder, this.#options.host)) === folder;
  }

  /** Reads the folders that `pending` holds and gains, many at once, since each may take a round trip. */
  async *#walk(pending: string[]): AsyncGenerator<[string, Entry[]]> {
    while (pending.length > 0) {
      const folders = pending.splice(-FOLDERS_AT_ONCE);
      yield* await Promise.all(
        folders.map(async (folder): Promise<[string, Entry[]]> => [folder, await this.#entriesOf(folder)]),
      );
    }
  }

  /** A folder's time changes whenever an entry comes or goes, so most need not be read again. */
  async #entriesOf(folder: string): Promise<Entry[]> {
    const { host, now } = this.#options;
    const [status] = await host.inspect([folder]);
    const known = this.#folders.get(folder);
    if (known && known.inode === status?.inode && known.changedAt === status.changedAt) return known.entries;
    this.#folders.delete(folder);
    if (status?.kind !== 'folder') return [];
    const changedAt = isBefore(status.changedAt, now()) ? status.changedAt : undefined;
    const listed = await host.list(folder).catch(() => []);
    const entries = listed.flatMap(({ name, kind }) =>
      isTransient(name) ? [] : { name, kind, path: `${folder}/${name}` },
    );
    this.#folders.set(folder, { inode: status.inode, changedAt, entries });
    return entries;
  }

  async #ignoredIn(top: string, cwd: string): Promise<Set<string>> {
    const { host, store, signal } = this.#options;
    const args = ['status', '--porcelain', '-z', '--ignored=matching', '--untracked-files=normal', '--', '.'];
    const printed = await store.git(args, { cwd, workTree: top, signal });
    signal.throwIfAborted();
    if (printed === undefined && (await host.stat(cwd)))
      throw new ProjectTooLarge('git is not installed, or could not list the files');
    const lines = printed?.split('\0') ?? [];
    return new Set(lines.flatMap((line) => (line.startsWith('!! ') ? hostPath.resolve(top, line.slice(3)) : [])));
  }

  /** Those that are tracked although they match an ignore rule. */
  async #trackedIn(top: string, cwd: string, { sources }: Listing): Promise<string[]> {
    const { host, store, signal } = this.#options;
    const folder = await gitFolderOf(top, host);
    if (!folder) return [];
    const index = `${folder}/index`;
    sources.push(index);
    const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
    const names = (await store.git(args, { cwd, workTree: top, index, signal }))?.split('\0') ?? [];
    const paths = names.flatMap((name) => (name ? posix.join(cwd, name) : []));
    return reachable(
      paths.filter((path) => isWithin(cwd, path)),
      host,
    );
  }
}

export const gitFolderOf = (top: string, host: Host): Promise<string | undefined> =>
  pointedTo(`${top}/.git`, /^gitdir: (.+)/, host);

/** In a linked work tree or a submodule, a file says where a folder of the repository is. */
export async function pointedTo(path: string, form: RegExp, host: Host): Promise<string | undefined> {
  const kind = (await host.stat(path).catch(() => undefined))?.kind;
  if (kind !== 'file') return kind && path;
  const [, target] = form.exec(Buffer.from(await host.readFile(path).catch(() => [])).toString()) ?? [];
  return target && hostPath.resolve(hostPath.dirname(path), target);
}

/** Leaves out the paths that lead through a link: what lies there is some other file. */
export async function reachable(paths: readonly string[], host: Host): Promise<string[]> {
  const folders = [...new Set(paths.map((path) => hostPath.dirname(path)))];
  const ends = await Promise.all(folders.map((folder) => host.realPath(folder).catch(() => '')));
  const real = new Set(folders.filter((folder, at) => ends[at] === folder));
  return paths.filter((path) => real.has(hostPath.dirname(path)));
}
