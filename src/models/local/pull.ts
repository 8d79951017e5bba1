import { renameSync, rmSync, statfsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Ui } from '../../core/ui.ts';
import { makePrivateFolder } from '../../host/files.ts';
import { withLock } from '../../host/lock.ts';
import { formatBytes, isObject, tryParseJson, UsageError } from '../../util/index.ts';
import type { ModelCache } from './cache.ts';
import { type Config, familyOf } from './convert/families.ts';
import type { Checkpoint } from './convert/index.ts';
import { bytesOnDisk, downloadFiles, percentReporter } from './download.ts';
import type { Hub, HubFile } from './hub.ts';
import { type HubSource, pickFiles } from './source.ts';

/** A converted model's size, as a rough share of its checkpoint's. */
const CONVERTED_SHARE = { Q4_0: 0.31, Q8_0: 0.54 };
const CHECKPOINT_FILE = /^(?:tokenizer(?:_config)?\.json|chat_template\.jinja|model[\w-]*\.safetensors)$/;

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
  cache: ModelCache,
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
  const downloadBytes = bytes - sum(files.map((file) => bytesOnDisk(file, cache.pathOf(file))));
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
  const config = file && tryParseJson((await (await hub.open(file, 0, signal)).read(1024 ** 2)).toString());
  const family = isObject(config) && familyOf(config as unknown as Config);
  return family ? { config: config as unknown as Config, family } : undefined;
}

export function assertRoom({ repository, downloadBytes, modelBytes, checkpoint }: Plan, cache: ModelCache): void {
  makePrivateFolder(cache.folder);
  const { bavail, bsize } = statfsSync(cache.folder);
  const needed = downloadBytes + (checkpoint ? modelBytes : 0);
  if (needed <= bavail * bsize) return;
  throw new Error(
    `${repository} needs ${formatBytes(needed)} of disk, and ${cache.folder} has ${formatBytes(bavail * bsize)}. Make room, or point HARNESS_HOME at another disk.`,
  );
}

/** Two processes that want one model take turns, and the second finds it there. */
export async function pull(plan: Plan, hub: Hub, cache: ModelCache, ui: Ui, signal: AbortSignal): Promise<void> {
  const { repository, files, checkpoint } = plan;
  const folder = join(cache.folder, repository);
  makePrivateFolder(folder);
  await withLock(`${folder}.lock`, signal, async () => {
    if (checkpoint && cache.find({ repository }).length > 0) return;
    await downloadFiles(hub, files, { folder, ui, signal });
    if (!checkpoint) return;
    const { convert } = await import('./convert/index.ts');
    const target = join(folder, `${basename(repository)}-${checkpoint.family.quantisation}.gguf`);
    const weightFiles = files.map(({ path }) => path).filter((path) => path.endsWith('.safetensors'));
    const onProgress = percentReporter(`Converting ${basename(repository)}`, ui);
    await convert({ ...checkpoint, folder, weightFiles }, `${target}.partial`, { signal, onProgress });
    renameSync(`${target}.partial`, target);
    for (const file of files) rmSync(cache.pathOf(file));
  }).finally(() => ui.progress(undefined));
}
