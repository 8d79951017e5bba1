import { resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { parseSettings, readSettingsFile } from './file.ts';

/** The servers of each `--mcp-config`, which is a path or JSON text. A later entry replaces an earlier one whole. */
export async function givenMcpServers(sources: readonly string[], cwd: string): Promise<JsonObject> {
  let servers: JsonObject = {};
  for (const source of sources) {
    const file = await (source.trimStart().startsWith('{')
      ? parseSettings('--mcp-config', source)
      : readSettingsFile(resolve(cwd, source)));
    if (!file) throw new UsageError(`--mcp-config: there is no file ${source}.`);
    if (!isObject(file.values.mcpServers)) throw new UsageError(`${file.source} must have an object "mcpServers".`);
    servers = { ...servers, ...file.values.mcpServers };
  }
  return servers;
}
