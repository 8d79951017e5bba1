import { isObject, type JsonObject, UsageError } from '../util/index.ts';
import { type GivenFiles, readGiven } from './given.ts';

/** The servers of each `--mcp-config`, which is a path or JSON text. A later entry replaces an earlier one whole. */
export async function givenMcpServers(
  sources: readonly string[],
  cwd: string,
  known?: GivenFiles,
): Promise<JsonObject> {
  let servers: JsonObject = {};
  for (const source of sources) {
    const file = await readGiven('--mcp-config', source, cwd, known);
    if (!isObject(file.values.mcpServers)) throw new UsageError(`${file.source} must have an object "mcpServers".`);
    servers = { ...servers, ...file.values.mcpServers };
  }
  return servers;
}
