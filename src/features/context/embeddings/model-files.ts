// What a local model needs on disk: the library, and the model's own files.
import { dirname, isAbsolute, join } from 'node:path';
import { makePrivateFolder, withLock } from '../../../plugin/files.ts';
import type { Context, Host, Setup } from '../../../plugin/index.ts';
import { downloadFiles, Hub } from '../../../plugin/providers.ts';
import type { PackageSet } from '../../../plugin/shell.ts';
import { formatBytes } from '../../../util/index.ts';
import { DEFAULT_MODEL } from './settings.ts';

const MACHINES = ['linux-x64', 'linux-arm64', 'darwin-arm64', 'win32-x64', 'win32-arm64'];
/** The smaller and quicker first. */
const WEIGHTS = [
  { path: 'onnx/model_quantized.onnx', dtype: 'q8' },
  { path: 'onnx/model.onnx', dtype: 'fp32' },
];
const DESCRIPTIONS = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];

export interface ModelFiles {
  folder: string;
  dtype: string;
}

export function transformersPackages(): PackageSet {
  const machine = `${process.platform}-${process.arch}`;
  if (!MACHINES.includes(machine))
    throw new Error(`ONNX Runtime has no build for ${machine}. Use an endpoint for embeddings.`);
  return {
    name: '@huggingface/transformers',
    versions: { '@huggingface/transformers': '4.3.2' },
    // For images and for browsers.
    unused: { sharp: '0.35.6', 'onnxruntime-web': '1.31.0-dev.20260914-8d85527a0' },
    size: '300 MB',
  };
}

const ownFolder = (model: string, { home }: Setup): string | undefined =>
  model.startsWith('~/') ? join(home, model.slice(2)) : isAbsolute(model) ? model : undefined;

function folderOf(model: string, setup: Setup): string {
  const own = ownFolder(model, setup);
  if (own) return own;
  if (/^\w[\w.-]*\/\w[\w.-]*$/.test(model)) return join(setup.state, 'embeddings', model);
  throw new Error(`The setting embeddings.model needs a repository, such as ${DEFAULT_MODEL}, or a full path.`);
}

/** The model's files, or `undefined` when it has yet to be downloaded. */
export async function filesOnDisk(model: string, setup: Setup, host: Host): Promise<ModelFiles | undefined> {
  const folder = folderOf(model, setup);
  for (const { path, dtype } of WEIGHTS) if (await host.stat(join(folder, path))) return { folder, dtype };
  if (ownFolder(model, setup)) throw new Error(`${folder} has no onnx/model.onnx.`);
  return undefined;
}

export async function downloadModel(model: string, { setup, ui }: Context, signal: AbortSignal): Promise<ModelFiles> {
  const [folder, hub] = [folderOf(model, setup), new Hub(setup.env)];
  const listing = await hub.list(model, signal);
  const weights = WEIGHTS.find((wanted) => listing.some(({ path }) => path === wanted.path));
  if (!weights) throw new Error(`${model} has no onnx/model.onnx. Look for an ONNX copy, as ${DEFAULT_MODEL} is.`);
  // The weights come last, so a folder that has them has everything.
  const files = [...DESCRIPTIONS, `${weights.path}_data`, weights.path].flatMap((wanted) =>
    listing.filter(({ path }) => path === wanted),
  );
  const total = files.reduce((sum, { size }) => sum + size, 0);
  ui.warn(`${model} is being downloaded from ${hub.host}, once. It takes ${formatBytes(total)}.`);
  makePrivateFolder(dirname(folder));
  await withLock(`${folder}.lock`, signal, () => downloadFiles(hub, files, { folder, ui, signal })).finally(() =>
    ui.progress(undefined),
  );
  return { folder, dtype: weights.dtype };
}
