import { oneAtATime } from '../../core/async.ts';
import { controlOf } from '../../core/control.ts';
import type { Context } from '../../core/extension.ts';
import type { Host, PathStatus } from '../../core/host.ts';
import { hostPath, isWithin } from '../../core/paths.ts';
import { onWorkspace, workspaceTime } from '../../core/remote.ts';
import { isBefore } from './clock.ts';
import { type Lister, type Listing, listFolder, reachable, TooMuch } from './listing.ts';
import { Store, storeRoot } from './store.ts';
import type { FileState } from './timeline.ts';

const MB = 1024 * 1024;
/** Reading fewer files than this again costs less than saving what is known of them all. */
const WORTH_SAVING = 100;
/** How long a store that was found sound is taken to be so. A look at a far one takes round trips. */
const RECHECK_MS = { here: 200, far: 60_000 };

/** A file or link with no `id` was too large, or could not be read. */
export type Found = FileState & Omit<PathStatus, 'kind'>;

export interface Snapshot {
  found: ReadonlyMap<string, Found>;
  /** The paths that were asked for by name. One of these that is not in `found` was not there. */
  named: ReadonlySet<string>;
  /** Only in a snapshot of the whole project: what it passed over. */
  ignored?: ReadonlyMap<string, PathStatus | undefined>;
  takenAt: number;
}

/** Takes the state of files. One whose attributes are as they were last time is not read again. */
export class Snapshots {
  readonly store: Store;
  readonly maxFileBytes: number;
  readonly #host: Host;
  readonly #folders: readonly string[];
  readonly #maxTreeBytes: number;
  readonly #closing = new AbortController();
  readonly #lister: Lister;
  readonly #now: () => number;
  readonly #recheckMs: number;
  readonly #inTurn = oneAtATime();
  #checkedAt = Number.NEGATIVE_INFINITY;
  /** Files whose content is in the store, and which can't change without their attributes showing it. */
  #known = new Map<string, Found>();
  #latest: Snapshot | undefined;
  #listed: readonly string[] = [];
  #unsaved = 0;

  constructor(context: Context) {
    const { maxFileMB = 10, maxStoreMB = 2000 } = (context.settings.checkpoints ?? {}) as Record<string, number>;
    const { folders } = controlOf(context);
    const { state } = onWorkspace(context.setup);
    this.#now = () => workspaceTime(context.setup);
    this.#recheckMs = context.setup.remote ? RECHECK_MS.far : RECHECK_MS.here;
    this.#host = context.workspace.buffers?.disk ?? context.workspace;
    this.#folders = folders;
    this.maxFileBytes = maxFileMB * MB;
    this.#maxTreeBytes = (maxStoreMB * MB) / 4;
    this.store = new Store(this.#host, storeRoot(state, context.cwd), maxStoreMB * MB);
    const own = [state, context.scratch];
    this.#lister = {
      host: this.#host,
      store: this.store,
      own,
      signal: this.#closing.signal,
      folders: new Map(),
      now: this.#now,
    };
  }

  covers(path: string): boolean {
    return this.#folders.some((folder) => isWithin(folder, path));
  }

  /** A covered path, and the folders above it up to the project's own. */
  lineageOf(path: string): string[] {
    return this.covers(path) && !this.#folders.includes(path) ? [path, ...this.lineageOf(hostPath.dirname(path))] : [];
  }

