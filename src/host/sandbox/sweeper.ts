import { basename, dirname, join } from 'node:path';
import type { Confinement } from '../../core/host.ts';
import { isWithin } from '../../core/paths.ts';
import { attempt } from '../files.ts';
import type { Disk } from './disk.ts';

/** A mount can't cover what is not there, nor a link itself. What a process puts in those places is taken away. */
export class Sweeper {
  /** Each place, with the link that belongs there, if any. */
  readonly #watched = new Map<string, string | undefined>();
  readonly #caught = new Set<string>();
  readonly #unreported = new Set<string>();
  readonly #writable: readonly string[];
  /** The protected paths that were there when it started, and so have a mount. */
  readonly #mounted: string[];
  readonly #disk: Disk;
  readonly #bin: string;
  readonly #onRemoved: ((path: string, keptAt: string) => void) | undefined;
  #pauses = 0;

  constructor(
    { protected: paths, writable, temp }: Confinement,
    disk: Disk,
    onRemoved?: (path: string, keptAt: string) => void,
  ) {
    this.#disk = disk;
    for (const path of paths) {
      const link = disk.linkAt(path);
      if (link !== undefined) this.#watched.set(path, link);
      const real = disk.realPath(path);
      if (!this.#exists(real) && writable.some((folder) => isWithin(folder, real))) this.#watched.set(real, undefined);
    }
    this.#writable = writable;
    this.#mounted = paths.map((path) => disk.realPath(path)).filter((path) => this.#exists(path));
    this.#bin = join(dirname(temp), 'removed');
    this.#onRemoved = onRemoved;
  }

  places(): string[] {
    return [...this.#watched.keys()];
  }

  /** Whether the process can write there, if only until the next sweep. */
  reaches(target: string): boolean {
    const innermost = (folders: readonly string[]): number =>
      Math.max(-1, ...folders.flatMap((folder) => (isWithin(folder, target) ? folder.length : [])));
    return innermost(this.#writable) > innermost(this.#mounted);
  }

  hasMountAt(path: string): boolean {
    return this.#mounted.includes(path);
  }

  /** The harness is about to write there, which makes the place the user's. */
  yield(target: string): void {
    const places = this.places().filter((path) => isWithin(path, target));
    if (places.length > 0) this.sweep();
    for (const path of places) if (this.#watched.get(path) === undefined) this.#watched.delete(path);
  }

  /** What appears until the result is called is the user's, unless this process has been caught making it before. */
  pause(): () => void {
    this.sweep();
    this.#pauses += 1;
    return () => {
      this.#pauses -= 1;
      for (const path of this.#changed()) if (!this.#caught.has(path)) this.#watched.delete(path);
    };
  }

  sweep(): void {
    for (const path of this.#changed()) {
      if (this.#pauses > 0 && !this.#caught.has(path)) continue;
      const keptAt = attempt(() => this.#takeAway(path));
      if (keptAt === undefined) continue;
      this.#unreported.add(path);
      if (!this.#caught.has(path)) this.#onRemoved?.(path, keptAt);
      this.#caught.add(path);
    }
  }

  takeRemoved(): string[] {
    const removed = [...this.#unreported];
    this.#unreported.clear();
    return removed;
  }

  /** Not those that a new link has carried elsewhere: what is found there was never in the project. */
  #changed(): string[] {
    return [...this.#watched]
      .filter(([path, link]) => (link === undefined ? this.#exists(path) : this.#disk.linkAt(path) !== link))
      .map(([path]) => path)
      .filter((path) => this.#disk.realPath(dirname(path)) === dirname(path));
  }

  #exists(path: string): boolean {
    return this.#disk.kindOf(path) !== undefined || this.#disk.linkAt(path) !== undefined;
  }

  /** Moves rather than deletes, since the user may have made it in another window. Gives where it is now. */
  #takeAway(path: string): string {
    const name = `${basename(path)}.removed-${Math.random().toString(36).slice(2, 8)}`;
    return this.#disk.takeAway(path, join(this.#bin, name), this.#watched.get(path));
  }
}
