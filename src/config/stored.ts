import { dirname } from 'node:path';
import { makePrivateFolder, writeWhole } from '../host/files.ts';
import { isObject, type JsonObject, tryParseJson, UsageError } from '../util/index.ts';
import { readSaved } from './file.ts';

const STORED_VERSION = 1;

// Trust and keys are stored one fact to a file, so that two processes never have a file to merge.

export function readStored(path: string): JsonObject | undefined {
  const text = readSaved(path);
  if (text === undefined) return undefined;
  const stored = tryParseJson(text);
  if (!isObject(stored) || typeof stored.version !== 'number')
    throw new UsageError(`${path} is damaged. Mend it or delete it.`);
  if (stored.version !== STORED_VERSION) throw new UsageError(`${path} was written by a newer harness.`);
  return stored;
}

export function writeStored(path: string, fields: JsonObject): void {
  makePrivateFolder(dirname(path));
  writeWhole(path, `${JSON.stringify({ version: STORED_VERSION, ...fields }, null, 2)}\n`, 0o600);
}