  /** Of exactly these paths, whether or not git ignores them. */
  async ofPaths(named: ReadonlySet<string>): Promise<Snapshot> {
    await this.#prepare();
    return { found: await this.#takeNamed(named), named, takenAt: this.#now() };
  }

  /** Of all that git would not ignore, the `named` paths, and all that was in the `earlier` snapshot. */
  async ofProject(named: ReadonlySet<string> = new Set(), earlier?: Snapshot): Promise<Snapshot> {
    const host = this.#host;
    // While git lists the files, those of last time are looked at. Usually they are the same.
    const expected = this.#listed;
    const [listings, early] = await Promise.all([this.#list(), host.inspect(expected)]);
    const paths = ([] as string[]).concat(...listings.map((listing) => listing.paths));
    const isSameList = paths.length === expected.length && paths.every((path, at) => path === expected[at]);
    const statuses = isSameList
      ? early
      : await inspectRest(paths, new Map(expected.map((path, at) => [path, early[at]])), host);
    this.#listed = paths;
    const bytes = statuses.reduce((sum, status) => sum + (status && this.#isKept(status) ? status.size : 0), 0);
    if (bytes > this.#maxTreeBytes) throw new TooMuch(`its files take over ${this.#maxTreeBytes / MB} MB`);
    const found = await this.#take(paths, statuses);

    const others = new Set([...named].filter((path) => !found.has(path)));
    for (const path of earlier?.found.keys() ?? []) if (!found.has(path)) others.add(path);
    for (const [path, is] of await this.#takeNamed(others)) found.set(path, is);
    const passed = listings.flatMap((listing) => listing.ignored);
    const ignored = new Map((await host.inspect(passed)).map((status, at) => [passed[at] ?? '', status]));
    this.#latest = { found, named, ignored, takenAt: this.#now() };
    return this.#latest;
  }

  /** The inodes that several of the project's files share. */
  async hardLinked(): Promise<Set<number>> {
    const listings = await this.#list().catch(() => []);
    const statuses = await this.#host.inspect([...new Set(listings.flatMap(({ paths }) => paths))]);
    const [seen, shared] = [new Set<number>(), new Set<number>()];
    for (const status of statuses) if (status) (seen.has(status.inode) ? shared : seen).add(status.inode);
    return shared;
  }

  /** Spares the next run from reading every file. */
  async save(): Promise<void> {
    await this.store.saveSize();
    if (this.#recheckMs === RECHECK_MS.here) this.#checkedAt = Number.NEGATIVE_INFINITY;
    if (this.#unsaved < WORTH_SAVING || !this.#latest) return;
    this.#unsaved = 0;
    const { found } = this.#latest;
    await this.store.save(
      'files',
      [...this.#known].filter(([path]) => found.has(path)),
    );
  }

  close(): void {
    this.#closing.abort();
  }

  async #list(): Promise<Listing[]> {
    const { home } = await this.#host.machine();
    if (this.covers(await this.#host.realPath(home))) throw new TooMuch('the project is the home folder');
    // git refuses a store that is damaged, which would end the cover of commands for good.
    await this.#prepare(this.#recheckMs === RECHECK_MS.here);
    return Promise.all(this.#folders.map((folder) => listFolder(folder, this.#lister)));
  }

  #isKept({ kind, size }: PathStatus): boolean {
    return kind === 'file' && size <= this.maxFileBytes;
  }

  #prepare(isDue = false): Promise<void> {
    return this.#inTurn(async () => {
      if (!isDue && performance.now() - this.#checkedAt < this.#recheckMs && !this.store.isDamaged) return;
      const isNew = await this.store.makeReady();
      this.#checkedAt = performance.now();
      if (!isNew) return;
      const saved = await this.store.load('files');
      this.#known = new Map(Array.isArray(saved) ? saved.filter(Array.isArray).map(([key, is]) => [key, is]) : []);
    });
  }

  async #takeNamed(named: ReadonlySet<string>): Promise<Map<string, Found>> {
    const paths = await reachable([...named], this.#host);
    return this.#take(paths, await this.#host.inspect(paths));
  }

  async #take(paths: readonly string[], statuses: readonly (PathStatus | undefined)[]): Promise<Map<string, Found>> {
    const [now, known] = [this.#now(), this.#known];
    const found = new Map<string, Found>();
    const unread: { path: string; size: number; is: Found }[] = [];
    for (let at = 0; at < paths.length; at += 1) {
      const status = statuses[at];
      if (!status || status.kind === 'special') continue;
      const path = paths[at] ?? '';
      const was = known.get(path);
      if (was?.changedAt === status.changedAt && was.size === status.size && was.inode === status.inode) {
        found.set(path, was);
        continue;
      }
      const is: Found = { ...status, kind: status.kind };
      found.set(path, is);
      if (this.#isKept(status)) unread.push({ path, size: status.size, is });
      else if (status.kind === 'link') {
        const target = await this.#host.readLink(path).catch(() => undefined);
        is.id = target && (await this.store.put(Buffer.from(target)));
      }
    }
    const ids = await this.store.putFiles(unread, this.#closing.signal);
    for (const [at, { path, is }] of unread.entries()) {
      is.id = ids[at];
      if (is.id && isBefore(is.changedAt, now)) known.set(path, is);
    }
    this.#unsaved += unread.length;
    return found;
  }
}

async function inspectRest(
  paths: readonly string[],
  known: Map<string, PathStatus | undefined>,
  host: Host,
): Promise<(PathStatus | undefined)[]> {
  const rest = paths.filter((path) => !known.has(path));
  for (const [at, status] of (await host.inspect(rest)).entries()) known.set(rest[at] ?? '', status);
  return paths.map((path) => known.get(path));
}

const create = (context: Context): Snapshots => new Snapshots(context);

export const snapshotsOf = (context: Context): Snapshots => context.once(create);
