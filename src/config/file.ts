import { readFileSync, statSync } from 'node:fs';
import type { Host } from '../core/host.ts';
import { unlessAbsent } from '../host/files.ts';
import { isVacant } from '../host/placeholders.ts';
import {
  codeOf,
  decodeSaved,
  depthFault,
  findFault,
  formatBytes,
  isObject,
  type JsonObject,
  messageOf,
  type Schema,
  tryParseJson,
  UsageError,
} from '../util/index.ts';
import type { Repeat } from './jsonc.ts';
import { SETTINGS_VERSION } from './schema.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

export interface SettingsText {
  /** A path, or the flag that carried the text. */
  source: string;
  text: string;
  values: JsonObject;
}

/** A value that has the right type but can't be used. Whoever knows its file adds that to the message. */
export class SettingError extends UsageError {
  readonly path: readonly string[];

  constructor(path: readonly string[], message: string) {
    super(message);
    this.path = path;
  }
}

/** The text of a file that a person saved, or `undefined` when there is none. */
export function readSaved(path: string): string | undefined {
  try {
    const stats = unlessAbsent(() => statSync(path));
    if (!stats || (stats.isDirectory() && isVacant(path))) return undefined;
    assertReadable(stats.isFile(), stats.size);
    return decodeSaved(readFileSync(path));
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** As `readSaved`, for a file that may be on a far machine. */
export async function readSavedOn(far: Host | undefined, path: string): Promise<string | undefined> {
  if (!far) return readSaved(path);
  try {
    const info = await far.stat(await far.realPath(path));
    if (!info) return undefined;
    assertReadable(info.kind === 'file', info.size);
    return decodeSaved(await far.readFile(path));
  } catch (error) {
    throw unreadable(path, error);
  }
}

function assertReadable(isFile: boolean, size: number): void {
  if (!isFile) throw new Error('it is not a regular file');
  if (size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${formatBytes(MAX_FILE_BYTES)}`);
}

export const unreadable = (path: string, error: unknown): UsageError =>
  new UsageError(`Cannot read ${path}: ${codeOf(error) ?? messageOf(error)}.`);

export async function readSettingsFile(path: string, far?: Host): Promise<SettingsText | undefined> {
  const text = await readSavedOn(far, path);
  return text === undefined ? undefined : parseSettings(path, text);
}

/** Takes comments and trailing commas. Plain JSON does not load the parser that they need. */
export async function parseSettings(source: string, text: string): Promise<SettingsText> {
  const values = tryParseJson(text) ?? (await import('./jsonc.ts')).parseWithComments(source, text);
  if (!isObject(values)) throw new UsageError(`${source}:1: the whole must be an object, in { }.`);
  const fault = depthFault(values);
  if (fault) throw new UsageError(`${source} ${fault}.`);
  return { source, text, values };
}

/** Rejects with the file, line and key of the first wrong value. */
export async function checkSettings(file: SettingsText, schema: Schema): Promise<void> {
  const { source, text, values } = file;
  if (typeof values.version === 'number' && values.version > SETTINGS_VERSION) {
    throw new UsageError(`${source} is in settings format ${values.version}, which needs a newer harness.`);
  }
  const garbled = text.includes('\ufffd') ? garbledPath(values) : undefined;
  const fault = garbled
    ? { path: garbled, problem: 'holds a character that was lost to another encoding. Save the file as UTF-8' }
    : await findFault(schema, values);
  if (fault) throw new UsageError(`${await placeOf(file, fault.path)} ${fault.problem}.`);
}

/** Where a setting is written, such as `config.json:3: "model"`. */
export async function placeOf({ source, text }: SettingsText, path: readonly string[]): Promise<string> {
  return `${source}:${(await import('./jsonc.ts')).lineOfKey(text, path)}: "${path.join('.')}"`;
}

/** Where a key or value is first written, such as `config.json:3`. */
export async function placeOfValue({ source, text }: Omit<SettingsText, 'values'>, value: unknown): Promise<string> {
  const line = (await import('./jsonc.ts')).lineOfValue(text, value);
  return line ? `${source}:${line}` : source;
}

/** The keys that are given twice. JSON drops the first without a word. */
export async function repeatsIn({ text, values }: SettingsText): Promise<Repeat[]> {
  // Counting spares a sound file the parser. Comments are matched so that keys inside them are not.
  const keyCount = (json: string): number =>
    json
      .match(/\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\]|\\.)*"(?:\s*:)?/g)
      ?.filter((token) => /^"[\s\S]*:$/.test(token)).length ?? 0;
  if (text === '' || keyCount(text) <= keyCount(JSON.stringify(values))) return [];
  return (await import('./jsonc.ts')).findRepeats(text);
}

/** Where bytes that were not UTF-8 ended up. In a path or a rule they would silently match nothing. */
function garbledPath(value: unknown): string[] | undefined {
  if (typeof value === 'string') return value.includes('\ufffd') ? [] : undefined;
  for (const [key, child] of Object.entries(value ?? {})) {
    const rest = garbledPath(key) ?? garbledPath(child);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
