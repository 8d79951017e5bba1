import { dirname } from 'node:path';
import type { Confinement } from '../../core/confinement.ts';
import type { SpawnOptions } from '../../core/host.ts';
import { attempt, isWithin } from '../../util/index.ts';
import type { Disk } from './disk.ts';

/** The protected paths of one confined process, sorted by how each can be kept from it. */
export class Guard {
  /** The missing paths that the process could create, which therefore need a placeholder. */
  readonly vacancies: string[];
  /** The paths that are links, with their targets. No mount can cover a link, so one that is replaced is put back. */
  readonly links = new Map<string, string>();
  readonly #writable: readonly string[];
  readonly #mounted: string[];
  /** What stood at each mount in a writable folder when it was first looked at. */
  readonly #identities = new Map<string, string | undefined>();
  readonly #disk: Disk;
  readonly #onPutBack: SpawnOptions['onLinkPutBack'];

  constructor(
    { protected: paths, creatable = [], writable }: Confinement,
    disk: Disk,
    onPutBack: SpawnOptions['onLinkPutBack'],
  ) {
    for (const path of paths) {
      const target = disk.linkAt(path);
      if (target !== undefined) this.links.set(path, target);
    }
    const places = [...new Set(paths.map((path) => disk.realPath(path)))];
    const isOpen = (path: string): boolean =>
      writable.some(
        (top) => isWithin(top, path) && disk.kindOf(top) && !places.some((above) => isBetween(top, above, path)),
      );
    this.vacancies = places.filter(
      (path) => (!disk.kindOf(path) || disk.isPlaceholder(path)) && isOpen(path) && !creatable.includes(path),
    );
    this.#mounted = places.filter((path) => disk.kindOf(path) || this.vacancies.includes(path));
    this.#writable = writable;
    this.#disk = disk;
    this.#onPutBack = onPutBack;
  }

  /** Whether the process can write there. */
  reaches(target: string): boolean {
    const innermost = (folders: readonly string[]): number =>
      Math.max(-1, ...folders.flatMap((folder) => (isWithin(folder, target) ? folder.length : [])));
    return innermost(this.#writable) > innermost(this.#mounted);
  }

  hasMountAt(path: string): boolean {
    return this.#mounted.includes(path);
  }

  /** The mounts that the process could write over, were they gone. */
  get exposedMounts(): string[] {
    return this.#mounted.filter((path) => this.reaches(dirname(path)));
  }

  /** A mount goes with what it covers. Gives a protected path that has been removed or replaced since the first call. */
  lostMount(): string | undefined {
    for (const path of this.exposedMounts)
      if (!this.#identities.has(path)) this.#identities.set(path, this.#disk.identityOf(path));
      else if (this.#identities.get(path) !== this.#disk.identityOf(path)) return path;
    return undefined;
  }

  /** Whatever has taken a link's place stays beside it under another name, which is enough to disarm it. */
  putLinksBack(): void {
    for (const [path, target] of this.links) {
      // A folder above it may have become a link, and what is found there was never in the project.
      if (this.#disk.linkAt(path) === target || this.#disk.realPath(dirname(path)) !== dirname(path)) continue;
      const isTaken = this.#disk.kindOf(path) !== undefined || this.#disk.linkAt(path) !== undefined;
      const aside = `${path}.replaced-${Math.random().toString(36).slice(2, 8)}`;
      attempt(() => {
        this.#disk.relink(path, target, aside);
        this.#onPutBack?.(path, isTaken ? aside : undefined);
      });
    }
  }
}

const isBetween = (top: string, middle: string, path: string): boolean =>
  middle !== path && isWithin(top, middle) && isWithin(middle, path);
