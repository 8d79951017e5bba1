import { renameSync, rmSync, statfsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Ui } from '../../core/ui.ts';
import { makePrivateFolder } from '../../host/files.ts';
import { bodyOf } from '../../host/http.ts';
import { withLock } from '../../host/lock.ts';
import { formatBytes, isObject, tryParseJson, UsageError } from '../../util/index.ts';
import { type Config, familyOf } from './convert/families.ts';
import type { Checkpoint } from './convert/index.ts';
import { bytesOnDisk, download } from './download.ts';
import type { Hub, HubFile } from './hub.ts';
import type { Shelf } from './shelf.ts';
import { type HubSource, pickFiles } from './source.ts';

/** Of a checkpoint's size, roughly. */
const CONVERTED_SHARE = { Q4_0: 0.31, Q8_0: 0.54 };
const CHECKPOINT_FILE = /^(?:tokenizer(?:_config)?\.json|chat_template\.jinja|model[\w-]*\.safetensors)$/;
const TOLD_EVERY_MS = 200;

/** What fetching a model will take. */
export interface Plan {
  repository: string;
  files: HubFile[];
  /** Set when the repository has no GGUF, but a checkpoint that can be converted. */
  checkpoint?: Pick<Checkpoint, 'config' | 'family'>;
  /** What is still to come, and the size of the finished model. */
  downloadBytes: number;
  modelBytes: number;
}

const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);

export async function planPull(
  { repository, pick }: HubSource,
  hub: Hub,
  shelf: Shelf,
  signal: AbortSignal,
): Promise<Plan> {
  const listing = await hub.list(repository, signal);
  const picked = pickFiles(listing, pick);
  const checkpoint = picked.length > 0 || pick ? undefined : await checkpointIn(listing, hub, signal);
  const files = checkpoint ? listing.filter(({ path }) => CHECKPOINT_FILE.test(path)) : picked;
  if (files.length === 0) {
    const others = listing.flatMap(({ path }) => (/\.gguf$/i.test(path) ? basename(path) : [])).slice(0, 12);
    throw new UsageError(
      others.length > 0
        ? `${repository} has no ${pick}. It has ${others.join(', ')}.`
        : `${repository} has no GGUF file. Look for a repository whose name ends in -GGUF.`,
    );
  }
  const bytes = sum(files.map(({ size }) => size));
  const downloadBytes = bytes - sum(files.map((file) => bytesOnDisk(file, shelf.pathOf(file))));
  return {
    repository,
    files,
    checkpoint,
    downloadBytes,
    modelBytes: checkpoint ? Math.ceil(bytes * CONVERTED_SHARE[checkpoint.family.quantisation]) : bytes,
  };
}

async function checkpointIn(listing: HubFile[], hub: Hub, signal: AbortSignal): Promise<Plan['checkpoint']> {
  const file = listing.find(({ path }) => path === 'config.json');
  const config = file && tryParseJson((await bodyOf(await hub.open(file, 0, signal), 1024 ** 2)).toString());
  const family = isObject(config) && familyOf(config as unknown as Config);
  return family ? { config: config as unknown as Config, family } : undefined;
}

export function assertRoom({ repository, downloadBytes, modelBytes, checkpoint }: Plan, shelf: Shelf): void {
  makePrivateFolder(shelf.folder);
  const { bavail, bsize } = statfsSync(shelf.folder);
  const needed = downloadBytes + (checkpoint ? modelBytes : 0);
  if (needed <= bavail * bsize) return;
  throw new Error(
    `${repository} needs ${formatBytes(needed)} of disk, and ${shelf.folder} has ${formatBytes(bavail * bsize)}. Make room, or point HARNESS_HOME at another disk.`,
  );
}

/** Two processes that want one model take turns, and the second finds it there. */
export async function pull(plan: Plan, hub: Hub, shelf: Shelf, ui: Ui, signal: AbortSignal): Promise<void> {
  const { repository, files, checkpoint } = plan;
  const folder = join(shelf.folder, repository);
  let toldAt = 0;
  const tell = (doing: string, done: number, total: number): void => {
    if (Date.now() - toldAt < TOLD_EVERY_MS && done < total) return;
    toldAt = Date.now();
    ui.progress(`${doing} ${basename(repository)}: ${Math.floor((done / total) * 100)}% of ${formatBytes(total)}`);
  };

  makePrivateFolder(folder);
  const total = sum(files.map(({ size }) => size));
  tell('Downloading', total - plan.downloadBytes, total);
  await withLock(`${folder}.lock`, signal, async () => {
    if (checkpoint && shelf.find({ repository }).length > 0) return;
    let done = 0;
    for (const file of files) {
      await download(hub, file, shelf.pathOf(file), {
        signal,
        onProgress: (bytes) => tell('Downloading', done + bytes, total),
      });
      done += file.size;
    }
    if (!checkpoint) return;
    const { convert } = await import('./convert/index.ts');
    const target = join(folder, `${basename(repository)}-${checkpoint.family.quantisation}.gguf`);
    const weightFiles = files.map(({ path }) => path).filter((path) => path.endsWith('.safetensors'));
    const onProgress = (written: number, size: number): void => tell('Converting', written, size);
    await convert({ ...checkpoint, folder, weightFiles }, `${target}.partial`, { signal, onProgress });
    renameSync(`${target}.partial`, target);
    for (const file of files) rmSync(shelf.pathOf(file));
  }).finally(() => ui.progress(undefined));
}
