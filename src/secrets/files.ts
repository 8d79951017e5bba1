import type { Host, PathStatus } from '../core/host.ts';
import { hostPath } from '../util/index.ts';
import { isSecretFile, nameOf } from './file-names.ts';

const MAX_FILE_BYTES = 512 * 1024;
const MAX_FILES = 1000;
/** What these hold was installed or built, and is not the project's own. */
const SKIPPED =
  /^(?:node_modules|vendor|\.?venv|site-packages|__pycache__|target|dist|\.next|\.cache|\.tox|\.gradle|\.terraform|\.hg|\.svn|\.jj)$/;
/** Unless it is forced, a sweep waits this many times as long as the last one took. */
const WAIT_PER_COST = 200;
const MAX_WAIT_MS = 10_000;
/** How many folders are looked at after every command. More would slow it. */
const NEAREST = 100;

export interface Project {
  host: Host;
  /** Searched in depth, the nearest folders first. */
  folders: readonly string[];
  /** Searched without what is under them. */
  foldersAbove: readonly string[];
  maxFolders: number;
  /** By the clock that stamps the files. */
  now(): number;
}

/** Finds a project's secret files, and hands over each one's content whenever it has changed. Never rejects. */
export class SecretFiles {
  readonly #project: Project;
  readonly #onRead: (path: string, bytes: Uint8Array) => Promise<void>;
  /** Each path with its stamp when it was last read. An empty stamp matches nothing. */
  readonly #files = new Map<string, string>();
  readonly #folders = new Map<string, string>();
  #dueAt = 0;
  #isNearestDue = false;
  #sweeping: Promise<void> | undefined;

  constructor(project: Project, onRead: (path: string, bytes: Uint8Array) => Promise<void>) {
    this.#project = project;
    this.#onRead = onRead;
    for (const folder of [...project.foldersAbove, ...project.folders]) this.#folders.set(folder, '');
  }

  /** Makes the next `sweep` look, however recent the last one is: at all folders, or at least at those nearest the top. */
  expire(reach: 'all' | 'nearest'): void {
    if (reach === 'all') this.#dueAt = 0;
    else this.#isNearestDue = true;
  }

  /** Reads only the secret files at the top of the project, which is quick enough to come before a first request. */
  async readTopLevel(): Promise<void> {
    const { folders, foldersAbove } = this.#project;
    const lists = await Promise.all([...foldersAbove, ...folders].map((folder) => this.#list(folder)));
    // Only commands print the addresses of git's remotes.
    await this.read(lists.flatMap(({ files }) => files.filter((file) => nameOf(file) !== 'config')));
  }

  /** Catches up with the whole project. Only the folders that have changed are listed again. */
  async sweep(): Promise<void> {
    while (this.#sweeping) await this.#sweeping;
    const started = performance.now();
    const isAllDue = started >= this.#dueAt;
    if (!isAllDue && !this.#isNearestDue) return;
    this.#isNearestDue = false;
    if (isAllDue) this.#dueAt = Number.POSITIVE_INFINITY;
    this.#sweeping = this.#walk([...this.#folders.keys()].slice(0, isAllDue ? undefined : NEAREST)).catch(() => {});
    await this.#sweeping;
    this.#sweeping = undefined;
    // It may have expired meanwhile.
    if (this.#dueAt === Number.POSITIVE_INFINITY)
      this.#dueAt = started + Math.min((performance.now() - started) * WAIT_PER_COST, MAX_WAIT_MS);
  }

  /** Reads those of `paths` that have changed, whatever they are called. Secret files among them are watched from then on. */
  async read(paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    const statuses = await this.#project.host.inspect(paths).catch(() => []);
    await Promise.all(paths.map((path, at) => this.#readIfChanged(path, statuses[at])));
  }

  async #walk(first: string[]): Promise<void> {
    const { host, foldersAbove, maxFolders } = this.#project;
    let [folders, files] = [first, [...this.#files.keys()]];
    while (folders.length + files.length > 0) {
      const [statuses] = await Promise.all([host.inspect(folders), this.read(files)]);
      const changed = folders.filter((folder, at) => this.#restamp(this.#folders, folder, statuses[at]));
      const lists = await Promise.all(changed.map((folder) => this.#list(folder)));
      files = lists.flatMap((list) => list.files).filter((file) => !this.#files.has(file));
      folders = changed
        .flatMap((folder, at) => (foldersAbove.includes(folder) ? [] : (lists[at]?.folders ?? [])))
        .filter((folder) => !this.#folders.has(folder))
        .slice(0, Math.max(0, maxFolders - this.#folders.size));
    }
  }

  async #list(folder: string): Promise<{ files: string[]; folders: string[] }> {
    const [files, folders]: [string[], string[]] = [[], []];
    for (const { name, kind } of await this.#project.host.list(folder).catch(() => [])) {
      if (kind !== 'folder') {
        if (isSecretFile(`${folder}/${name}`)) files.push(hostPath.resolve(folder, name));
      } else if (name === '.git') files.push(hostPath.resolve(folder, name, 'config'));
      else if (!SKIPPED.test(name)) folders.push(hostPath.resolve(folder, name));
    }
    return { files, folders };
  }

  async #readIfChanged(path: string, status: PathStatus | undefined): Promise<void> {
    const { host } = this.#project;
    const isWatched = this.#files.has(path) || (isSecretFile(path) && this.#files.size < MAX_FILES);
    if (isWatched ? !this.#restamp(this.#files, path, status) : !status) return;
    try {
      const file = status?.kind === 'link' ? await host.stat(path) : status;
      // A password manager may put a pipe there, which would never end. Nor do some empty files of the kernel's.
      if (file?.kind === 'file' && file.size > 0 && file.size <= MAX_FILE_BYTES)
        await this.#onRead(path, await host.readFile(path));
    } catch {
      // What can't be read here can't be printed by a tool either.
    }
  }

  /** Notes how `path` stands now, and says whether it has to be read again. One that is gone is forgotten. */
  #restamp(stamps: Map<string, string>, path: string, status: PathStatus | undefined): boolean {
    if (!status) {
      stamps.delete(path);
      return false;
    }
    const { kind, inode, size, changedAt } = status;
    const stamp = `${inode} ${size} ${changedAt}`;
    if (stamps.get(path) === stamp) return false;
    // A link's stamp says nothing of its target, and a second change within one tick of the clock leaves no trace.
    const isTelling = kind !== 'link' && changedAt < this.#project.now() - (changedAt % 1000 === 0 ? 2000 : 20);
    stamps.set(path, isTelling ? stamp : '');
    return true;
  }
}
