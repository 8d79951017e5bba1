import { posix } from 'node:path';
import type { PathStatus } from '../../core/host.ts';
import { codeOf } from '../../util/index.ts';
import type { Disk } from '../sandbox/disk.ts';
import { isPlaceholder } from '../transients.ts';
import type { FileCache } from './file-cache.ts';
import type { Link } from './link.ts';

interface Place {
  real: string;
  /** The kind of the file, with links followed. */
  kind: PathStatus['kind'] | undefined;
  /** What it holds, if it is a link. */
  target: string | undefined;
  isPlaceholder: boolean;
  identity: string | undefined;
}

/** The far side's files for the sandbox's code, which is synchronous: what it will ask is fetched first. */
export class RemoteDisk implements Disk {
  readonly #link: Link;
  readonly #files: FileCache;
  readonly #made: string[];
  readonly #places = new Map<string, Place>();
  readonly #missed = new Set<string>();
  readonly #moves: Promise<unknown>[] = [];
  #sockets = '';

  /** `made` are folders that count as present, since they are made before the process starts. */
  constructor(link: Link, files: FileCache, made: readonly string[]) {
    this.#link = link;
    this.#files = files;
    this.#made = [...made];
  }

  /** Runs `work`, which must change nothing, until it has asked for nothing that was not known. */
  async settle<T>(work: () => T): Promise<T> {
    const sockets = this.#files.sockets().then((table) => {
      this.#sockets = table;
    });
    for (let isFirst = true; ; isFirst = false) {
      this.#missed.clear();
      try {
        const result = work();
        if (this.#missed.size === 0 && !isFirst) return result;
      } catch (error) {
        if (this.#missed.size === 0) throw error;
      }
      await Promise.all([this.#load([...this.#missed]), sockets]);
    }
  }

  /** Runs `work` on what is now at these paths, and waits for the links that it puts back. */
  async with(paths: readonly string[], work: () => unknown): Promise<void> {
    await this.#load(paths.flatMap((path) => [path, posix.dirname(path)]));
    work();
    if (this.#moves.length === 0) return;
    this.#files.forget();
    await Promise.all(this.#moves.splice(0));
  }

  kindOf(path: string): PathStatus['kind'] | undefined {
    return this.#made.includes(path) ? 'folder' : this.#at(path)?.kind;
  }

  realPath(path: string): string {
    return this.#at(path)?.real ?? path;
  }

  linkAt(path: string): string | undefined {
    return this.#at(path)?.target;
  }

  socketTable(): string {
    return this.#sockets;
  }

  isPlaceholder(path: string): boolean {
    return this.#at(path)?.isPlaceholder ?? false;
  }

  identityOf(path: string): string | undefined {
    return this.#at(path)?.identity;
  }

  relink(path: string, target: string, aside: string): void {
    this.#moves.push(this.#link.ask(['relink', path, target, aside]));
  }

  /** Counts these folders as present, since they are made before the process starts. */
  expectFolders(paths: readonly string[]): void {
    this.#made.push(...paths);
  }

  #at(path: string): Place | undefined {
    if (!this.#places.has(path)) this.#missed.add(path);
    return this.#places.get(path);
  }

  async #load(paths: readonly string[]): Promise<void> {
    const files = this.#files;
    const load = async (path: string): Promise<void> => {
      // What can't be looked into can't be mounted either. A lost machine is another matter.
      const real = await files.realPath(path).catch((error: unknown) => (codeOf(error) ? path : Promise.reject(error)));
      const [own, end] = await Promise.all([files.status(path), files.status(real)]);
      const target = own?.kind === 'link' ? await files.target(path) : undefined;
      this.#places.set(path, {
        real,
        kind: end?.kind === 'link' ? undefined : end?.kind,
        target,
        isPlaceholder: !!own && isPlaceholder(own),
        identity: own && `${own.inode} ${own.bornAt}`,
      });
    };
    await Promise.all([...new Set(paths)].map(load));
  }
}
