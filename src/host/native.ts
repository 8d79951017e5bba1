// The packages with machine code, which npm installs beside us. The command holds their files open from its launch, and
// goes on with copies of those once an update has taken them away.
import { fstatSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type * as Sqlite from '@photostructure/sqlite';
import { attempt } from '../util/index.ts';
import { holdOpen, readAt, shippedPath } from './shipped.ts';

const MACHINE = `${process.platform}-${process.arch}`;
/** Our own packages, and those of the project that depends on us. */
const FOLDERS = [shippedPath('../node_modules'), shippedPath('../..')].filter((path) => path.endsWith('node_modules'));

/** Files under `node_modules` that work only together. The first is the one that is run or loaded. */
class HeldFiles {
  readonly #entry: string;
  readonly #files = new Map<string, number>();
  readonly #folder: string | undefined;
  #copy: string | undefined;

  constructor(entry: string, ...others: string[]) {
    this.#entry = entry;
    for (const folder of FOLDERS) {
      const file = holdOpen(`${folder}/${entry}`);
      if (file === undefined) continue;
      this.#folder = folder;
      this.#files.set(entry, file);
      for (const name of others) {
        const other = holdOpen(`${folder}/${name}`);
        if (other !== undefined) this.#files.set(name, other);
      }
      break;
    }
  }

  /** Where the entry is as it was at launch. Absent when nothing is held, and Node has to find the package. */
  path(): string | undefined {
    const file = this.#files.get(this.#entry);
    if (this.#folder === undefined || file === undefined) return undefined;
    const installed = join(this.#folder, this.#entry);
    if (attempt(() => statSync(installed).ino) === fstatSync(file).ino) return installed;
    this.#copy ??= this.#makeCopy();
    return join(this.#copy, this.#entry);
  }

  #makeCopy(): string {
    const base = mkdtempSync(join(tmpdir(), 'harness-held-'));
    process.once('exit', () => rmSync(base, { recursive: true, force: true }));
    const folder = join(base, 'node_modules');
    for (const [name, file] of this.#files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), readAt(file, 0, fstatSync(file).size), { mode: 0o700 });
    }
    return folder;
  }
}

const RIPGREP = new HeldFiles(`@vscode/ripgrep-${MACHINE}/bin/rg`);
const SQLITE_VEC = new HeldFiles(`sqlite-vec-${MACHINE}/vec0.${process.platform === 'darwin' ? 'dylib' : 'so'}`);
const SQLITE = new HeldFiles(
  '@photostructure/sqlite/dist/index.cjs',
  `@photostructure/sqlite/prebuilds/${MACHINE}/@photostructure+sqlite.glibc.node`,
  `@photostructure/sqlite/prebuilds/${MACHINE}/@photostructure+sqlite.musl.node`,
  'node-gyp-build/index.js',
  'node-gyp-build/node-gyp-build.js',
);
const PTY_PACKAGE = `@lydell/node-pty-${MACHINE}`;
const PTY = new HeldFiles(
  `${PTY_PACKAGE}/pty.node`,
  ...(process.platform === 'darwin' ? [`${PTY_PACKAGE}/spawn-helper`] : []),
);

/** Rejects on a platform that the package has no binary for. */
export const ripgrepPath = async (): Promise<string> => RIPGREP.path() ?? (await import('@vscode/ripgrep')).rgPath;

export const sqliteVecPath = async (): Promise<string> =>
  SQLITE_VEC.path() ?? (await import('sqlite-vec')).getLoadablePath();

/** node-pty's addon. Throws on a platform that it has no binary for. */
export function ptyPath(): string {
  const resolve = (name: string, from: string): string => createRequire(from).resolve(name);
  const path =
    PTY.path() ??
    attempt(() => resolve(`${PTY_PACKAGE}/pty.node`, resolve('@lydell/node-pty', shippedPath('main.js'))));
  if (!path) throw new Error(`Commands get no terminal here: the package ${PTY_PACKAGE} is missing.`);
  return path;
}

/** Kept, as two copies of SQLite in one process would undo each other's file locks. */
let sqlite: typeof Sqlite | undefined;

export async function loadSqlite(): Promise<typeof Sqlite> {
  if (sqlite) return sqlite;
  const path = SQLITE.path();
  if (!path) return import('@photostructure/sqlite');
  sqlite = createRequire(path)(path) as typeof Sqlite;
  return sqlite;
}
