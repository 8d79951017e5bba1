// Finds the model that the live tests talk to, or downloads and converts it once.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { cached } from './cache.ts';
import { CHECKPOINT_FILES, convert } from './convert.ts';

const REPOSITORY = 'HuggingFaceTB/SmolLM2-135M-Instruct';

export async function findModel() {
  const { LIVE_MODEL } = process.env;
  if (LIVE_MODEL) {
    if (!existsSync(LIVE_MODEL)) throw new Error(`LIVE_MODEL names ${LIVE_MODEL}, which does not exist.`);
    return resolve(LIVE_MODEL);
  }
  const folder = cached(basename(REPOSITORY));
  return once(`${folder}.gguf`, async (model) => {
    mkdirSync(folder, { recursive: true });
    for (const name of CHECKPOINT_FILES) await once(join(folder, name), (path) => download(name, path));
    await convert(folder, model);
  });
}

/** Makes a file unless it is there. It gets its name last, so that an interrupted run leaves no half for the next. */
async function once(path, make) {
  if (existsSync(path)) return path;
  const partial = `${path}.${process.pid}.partial`;
  await make(partial);
  renameSync(partial, path);
  return path;
}

async function download(name, path) {
  console.log(`Downloading ${name} of ${REPOSITORY} from Hugging Face…`);
  try {
    const response = await fetch(`https://huggingface.co/${REPOSITORY}/resolve/main/${name}`);
    if (!response.ok) throw new Error(`status ${response.status}`);
    await writeFile(path, response.body);
  } catch (error) {
    const reason = (error.cause ?? error).message;
    throw new Error(`Could not download ${name} of ${REPOSITORY} (${reason}). Set LIVE_MODEL to a GGUF file.`);
  }
}
