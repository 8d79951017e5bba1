// What a server offers. It is stored, so that the next session knows it before the server has started.
import { dirname, join } from 'node:path';
import type { Client, RequestOptions, Tool } from '@modelcontextprotocol/client';
import type { Host } from '../../../plugin/index.ts';
import { readStored, writeStored } from '../../../plugin/settings.ts';
import { headOf, messageOf, oneLine, type Schema } from '../../../util/index.ts';
import { portableSchema } from './schema.ts';

const MAX_TEXT = 2048;
const MAX_SCHEMA_TEXT = 12_000;
const MAX_ITEMS = 1000;
const MAX_STORED = 300;

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: Schema;
  /** As the server wrote it, where `inputSchema` can't say the same. */
  fullSchema?: Schema;
  isReadOnly: boolean;
  alwaysLoad: boolean;
}

export interface ListedPrompt {
  name: string;
  description: string;
  parameters: { name: string; isRequired: boolean }[];
}

export interface Catalogue {
  instructions: string;
  tools: ListedTool[];
  prompts: ListedPrompt[];
  /** Absent for a server that has no such thing. A template's `uri` has its `{variables}`. */
  resources?: { uri: string; name: string }[];
}

export async function fetchCatalogue(
  client: Client,
  options: RequestOptions,
  log: (line: string) => void,
): Promise<Catalogue> {
  const offers = client.getServerCapabilities() ?? {};
  const fresh = { ...options, cacheMode: 'refresh' } as const;
  // Many servers announce a list that they then can't give, and their tools still work.
  const optional = <T>(list: Promise<T> | undefined): Promise<T | undefined> | undefined =>
    list?.catch((error: unknown) => void log(`A list is missing: ${messageOf(error)}`));
  const [tools, prompts, resources, templates] = await Promise.all([
    offers.tools && client.listTools(undefined, fresh),
    optional(offers.prompts && client.listPrompts(undefined, fresh)),
    optional(offers.resources && client.listResources(undefined, fresh)),
    optional(offers.resources && client.listResourceTemplates(undefined, fresh)),
  ]);
  const readable = [
    ...(templates?.resourceTemplates ?? []).map(({ uriTemplate, name }) => ({ uri: uriTemplate, name })),
    ...(resources?.resources ?? []),
  ];
  return {
    instructions: headOf(client.getInstructions()?.trim() ?? '', MAX_TEXT),
    tools: (tools?.tools ?? []).slice(0, MAX_ITEMS).map(listedTool),
    prompts: (prompts?.prompts ?? []).slice(0, MAX_ITEMS).map(({ name, description = '', arguments: given = [] }) => ({
      name,
      description: oneLine(description),
      parameters: given.map(({ name, required }) => ({ name, isRequired: required === true })),
    })),
    resources:
      offers.resources && readable.slice(0, MAX_ITEMS).map(({ uri, name }) => ({ uri, name: oneLine(name, 80) })),
  };
}

/** A schema that some provider would refuse goes into the description, where none can object to it. */
function listedTool({ name, description = name, inputSchema, annotations, _meta }: Tool): ListedTool {
  const portable = portableSchema(inputSchema);
  const about = headOf(description, MAX_TEXT);
  return {
    name,
    description: portable
      ? about
      : `${about}\nIts input, as JSON Schema: ${headOf(JSON.stringify(inputSchema), MAX_SCHEMA_TEXT)}`,
    inputSchema: portable ?? { type: 'object', properties: {}, additionalProperties: true },
    fullSchema: portable ? undefined : (inputSchema as Schema),
    isReadOnly: annotations?.readOnlyHint === true,
    alwaysLoad: _meta?.['anthropic/alwaysLoad'] === true,
  };
}

export function readCatalogue(path: string): Catalogue | undefined {
  try {
    const catalogue = readStored(path)?.catalogue as Catalogue | undefined;
    return Array.isArray(catalogue?.tools) && Array.isArray(catalogue.prompts) ? catalogue : undefined;
  } catch {
    // The server will say it again.
    return undefined;
  }
}

/** Every change to an entry leaves a file behind, so the oldest go. */
export async function storeCatalogue(path: string, catalogue: Catalogue, host: Host): Promise<void> {
  try {
    writeStored(path, { catalogue });
    const paths = (await host.list(dirname(path))).map(({ name }) => join(dirname(path), name));
    const times = (await host.inspect(paths)).map((status) => status?.changedAt ?? 0);
    const latestFirst = paths.map((path, at) => ({ path, time: times[at] ?? 0 })).sort((a, b) => b.time - a.time);
    for (const old of latestFirst.slice(MAX_STORED)) await host.remove(old.path);
  } catch {
    // The next session only learns it later.
  }
}
