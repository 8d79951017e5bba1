// The values of flags that name a file, or carry JSON.
import { createReadStream } from 'node:fs';
import { readGiven } from '../config/given.ts';
import { decodeText } from '../tools/files/encoding.ts';
import { codeOf, formatBytes, type JsonObject, UsageError } from '../util/index.ts';

const MAX_PROMPT_BYTES = 4 * 1024 * 1024;

export async function readObject(flag: string, source: string): Promise<JsonObject> {
  if (/^\s*(?:\[|$)/.test(source)) throw new UsageError(`${flag} must be a JSON object.`);
  return (await readGiven(flag, source, '.')).values;
}

/** The file may be a pipe, as with `<(command)`, whose size is known only by reading it. */
export async function readPrompt(flag: string, path: string): Promise<string> {
  const chunks = await createReadStream(path, { end: MAX_PROMPT_BYTES })
    .toArray()
    .catch((error: unknown) => {
      throw new UsageError(`${flag}: ${path} can't be read (${codeOf(error)}).`);
    });
  const bytes = Buffer.concat(chunks);
  if (bytes.length > MAX_PROMPT_BYTES)
    throw new UsageError(`${flag}: ${path} is over the limit of ${formatBytes(MAX_PROMPT_BYTES)}.`);
  const decoded = await decodeText(bytes);
  if (!decoded) throw new UsageError(`${flag}: ${path} is not text.`);
  return decoded.text.replace(/\r\n?/g, '\n').toWellFormed();
}
