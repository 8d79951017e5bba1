import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { foldersUp, isWithin } from '../../../util/index.ts';
import { findProgram, pathFolders } from '../../find-program.ts';
import type { User } from './user.ts';
import { entriesOf } from './user.ts';

const MAX_DEPTH = 2;
const MAX_FOLDERS = 100;
const FRESH_MS = 30_000;

/** The files near the top of each project, by the project's cache. */
const listings = new Map<string, { at: number; paths: Map<string, string[]> }>();

interface Parts {
  user: User;
  argv: readonly string[];
  /** The words by which any toolchain is named. */
  tools: readonly RegExp[];
  cwd: string;
  writable: readonly string[];
  cache: string;
  hasProxy: boolean;
}

/** Tells which package managers a confined command may use, from its words and from the project's files. */
export class Invocation {
  readonly user: User;
  /** The project's cache. */
  readonly cache: string;
  readonly cwd: string;
  readonly argv: readonly string[];
  readonly hasProxy: boolean;
  readonly namesTool: boolean;
  readonly #parts: Parts;
  #nearby: Map<string, string[]> | undefined;

  constructor(parts: Parts) {
    ({ user: this.user, cache: this.cache, cwd: this.cwd, argv: this.argv, hasProxy: this.hasProxy } = parts);
    this.#parts = parts;
    this.namesTool = parts.tools.some((words) => this.runs(words));
  }

  /** Whether one of its arguments, such as a shell's script, has these words. A tool that a script or a makefile starts is known only by its files. */
  runs(words: RegExp): boolean {
    const pattern = new RegExp(String.raw`(?<![\w.-])(?:${words.source})(?![\w./=-])`);
    return this.argv.some((arg) => pattern.test(arg));
  }

  /** The files of these names, near the top of the project or between there and the command's folder. */
  find(...names: string[]): string[] {
    const { cwd, writable } = this.#parts;
    this.#nearby ??= this.#listing();
    const above = foldersUp(cwd).filter((folder) => folder === cwd || writable.some((top) => isWithin(top, folder)));
    const found = names.flatMap((name) => [
      ...above.map((folder) => join(folder, name)).filter((path) => existsSync(path)),
      ...(this.#nearby?.get(name) ?? []),
    ]);
    return [...new Set(found)];
  }

  program(name: string): string | undefined {
    return findProgram(name, pathFolders(this.user.env.PATH));
  }

  /** Whether the user has opened this folder to confined commands, so that the project needs none of its own. */
  canWrite(path: string): boolean {
    return this.#parts.writable.some((folder) => isWithin(folder, path));
  }

  /** A tool may make a new package, which the next command has to find. So the listing from before it is not kept. */
  #listing(): Map<string, string[]> {
    const known = listings.get(this.cache);
    if (known && !this.namesTool && Date.now() - known.at < FRESH_MS) return known.paths;
    const paths = filesUnder([this.cwd, ...this.#parts.writable]);
    if (this.namesTool) listings.delete(this.cache);
    else listings.set(this.cache, { at: Date.now(), paths });
    return paths;
  }
}

/** The paths of the files near the top of these folders, by file name. */
function filesUnder(tops: readonly string[]): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const depths = new Map(tops.map((top) => [top, 0]));
  for (const [folder, depth] of depths) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) found.set(entry.name, [...(found.get(entry.name) ?? []), path]);
      else if (depth < MAX_DEPTH && depths.size < MAX_FOLDERS && !/^\.|^(?:node_modules|vendor)$/.test(entry.name))
        depths.set(path, depths.get(path) ?? depth + 1);
    }
  }
  return found;
}
