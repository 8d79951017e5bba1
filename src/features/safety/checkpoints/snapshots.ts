import { isPlaceholder } from '../../../plugin/files.ts';
import {
  type Context,
  controlOf,
  type Host,
  onWorkspace,
  type PathStatus,
  workspaceTime,
} from '../../../plugin/index.ts';
import { codeOf, formatBytes, hostPath, isWithin, oneAtATime } from '../../../util/index.ts';
import { overBudget } from './budget.ts';
import { isBefore } from './clock.ts';
import { Lister, type Listing, ProjectTooLarge, reachable, type SkipReason } from './listing.ts';
import { formerNames } from './stays.ts';
import { isLargeId, largeId, Store, storeRoot } from './store.ts';
import type { FileState } from './timeline.ts';

const MB = 1024 * 1024;
const LARGE_BYTES = 10 * MB;
/** Reading fewer files than this again costs less than saving what is known of them all. */
const WORTH_SAVING = 100;
/** How long a store that was found sound is taken to be so. A look at a far one takes round trips. */
const RECHECK_MS = { here: 200, far: 60_000 };

/** A file or link with no `id` was too large, or could not be read. */
export type FoundFile = FileState & Omit<PathStatus, 'kind'> & { isUnreadable?: true };

export interface SkippedPath {
  why: SkipReason;
  status: PathStatus | undefined;
}

export interface Snapshot {
  found: ReadonlyMap<string, FoundFile>;
  /** The paths that were asked for by name. One of these that is not in `found` was not there. */
  named: ReadonlySet<string>;
  /** Only in a snapshot of the whole project. */
  project?: {
    skipped: ReadonlyMap<string, SkippedPath>;
    /** The ignored files and folders that were not skipped. */
    ignored: { has(path: string): boolean };
    repositories: readonly string[];
    /** What became of the files beside the project in its repository, where they were asked for. */
    surroundings?: 'taken' | 'too_many';
  };
  takenAt: number;
}

interface Settings {
  maxFileMB?: number;
  maxStoreMB?: number;
  exclude?: string[];
}

type Statuses = readonly (PathStatus | undefined)[];

/** Takes the state of files. One whose attributes are as they were last time is not read again. */
export class Snapshots {
  readonly store: Store;
  readonly host: Host;
  readonly #folders: readonly string[];
  readonly #budget: number;
  readonly #maxFileBytes: number;
  readonly #largeAbove: number;
  readonly #closing = new AbortController();
  readonly #lister: Lister;
  readonly #now: () => number;
  readonly #isLocal: boolean;
  readonly #inTurn = oneAtATime();
  #checkedAt = Number.NEGATIVE_INFINITY;
  #mayDrop = false;
  /** Files whose content is in the store, and which can't change without their attributes showing it. */
  #known = new Map<string, FoundFile>();
  #latest: Snapshot | undefined;
  /** The latest listing, all its paths in one list, and how its sources stood. */
  #listed: { listing: Listing; paths: string[]; sources: string | undefined } | undefined;
  #unsaved = 0;

