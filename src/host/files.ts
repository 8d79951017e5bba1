import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, codeOf } from '../util/index.ts';
import { runIfKilled } from './janitor.ts';
import { vacate } from './placeholders.ts';

const MAX_LINK_HOPS = 40;

const isAbsent = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

/** What `read` gives, or `undefined` when the path that it reads is not there. */
export function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** Where a write to `path` would land, whether or not anything is there yet. */
export function realPathOf(path: string, hops = 0): string {
  const existing = unlessAbsent(() => fs.realpathSync.native(path));
  if (existing !== undefined || dirname(path) === path) return existing ?? path;
  if (hops > MAX_LINK_HOPS) throw new Error(`${path} is a loop of links.`);
  const folder = realPathOf(dirname(path), hops);
  const candidate = join(folder, basename(path));
  const isLink = unlessAbsent(() => fs.lstatSync(candidate))?.isSymbolicLink();
  return isLink ? realPathOf(resolve(folder, fs.readlinkSync(candidate)), hops + 1) : candidate;
}

/** Replaces a file's content so that a crash or a full disk leaves the old content or the new. */
export function writeWhole(path: string, bytes: Uint8Array | string, mode?: number): void {
  const target = realPathOf(path);
  vacate(target);
  const before = unlessAbsent(() => fs.statSync(target));
  if (!before) fs.mkdirSync(dirname(target), { recursive: true });
  else fs.accessSync(target, fs.constants.W_OK);

  // Renaming would part a file from its other hard links.
  if (before && before.nlink > 1) writeInPlace(target, bytes, mode);
  else {
    try {
      writeAndRename(target, bytes, mode, before);
    } catch (error) {
      // The folder or the owner is not ours to change, or the file is a mount point.
      if (!before || !['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EROFS'].includes(codeOf(error) ?? '')) throw error;
      writeInPlace(target, bytes, mode);
    }
  }
}

function writeAndRename(target: string, bytes: Uint8Array | string, mode?: number, before?: fs.Stats): void {
  const temporary = draftBeside(target);
  const wanted = mode ?? (before && before.mode & 0o7777);
  const callOff = runIfKilled(['rm', '-f', temporary]);
  try {
    const file = fs.openSync(temporary, 'wx', wanted);
    try {
      fs.writeFileSync(file, bytes);
      if (before && process.platform !== 'win32') fs.fchownSync(file, before.uid, before.gid);
      if (wanted !== undefined) fs.fchmodSync(file, wanted);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(temporary, target);
  } catch (error) {
    attempt(() => fs.unlinkSync(temporary));
    throw error;
  } finally {
    callOff();
  }
}

/** Shares the blocks where the file system can. */
export async function copyWhole(from: string, to: string, mode: number): Promise<void> {
  fs.mkdirSync(dirname(to), { recursive: true });
  const draft = draftBeside(to);
  const callOff = runIfKilled(['rm', '-f', draft]);
  try {
    await fs.promises.copyFile(from, draft, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
    fs.chmodSync(draft, mode);
    fs.renameSync(draft, to);
  } finally {
    attempt(() => fs.unlinkSync(draft));
    callOff();
  }
}

const draftBeside = (path: string): string =>
  join(dirname(path), `.harness-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);

function writeInPlace(target: string, content: Uint8Array | string, mode?: number): void {
  const overwrite = (bytes: Uint8Array | string): void => {
    // Truncating last keeps the old blocks allocated, so that putting the old content back can't run out of room.
    fs.writeFileSync(target, bytes, { flag: 'r+' });
    fs.truncateSync(target, Buffer.byteLength(bytes));
  };
  const previous = fs.readFileSync(target);
  try {
    overwrite(content);
  } catch (error) {
    overwrite(previous);
    throw error;
  }
  if (mode !== undefined) fs.chmodSync(target, mode);
}

/** Makes a folder that only its owner can enter, with any missing parents. */
export function makePrivateFolder(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** As `makePrivateFolder`, in a place that confined processes can write: a link or a file left there is replaced, not followed. */
export function makeOwnFolder(path: string): void {
  if (fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) fs.unlinkSync(path);
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Gives `work` a private folder, which is removed afterwards. */
export async function inTemporaryFolder<T>(purpose: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.mkdtempSync(join(tmpdir(), `harness-${purpose}-`));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
