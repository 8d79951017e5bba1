import { randomUUID } from 'node:crypto';
import { rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Places } from '../config/places.ts';
import { codeOf, messageOf } from '../core/errors.ts';
import { makePrivateFolder, realPathOf } from '../host/files.ts';
import type { SessionLog } from '../session/log.ts';

export const storedScratch = ({ state }: Places, rootId: string): string => join(state, 'scratch', rootId.slice(0, 13));

/** A session's private folder. A stored session keeps its files, since its history names them. */
export class Scratch {
  readonly path: string;
  readonly #isTemporary: boolean;
  #users = 1;

  constructor(places: Places, { header, path }: SessionLog) {
    this.#isTemporary = path === undefined;
    this.path = this.#isTemporary
      ? join(realPathOf(tmpdir()), `harness-${randomUUID()}`)
      : storedScratch(places, header.root ?? header.id);
  }

  make(): void {
    try {
      makePrivateFolder(this.path);
    } catch (error) {
      const variable = this.#isTemporary ? 'TMPDIR' : 'HARNESS_HOME';
      throw new Error(
        `Cannot make ${this.path} (${codeOf(error) ?? messageOf(error)}). Set ${variable} to a folder that can be written.`,
      );
    }
  }

  /** For a fork, whose history names the same files. */
  share(): Scratch {
    this.#users += 1;
    return this;
  }

  release(): void {
    this.#users -= 1;
    if (this.#users > 0) return;
    try {
      if (this.#isTemporary) rmSync(this.path, { recursive: true, force: true });
      else {
        rmSync(join(this.path, 'tmp'), { recursive: true, force: true });
        rmdirSync(this.path);
      }
    } catch {
      // It holds files, or was never made.
    }
  }
}
