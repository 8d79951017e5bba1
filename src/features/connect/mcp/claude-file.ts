import { type Host, qualified, type Setup } from '../../../plugin/index.ts';
import { parseSettings } from '../../../plugin/settings.ts';
import { decodeSaved, formatBytes, isObject, type JsonObject, own, tryParseJson } from '../../../util/index.ts';
import { claudeFile } from './places.ts';

/** Parsing this much takes about a millisecond. */
const SMALL_BYTES = 128 * 1024;
/** Searching this much takes about three. */
const QUICK_BYTES = 2 * 1024 * 1024;
const MAX_BYTES = 256 * 1024 * 1024;

export interface ClaudeServers {
  user: unknown;
  /** What the file holds for this project. */
  project: JsonObject;
}

/** `~/.claude.json` also holds megabytes of history. In a hurry, gives `undefined` rather than parse all that. */
export async function readClaudeFile(host: Host, setup: Setup, isHurried: boolean): Promise<ClaudeServers | undefined> {
  const path = claudeFile(setup);
  const { kind, size = 0 } = (await host.stat(path)) ?? {};
  if (kind !== 'file' || size === 0) return { user: undefined, project: {} };
  if (size > MAX_BYTES) throw new Error(`${path} is over the limit of ${formatBytes(MAX_BYTES)}.`);
  if (isHurried && size > QUICK_BYTES) return undefined;

  const read = await host.readFile(path);
  const bytes = Buffer.from(read.buffer, read.byteOffset, read.length);
  const folders = [...new Set([setup.cwd, setup.root])].map((folder) => qualified(setup, folder).replaceAll('\\', '/'));
  if (size > SMALL_BYTES && bytes.toString('latin1', 0, 5) === '{\n  "') {
    const projects = memberOf(bytes, 'projects', 1);
    const parsed = (member: Buffer | undefined): unknown => member && tryParseJson(member.toString());
    const here = folders.map((folder) => parsed(projects && memberOf(projects, folder, 2)));
    return { user: parsed(memberOf(bytes, 'mcpServers', 1)), project: here.find(isObject) ?? {} };
  }
  if (isHurried && size > SMALL_BYTES) return undefined;
  const { mcpServers, projects } = (await parseSettings(path, decodeSaved(bytes))).values;
  const here = folders.map((folder) => isObject(projects) && own(projects, folder));
  return { user: mcpServers, project: here.find(isObject) ?? {} };
}

/** Claude Code indents by two spaces and no JSON string holds a line break, so an object is found by its indentation. */
function memberOf(json: Buffer, key: string, depth: number): Buffer | undefined {
  const margin = `\n${'  '.repeat(depth)}`;
  const opening = `${margin}${JSON.stringify(key)}: {`;
  const at = json.indexOf(opening);
  if (at === -1) return undefined;
  const start = at + Buffer.byteLength(opening) - 1;
  const lineEnd = json.indexOf('\n', start);
  const end = lineEnd > start + 1 ? json.lastIndexOf('}', lineEnd) : json.indexOf(`${margin}}`, start) + margin.length;
  return json.subarray(start, end + 1);
}
