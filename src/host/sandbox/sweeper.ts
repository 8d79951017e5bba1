import { cpSync, lstatSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Confinement } from '../../core/host.ts';
import { makePrivateFolder, unlessAbsent } from '../files.ts';

const exists = (path: string): boolean => unlessAbsent(() => lstatSync(path, { throwIfNoEntry: false })) !== undefined;

/** A mount can only protect what is there, so what a confined process has created is taken away afterwards. */
export class Sweeper {
  #absent: string[];
  #removed: string[] = [];
  readonly #bin: string;

  constructor({ protected: paths, temp }: Confinement) {
    this.#absent = paths.filter((path) => !exists(path));
    this.#bin = join(dirname(temp), 'removed');
  }

  /** What is there now was made by someone who was allowed to. */
  accept(): void {
    this.#absent = this.#absent.filter((path) => !exists(path));
  }

  /** Moves rather than deletes, in case it was the user who made it meanwhile. */
  sweep(): void {
    for (const path of this.#absent.filter(exists)) {
      const target = join(this.#bin, `${Date.now()}-${basename(path)}`);
      makePrivateFolder(this.#bin);
      try {
        renameSync(path, target);
      } catch {
        cpSync(path, target, { recursive: true, verbatimSymlinks: true });
        rmSync(path, { recursive: true });
      }
      this.#removed.push(path);
    }
  }

  takeRemoved(): string[] {
    return this.#removed.splice(0);
  }
}