  constructor(context: Context) {
    const { maxFileMB, maxStoreMB = 2000, exclude = [] } = (context.settings.checkpoints ?? {}) as Settings;
    const { state } = onWorkspace(context.setup);
    this.#now = () => workspaceTime(context.setup);
    this.#isLocal = !context.setup.remote;
    this.host = context.workspace.buffers?.disk ?? context.workspace;
    this.#folders = controlOf(context).folders;
    this.#budget = (maxStoreMB * MB) / 4;
    this.#maxFileBytes = maxFileMB ? maxFileMB * MB : this.#budget;
    this.#largeAbove = maxFileMB ? maxFileMB * MB : Math.min(LARGE_BYTES, this.#budget);
    this.store = new Store(
      this.host,
      storeRoot(state, context.cwd),
      maxStoreMB * MB,
      formerNames(context).map((name) => storeRoot(state, name)),
    );
    this.#lister = new Lister({
      host: this.host,
      store: this.store,
      own: [state, context.scratch],
      excluded: exclude.map((name) => name.replace(/^\.?\/|\/$/g, '')),
      signal: this.#closing.signal,
      now: this.#now,
    });
  }

  covers(path: string): boolean {
    return this.#folders.some((folder) => isWithin(folder, path));
  }

  /** A covered path, and the folders above it up to the project's own. */
  withParents(path: string): string[] {
    return this.covers(path) && !this.#folders.includes(path)
      ? [path, ...this.withParents(hostPath.dirname(path))]
      : [];
  }

  /** Why a file or link was not kept. */
  whyUnkept({ size, isUnreadable }: FoundFile): string {
    if (isUnreadable) return 'unreadable';
    return size > this.#maxFileBytes ? `over ${formatBytes(this.#maxFileBytes)}` : 'there is no room for a copy';
  }

  /** Lets the store make room before it is next used. */
  startTurn(): void {
    this.#mayDrop = true;
  }

  /** A snapshot of exactly these paths, even ignored or skipped ones. */
  async ofPaths(named: ReadonlySet<string>): Promise<Snapshot> {
    await this.#prepare();
    const paths = await reachable([...named], this.host);
    const statuses = await this.host.inspect(paths);
    const tooLarge = new Set<string>();
    let room = this.#budget;
    for (const [at, path] of paths.entries()) {
      room -= this.#costOf(statuses[at]);
      if (room < 0) tooLarge.add(path);
    }
    return { found: await this.#take(paths, statuses, tooLarge), named, takenAt: this.#now() };
  }

  /** The same snapshot, with these paths as they are now. */
  async withPaths(snapshot: Snapshot, paths: ReadonlySet<string>): Promise<Snapshot> {
    if (paths.size === 0) return snapshot;
    const { found: fresh } = await this.ofPaths(paths);
    const found = new Map(snapshot.found);
    for (const path of paths) found.delete(path);
    for (const [path, is] of fresh) found.set(path, is);
    return { ...snapshot, found, named: new Set([...snapshot.named, ...paths]) };
  }

  /** A snapshot of the whole project, less what a build makes again and what there is no room for. */
  async ofProject(): Promise<Snapshot> {
    const { listing, paths, statuses } = await this.#list();
    const skipped = new Map(listing.skipped);
    const tooLarge = new Set(this.#overBudget(listing, paths, statuses));
    const dropped = new Set<string>();
    for (const root of tooLarge) {
      const under = listing.ignored.get(root) ?? [];
      if (under.length < 2) continue;
      skipped.set(root, 'too_large');
      for (const path of under) dropped.add(path);
    }
    const kept =
      dropped.size > 0 ? statuses.map((is, at) => (dropped.has(paths[at] ?? '') ? undefined : is)) : statuses;
    const [found, ofSkipped] = await Promise.all([
      this.#take(paths, kept, tooLarge),
      this.host.inspect([...skipped.keys()]),
    ]);
    const project = {
      skipped: new Map(
        [...skipped].flatMap(([path, why], at) =>
          ofSkipped[at] || why === 'not_utf8' ? [[path, { why, status: ofSkipped[at] }] as const] : [],
        ),
      ),
      ignored: listing.ignored,
      repositories: listing.repositories,
    };
    this.#latest = { found, named: new Set(), project, takenAt: this.#now() };
    return this.#latest;
  }

  /**
   * Sees to it that a snapshot's content is on disk, apart from the large files that `isSpared`. Gives the snapshot
   * without the ids of those for which the disk has no room, and rejects if it has none for the rest.
   */
  async ensureStored(snapshot: Snapshot, isSpared: (path: string, id: string) => boolean): Promise<Snapshot> {
    await this.store.flush();
    const lost: [string, FoundFile][] = [];
    for (const [path, is] of snapshot.found) {
      if (is.size <= this.#largeAbove || !is.id || !isLargeId(is.id) || isSpared(path, is.id)) continue;
      await this.store.putLarge(is.id, path, is.size).catch((error: unknown) => {
        if (!codeOf(error)) throw error;
        lost.push([path, { ...is, id: undefined }]);
      });
    }
    return lost.length > 0 ? { ...snapshot, found: new Map([...snapshot.found, ...lost]) } : snapshot;
  }

  /** The inodes that several of the project's files share. */
  async hardLinked(): Promise<Set<number>> {
    const { paths = [], statuses = [] } = (await this.#list().catch(() => undefined)) ?? {};
    const [seen, shared] = [new Set<number>(), new Set<number>()];
    for (const status of new Map(paths.map((path, at) => [path, statuses[at]])).values())
      if (status) (seen.has(status.inode) ? shared : seen).add(status.inode);
    return shared;
  }

  /** Spares the next run from reading every file. */
  async save(): Promise<void> {
    await this.store.flush();
    await this.store.saveSize();
    if (this.#isLocal) this.#checkedAt = Number.NEGATIVE_INFINITY;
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

  /** Most commands create and remove nothing, and git is then not asked again. */
  async #list(): Promise<{ listing: Listing; paths: string[]; statuses: Statuses }> {
    const { host } = this;
    if (this.covers(await host.realPath((await host.machine()).home)))
      throw new ProjectTooLarge('the project is the home folder');
    // git refuses a store that is damaged, which would end the cover of commands for good.
    await this.#prepare(this.#isLocal);
    const last = this.#listed;
    this.#listed = undefined;
    const early = new Map<string, PathStatus | undefined>();
    if (last) {
      const [statuses, tops, sources] = await Promise.all([
        host.inspect(last.paths),
        host.inspect(this.#folders),
        this.#stampOf(last.listing.sources, this.#now()),
      ]);
      const checks = this.#folders.map((folder, at) => this.#lister.isAsListed(folder, tops[at]));
      for (const [at, status] of statuses.entries())
        if (status?.kind === 'folder') checks.push(this.#lister.isAsListed(last.paths[at] ?? '', status));
      if (!(await Promise.all(checks)).includes(false) && sources !== undefined && sources === last.sources) {
        this.#listed = last;
        return { ...last, statuses };
      }
      for (const [at, path] of last.paths.entries()) early.set(path, statuses[at]);
    }
    const startedAt = this.#now();
    const listing = await this.#lister.list(this.#folders);
    const paths = listing.paths.concat([...listing.ignored.values()].flat());
    const rest = paths.filter((path) => !early.get(path));
    const [ofRest, sources] = await Promise.all([host.inspect(rest), this.#stampOf(listing.sources, startedAt)]);
    for (const [at, path] of rest.entries()) early.set(path, ofRest[at]);
    this.#listed = { listing, paths, sources };
    return { listing, paths, statuses: paths.map((path) => early.get(path)) };
  }

  async #stampOf(paths: readonly string[], moment: number): Promise<string | undefined> {
    return stampOf(await this.host.inspect(paths), moment);
  }

  #overBudget(listing: Listing, paths: readonly string[], statuses: Statuses): string[] {
    if (statuses.reduce((sum, status) => sum + this.#costOf(status), 0) <= this.#budget) return [];
    const costs = new Map(paths.map((path, at) => [path, this.#costOf(statuses[at])]));
    return overBudget(listing, {
      of: (path) => costs.get(path) ?? 0,
      largeAbove: this.#largeAbove,
      budget: this.#budget,
    });
  }

  #costOf(status: PathStatus | undefined): number {
    return status?.kind === 'file' && status.size <= this.#maxFileBytes ? status.size : 0;
  }

  #prepare(isDue = false): Promise<void> {
    return this.#inTurn(async () => {
      const isRecent = performance.now() - this.#checkedAt < RECHECK_MS[this.#isLocal ? 'here' : 'far'];
      if (!isDue && isRecent && !this.store.isDamaged) return;
      const isNew = await this.store.makeReady(this.#mayDrop);
      [this.#checkedAt, this.#mayDrop] = [performance.now(), false];
      if (!isNew) return;
      const saved = await this.store.load('files');
      this.#known = new Map(Array.isArray(saved) ? saved.filter(Array.isArray).map(([key, is]) => [key, is]) : []);
    });
  }

  async #take(
    paths: readonly string[],
    statuses: Statuses,
    tooLarge: ReadonlySet<string>,
  ): Promise<Map<string, FoundFile>> {
    const [now, known] = [this.#now(), this.#known];
    const found = new Map<string, FoundFile>();
    const unread: { path: string; size: number; is: FoundFile }[] = [];
    for (let at = 0; at < paths.length; at += 1) {
      const status = statuses[at];
      if (!status || status.kind === 'special') continue;
      const path = paths[at] ?? '';
      const was = known.get(path);
      const isLarge = status.kind === 'file' && status.size > this.#largeAbove;
      const isUnkept = status.kind === 'file' && (status.size > this.#maxFileBytes || tooLarge.has(path));
      if (was?.changedAt === status.changedAt && was.size === status.size && was.inode === status.inode && !isUnkept) {
        found.set(path, was);
        continue;
      }
      const is: FoundFile = {
        ...status,
        kind: status.kind,
        mode: isPlaceholder(status) ? status.mode & 0o777 : status.mode,
      };
      found.set(path, is);
      if (isUnkept) continue;
      if (isLarge) {
        is.id = await this.store.resolveAlias(largeId(status));
        known.set(path, is);
      } else if (status.kind === 'file') unread.push({ path, size: status.size, is });
      else if (status.kind === 'link') {
        const target = await this.host.readLink(path).catch(() => undefined);
        is.id = target && (await this.store.put(Buffer.from(target)));
      }
    }
    const ids = await this.store.putFiles(unread, this.#closing.signal);
    for (const [at, { path, is }] of unread.entries()) {
      is.id = ids[at];
      if (!is.id) is.isUnreadable = true;
      else if (isBefore(is.changedAt, now)) known.set(path, is);
    }
    this.#unsaved += unread.length;
    return found;
  }
}

/**
 * A fingerprint of some paths' attributes. Absent if one changed so near to `moment` that it could change again
 * unnoticed.
 */
export const stampOf = (statuses: Statuses, moment: number): string | undefined =>
  statuses.every((status) => !status || isBefore(status.changedAt, moment))
    ? statuses.map((status) => status && `${status.inode} ${status.changedAt}`).join()
    : undefined;

const create = (context: Context): Snapshots => new Snapshots(context);

export const snapshotsOf = (context: Context): Snapshots => context.once(create);
