export interface FileInfo {
  kind: 'file' | 'folder' | 'special';
  size: number;
  /** Permission bits. */
  mode: number;
}

export interface FolderEntry {
  name: string;
  kind: 'file' | 'folder' | 'link' | 'special';
}

export interface Machine {
  /** Such as `Linux 6.1 x64`. */
  system: string;
  platform: string;
  home: string;
  /** A POSIX shell: bash where there is one. */
  shell: string;
}

export interface SpawnOptions {
  argv: readonly string[];
  cwd: string;
  /** Added to the host's environment. */
  env?: Readonly<Record<string, string>>;
  /** Written to standard input, which is then closed. Without it there is no input at all. */
  input?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Output is handed over as it arrives and never kept: the caller bounds what it holds. */
  onOutput?(chunk: Uint8Array, stream: 'stdout' | 'stderr'): void;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Set when the host ended the process. */
  stoppedBy?: 'timeout' | 'abort' | 'stop';
}

export interface ChildProcess {
  /** Resolves once the process has ended and its output has drained. Its own children may live on. */
  readonly exited: Promise<Exit>;
  /** Whether the process or anything that it started is still running. */
  isAlive(): Promise<boolean>;
  /** Ends the process and all that it started: TERM, then KILL. */
  stop(): Promise<void>;
}

/** The one door to a machine's files and processes. All paths are absolute. */
export interface Host {
  machine(): Promise<Machine>;
  /** Follows links. Resolves to `undefined` when nothing is there. */
  stat(path: string): Promise<FileInfo | undefined>;
  /** Resolves every link, dangling ones included. The path need not exist. */
  realPath(path: string): Promise<string>;
  readFile(path: string): Promise<Uint8Array>;
  readChunks(path: string): AsyncIterable<Uint8Array>;
  /** Writes whole or not at all, making folders as needed. Links and owner survive, and so does the mode unless given. */
  writeFile(path: string, bytes: Uint8Array, mode?: number): Promise<void>;
  /** Removes a file, or a link itself. */
  remove(path: string): Promise<void>;
  list(path: string): Promise<FolderEntry[]>;
  /** @internal The command that runs ripgrep on this machine. */
  ripgrep(): Promise<string>;
  /** Starts a process in a group of its own, with no terminal. Rejects when it can't be started. */
  spawn(options: SpawnOptions): Promise<ChildProcess>;
  /** @internal Stops every process that is still running. */
  close(): Promise<void>;
}
