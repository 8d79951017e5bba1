// Between the feature that watches the project's files and the one that accounts for what changed.
import type { ServiceKey } from './extension.ts';

/** `before` and `after` stand for a file's content, and are absent where there was no file. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

export const CHANGE_LISTENER: ServiceKey<{
  /** By the calls of the session or its children. */
  changed(changes: FileChange[]): void;
  /** The user has taken turns back, or brought them back. */
  rewound(): void;
}> = { name: 'change listener' };

/** The whole project at one moment. */
export interface Tree {
  /** The files that differ, whoever changed them, and apart from those the ignored files and folders that do. */
  since(earlier: Tree): { files: string[]; ignored: string[] };
}

export interface FileWatch {
  /** Whether the listener is told when a call that names this path changes it. */
  covers(path: string): boolean;
  /** As it was when a call last started or ended. Absent if that call was not watched as a whole. */
  latest(): Tree | undefined;
  /** Absent when the project can't be watched as a whole. */
  now(): Promise<Tree | undefined>;
}

export const FILE_WATCH: ServiceKey<FileWatch> = { name: 'file watch' };
