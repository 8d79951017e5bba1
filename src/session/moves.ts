// A session can be resumed in another folder than the one that it last ran in.

/** The name of the records that hold a `Move`. */
export const MOVED = 'session.moved';

export interface SessionFolder {
  cwd: string;
  /** Stays the same when the folder is renamed, and differs for a copy. Absent where that can't be told. */
  folderId?: string;
}

export interface Move {
  from: SessionFolder;
  to: SessionFolder;
}

/** Whether the two are one folder, perhaps under two names. */
export const isSameFolder = (a: SessionFolder, b: SessionFolder): boolean =>
  a.folderId && b.folderId ? a.folderId === b.folderId : a.cwd === b.cwd;
