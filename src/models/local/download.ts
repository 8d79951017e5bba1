// The libraries that run local models have downloaders too, but those heed no proxy variable and check no checksum.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Ui } from '../../core/ui.ts';
import { unlessAbsent } from '../../host/files.ts';
import { codeOf, formatBytes, messageOf, sleep } from '../../util/index.ts';
import { type Hub, type HubFile, RefusedError } from './hub.ts';

/** A download is given up after this many failures in a row that gained no byte. */
const MAX_FAILURES = 3;
const PAUSE_MS = 500;

interface Watcher {
  signal: AbortSignal;
  /** Is told how many of the file's bytes are on disk. */
  onProgress(bytes: number): void;
}

/** Named for its content, so that a download is never continued from another version of the file. */
const partialOf = ({ digest }: HubFile, target: string): string =>
  `${target}.${digest.hex.replace(/\W/g, '').slice(0, 12)}.partial`;

export function bytesOnDisk(file: HubFile, target: string): number {
  return existsSync(target) ? file.size : (unlessAbsent(() => statSync(partialOf(file, target)))?.size ?? 0);
}

/** Gives a function that shows such as `Downloading NAME: 40% of 2 GB`, whenever the percentage changes. */
export function percentReporter(label: string, ui: Pick<Ui, 'progress'>): (done: number, total: number) => void {
  let shown: number | undefined;
  return (done, total) => {
    const percent = Math.floor((100 * done) / total);
    if (percent !== shown) ui.progress(`${label}: ${percent}% of ${formatBytes(total)}`);
    shown = percent;
  };
}

/** Downloads files of one repository into `folder`, in order, and shows the progress. The caller holds the folder's lock. */
export async function downloadFiles(
  hub: Hub,
  files: readonly HubFile[],
  { folder, ui, signal }: { folder: string; ui: Pick<Ui, 'progress'>; signal: AbortSignal },
): Promise<void> {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const report = percentReporter(`Downloading ${basename(folder)}`, ui);
  let done = 0;
  for (const file of files) {
    const target = join(folder, file.path);
    report(done + bytesOnDisk(file, target), total);
    await download(hub, file, target, { signal, onProgress: (bytes) => report(done + bytes, total) });
    done += file.size;
  }
}

/** Goes on from where an earlier try stopped. The file gets its name only once its checksum is right. */
async function download(hub: Hub, file: HubFile, target: string, watcher: Watcher): Promise<void> {
  if (existsSync(target)) return;
  const partial = partialOf(file, target);
  mkdirSync(dirname(target), { recursive: true });
  for (let failures = 0; bytesOnDisk(file, target) < file.size; ) {
    const before = bytesOnDisk(file, target);
    try {
      await append(hub, file, partial, before, watcher);
    } catch (error) {
      watcher.signal.throwIfAborted();
      if (error instanceof RefusedError || codeOf(error) === 'ENOSPC') throw error;
      failures = bytesOnDisk(file, target) > before ? 0 : failures + 1;
      if (failures === MAX_FAILURES)
        throw new Error(
          `The download of ${file.path} stopped: ${messageOf(error).replace(/\.$/, '')}. It will go on from there next time.`,
        );
      await sleep(failures * PAUSE_MS, watcher.signal);
    }
  }
  if ((await digestOf(file, partial, watcher.signal)) !== file.digest.hex) {
    rmSync(partial);
    throw new Error(`${file.path} did not match its checksum, and was deleted. Try again.`);
  }
  renameSync(partial, target);
}

async function append(
  hub: Hub,
  file: HubFile,
  partial: string,
  offset: number,
  { signal, onProgress }: Watcher,
): Promise<void> {
  const response = await hub.open(file, offset, signal);
  // A server that ignores the range starts again, and what is here already is passed over.
  let position = response.status === 206 ? offset : 0;
  const output = await open(partial, 'a');
  try {
    for await (const chunk of response.body) {
      await output.appendFile(chunk.subarray(Math.max(0, offset - position), file.size - position));
      position += chunk.length;
      onProgress(Math.max(offset, position));
      if (position >= file.size) return;
    }
    throw new Error('the connection closed early');
  } finally {
    response.close();
    await output.close();
  }
}

async function digestOf({ digest, size }: HubFile, path: string, signal: AbortSignal): Promise<string> {
  const hash = digest.kind === 'git' ? createHash('sha1').update(`blob ${size}\0`) : createHash('sha256');
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 1024 ** 2 })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
