import * as fs from 'node:fs';
import * as os from 'node:os';
import { delimiter, join } from 'node:path';
import type { ChildProcess, FileInfo, FolderEntry, Host, Machine, SpawnOptions } from '../core/host.ts';
import { realPathOf, unlessAbsent, writeWhole } from './files.ts';
import { type Environment, Supervisor } from './supervisor.ts';

const CHUNK_BYTES = 1024 * 1024;

const kindOf = (entry: fs.Stats | fs.Dirent): FileInfo['kind'] =>
  entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'special';

export function homeFolder(env: Environment): string {
  return env.HOME || os.homedir();
}

/** This machine. Small file operations are synchronous inside: a trip through the thread pool costs more than they do. */
export class LocalHost implements Host {
  readonly #env: Environment;
  readonly #supervisor: Supervisor;
  #machine: Machine | undefined;

  /** `env` is the whole environment of the processes that it starts. */
  constructor(env: Environment) {
    this.#env = env;
    this.#supervisor = new Supervisor(env);
  }

  async machine(): Promise<Machine> {
    this.#machine ??= {
      system: `${os.type()} ${os.release()} ${process.arch}`,
      platform: process.platform,
      home: homeFolder(this.#env),
      shell: this.#findShell(),
    };
    return this.#machine;
  }

  async stat(path: string): Promise<FileInfo | undefined> {
    const stats = unlessAbsent(() => fs.statSync(path));
    return stats && { kind: kindOf(stats), size: stats.size, mode: stats.mode & 0o7777 };
  }

  async realPath(path: string): Promise<string> {
    return realPathOf(path);
  }

  async readFile(path: string): Promise<Uint8Array> {
    return fs.readFileSync(path);
  }

  readChunks(path: string): AsyncIterable<Uint8Array> {
    return fs.createReadStream(path, { highWaterMark: CHUNK_BYTES });
  }

  async writeFile(path: string, bytes: Uint8Array, mode?: number): Promise<void> {
    writeWhole(path, bytes, mode);
  }

  async remove(path: string): Promise<void> {
    unlessAbsent(() => fs.unlinkSync(path));
  }

  async list(path: string): Promise<FolderEntry[]> {
    return fs
      .readdirSync(path, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, kind: entry.isSymbolicLink() ? 'link' : kindOf(entry) }));
  }

  ripgrep(): Promise<string> {
    // The package has no binary for some platforms.
    return import('@vscode/ripgrep').then(
      ({ rgPath }) => rgPath,
      () => 'rg',
    );
  }

  spawn(options: SpawnOptions): Promise<ChildProcess> {
    return this.#supervisor.spawn(options);
  }

  close(): Promise<void> {
    return this.#supervisor.close();
  }

  #findShell(): string {
    if (process.platform === 'win32')
      return join(this.#env.ProgramFiles ?? 'C:\\Program Files', 'Git', 'bin', 'bash.exe');
    // A relative folder on the PATH would let a project supply the shell.
    const folders = [...(this.#env.PATH ?? '').split(delimiter).filter((folder) => folder.startsWith('/')), '/bin'];
    return folders.map((folder) => join(folder, 'bash')).find((path) => fs.existsSync(path)) ?? '/bin/sh';
  }
}
