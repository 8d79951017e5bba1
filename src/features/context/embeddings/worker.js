// Runs in the library's folder, as a process of its own. For each line of texts it writes a line of vectors.
import { availableParallelism } from 'node:os';
import { createInterface } from 'node:readline';
import { env, pipeline } from '@huggingface/transformers';

const { folder, dtype, pooling } = JSON.parse(process.argv[1]);
Object.assign(env, { allowRemoteModels: false, useFSCache: false });
const answer = (value) => process.stdout.write(`${JSON.stringify(value)}\n`);

let extractor;
for await (const line of createInterface({ input: process.stdin })) {
  try {
    // Half of the machine is left for the user.
    const session_options = { intraOpNumThreads: Math.min(4, Math.ceil(availableParallelism() / 2)) };
    extractor ??= await pipeline('feature-extraction', folder, { dtype, session_options });
    const vectors = [];
    // One at a time: nothing is spent on padding, and no vector depends on its batch.
    for (const text of JSON.parse(line)) vectors.push([...(await extractor(text, { pooling })).data]);
    answer({ vectors });
  } catch (error) {
    answer({ error: String(error?.message ?? error) });
  }
}
