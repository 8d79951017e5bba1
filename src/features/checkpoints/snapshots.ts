import { posix } from 'node:path';
import { controlOf } from '../../core/control.ts';
import type { Context } from '../../core/extension.ts';
import { hashOf } from '../../core/hash.ts';
import type { Host, PathStatus } from '../../core/host.ts';
import { isObject } from '../../core/json.ts';
import { isWithin } from '../../core/paths.ts';
import { Store } from './store.ts';
import type { FileState } from './timeline.ts';

const MB = 1024 * 1024;
const MAX_FILES = 200_000;
/** A file system's clock ticks coarsely, so a file that changed this recently could change again unnoticed. */
export const TICK_MS = 20;

/** A file as it was found. With no `id`, it was too large or could not be read. */
export type Found = FileState & Omit<PathStatus, 'kind'> & { isRecent?: boolean };

export type Snapshot = ReadonlyMap<string, Found>;

/** The whole project can't be taken. */
export class TooMuch extends Error {}

/** Takes the state of files. One whose attributes are as they were last time is not read again. */
export class Snapshots {
  readonly store: Store;
  readonly maxFileBytes: number;
  readonly #host: Host;
  readonly #folders: readonly string[];
  readonly #maxTreeBytes: number;
  readonly #closing = new AbortController();
  #known = new Map<string, Found>();
  #isUnsaved = false;
  #ready: Promise<void> = Promise.resolve();

  constructor(context: Context) {
    const { maxFileMB = 10, maxStoreMB = 2000 } = (context.settings.checkpoints ?? {}) as Record<string, number>;
    const { stateFolder, folders } = controlOf(context);
    this.#host = context.workspace;
    this.#folders = folders;
    this.maxFileBytes = maxFileMB * MB;
    this.#maxTreeBytes = (maxStoreMB * MB) / 4;
    this.store = new Store(
      context.workspace,
      posix.join(stateFolder, 'checkpoints', hashOf(context.cwd).slice(0, 16)),
      maxStoreMB * MB,
    );
  }

  covers(path: string): boolean {
    return this.#folders.some((folder) => isWithin(folder, path));
  }

  /** Of exactly these paths, whether or not git ignores them. */
  async ofPaths(paths: readonly string[]): Promise<Snapshot> {
    await this.#prepare();
    const snapshot = await this.#take(paths, await this.#host.inspect(paths));
    for (const [path, found] of snapshot) this.#known.set(path, found);
    return snapshot;
  }

  /** Of all that git would not ignore, and all that has been taken before. */
  async ofProject(): Promise<Snapshot> {
    const { home } = await this.#host.machine();
    const realHome = await this.#host.realPath(home);
    if (this.#folders.some((folder) => isWithin(folder, realHome))) throw new TooMuch('the project is the home folder');
    await this.#prepare();
    const listed = new Set((await Promise.all(this.#folders.map((folder) => this.#list(folder)))).flat());
    if (listed.size > MAX_FILES) throw new TooMuch(`it has over ${MAX_FILES} files`);
    const paths = [...listed];
    for (const path of this.#known.keys()) {
      // What now lies behind a link is no longer in the project.
      if (
        !listed.has(path) &&
        this.covers(path) &&
        (await this.#host.realPath(posix.dirname(path)).catch(() => '')) === posix.dirname(path)
      )
        paths.push(path);
    }
    const statuses = await this.#host.inspect(paths);
    const bytes = statuses.reduce(
      (sum, status) => sum + (status && status.size <= this.maxFileBytes ? status.size : 0),
      0,
    );
    if (bytes > this.#maxTreeBytes) throw new TooMuch(`its files take over ${this.#maxTreeBytes / MB} MB`);
    const snapshot = await this.#take(paths, statuses);
    this.#known = new Map(snapshot);
    return snapshot;
  }

  /** Keeps what is known for the next run. */
  async save(): Promise<void> {
    if (!this.#isUnsaved) return;
    this.#isUnsaved = false;
    await this.store.saveSize();
    await this.store.save('files', Object.fromEntries(this.#known));
  }

  close(): void {
    this.#closing.abort();
  }

  #prepare(): Promise<void> {
    const prepare = async (): Promise<void> => {
      if (!(await this.store.makeReady())) return;
      const saved = await this.store.load('files');
      this.#known = new Map(Object.entries(isObject(saved) ? (saved as Record<string, Found>) : {}));
    };
    this.#ready = this.#ready.then(prepare, prepare);
    return this.#ready;
  }

  async #take(paths: readonly string[], statuses: readonly (PathStatus | undefined)[]): Promise<Map<string, Found>> {
    const now = Date.now();
    const snapshot = new Map<string, Found>();
    const unread: (Found & { path: string })[] = [];
    for (const [at, path] of paths.entries()) {
      const status = statuses[at];
      if (status?.kind !== 'file' && status?.kind !== 'link') continue;
      const known = this.#known.get(path);
      if (
        known &&
        !known.isRecent &&
        known.changedAt === status.changedAt &&
        known.size === status.size &&
        known.inode === status.inode
      ) {
        snapshot.set(path, known);
        continue;
      }
      const found: Found = { ...status, kind: status.kind, isRecent: now - status.changedAt < TICK_MS || undefined };
      this.#isUnsaved = true;
      if (status.kind === 'link')
        found.id = await this.#host.readLink(path).then(
          (target) => this.store.put(Buffer.from(target)),
          () => undefined,
        );
      else if (status.size <= this.maxFileBytes) unread.push({ ...found, path });
      snapshot.set(path, found);
    }
    const ids = await this.store.putFiles(unread, this.#closing.signal);
    for (const [at, { path, ...found }] of unread.entries()) snapshot.set(path, { ...found, id: ids[at] });
    return snapshot;
  }

  /** Ignore files count from the top of the repository down. One inside it is listed by its own. */
  async #list(folder: string, workTree?: string): Promise<string[]> {
    const top = workTree ?? (await this.#repositoryTop(folder)) ?? folder;
    const { signal } = this.#closing;
    const printed = await this.store.git(['ls-files', '-z', '--others', '--exclude-standard'], {
      cwd: folder,
      workTree: top,
      signal,
    });
    signal.throwIfAborted();
    if (printed === undefined && (await this.#host.stat(folder)))
      throw new TooMuch('git is not installed, or could not list the files');
    if (!printed && top !== folder) return this.#list(folder, folder);
    const paths = (printed ?? '').split('\0').flatMap((name) => (name ? `${folder}/${name}` : []));
    const nested = await Promise.all(
      paths.filter((path) => path.endsWith('/')).map((path) => this.#list(path.slice(0, -1), path)),
    );
    return [...paths.filter((path) => !path.endsWith('/')), ...nested.flat()];
  }

  async #repositoryTop(folder: string): Promise<string | undefined> {
    if (await this.#host.stat(`${folder}/.git`).catch(() => undefined)) return folder;
    return posix.dirname(folder) === folder ? undefined : this.#repositoryTop(posix.dirname(folder));
  }
}

const create = (context: Context): Snapshots => new Snapshots(context);

export const snapshotsOf = (context: Context): Snapshots => context.once(create);
