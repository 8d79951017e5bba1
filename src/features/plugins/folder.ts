// Reads a plugin's folder, as Claude Code lays it out.
import { basename, join } from 'node:path';
import { readSettingsFile } from '../../config/file.ts';
import { messageOf } from '../../core/errors.ts';
import type { Host } from '../../core/host.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import type { Plugin } from '../../core/plugins.ts';
import { checkedName, inside, quoted, relocated } from './names.ts';

export const MANIFEST = '.claude-plugin/plugin.json';

export interface Contents extends Required<Omit<Plugin, 'variables'>> {
  root: string;
  version: string | undefined;
  description: string;
  /** The options that it takes, by name. */
  userConfig: JsonObject;
  /** Why parts of it were left out. */
  faults: string[];
}

export const readJson = async (path: string): Promise<JsonObject | undefined> => (await readSettingsFile(path))?.values;
export const objectOr = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** `entry` is what its marketplace says of it: that adds to the manifest, or with `strict: false` takes its place. */
export async function readPlugin(host: Host, folder: string, entry: JsonObject = {}): Promise<Contents> {
  const root = await host.realPath(folder);
  if ((await host.stat(root))?.kind !== 'folder') throw new Error(`There is no folder ${folder}.`);
  const written = (await readJson(inside(root, MANIFEST))) ?? {};
  const manifest = entry.strict === false ? {} : written;
  const faults: string[] = [];

  const declared = (key: string): unknown[] => [manifest[key] ?? [], entry[key] ?? []].flat();
  const present = async (path: string): Promise<string[]> => ((await host.stat(join(root, path))) ? [path] : []);
  const locate = async (path: unknown): Promise<string> => {
    const target = inside(root, path);
    if (!(await host.stat(target))) throw new Error(`There is no ${quoted(path)}.`);
    return target;
  };
  /** One wrong item leaves the others in force. */
  async function each<T>(key: string, items: unknown[], read: (item: unknown) => Promise<T>): Promise<T[]> {
    const results = new Map<string, T>();
    for (const item of items) {
      await read(item).then(
        (result) => results.set(JSON.stringify(result), result),
        (error: unknown) => faults.push(`${key}: ${messageOf(relocated(error, root, ''))}`),
      );
    }
    return [...results.values()];
  }
  const paths = async (key: string, usual: string[]): Promise<string[]> =>
    each(key, [...usual, ...declared(key).flatMap(sourcesOf)], locate);
  const unlessDeclared = async (key: string): Promise<string[]> => (declared(key).length > 0 ? [] : present(key));
  /** Each is a file or is written in place, with or without `key` around it. */
  const tables = async (key: string, usual: string): Promise<JsonObject[]> =>
    each(key, [...(await present(usual)), ...declared(key)], async (item) => {
      const values = isObject(item) ? item : objectOr(await readJson(await locate(item)));
      return isObject(values[key]) ? values[key] : values;
    });

  // Entries that share one folder each pick their own skills from it.
  const picksSkills = entry.skills !== undefined && (entry.strict === false || /^\.\/?$/.test(String(entry.source)));
  const isOneSkill = (await present('SKILL.md')).length > 0;
  return {
    root,
    name: checkedName(manifest.name ?? entry.name ?? basename(root).replace(/[^\w.-]+/g, '-')),
    version: textOf(written.version ?? entry.version),
    description: textOf(manifest.description ?? entry.description) ?? '',
    userConfig: objectOr(manifest.userConfig ?? entry.userConfig),
    skills: await paths('skills', picksSkills ? [] : isOneSkill ? ['.'] : await present('skills')),
    commands: await paths('commands', await unlessDeclared('commands')),
    agents: await paths('agents', await unlessDeclared('agents')),
    extensions: await paths('harnessExtensions', []),
    hooks: await tables('hooks', 'hooks/hooks.json'),
    mcpServers: Object.assign({}, ...(await tables('mcpServers', '.mcp.json'))),
    lspServers: Object.assign({}, ...(await tables('lspServers', '.lsp.json'))),
    faults,
  };
}

/** Commands may also be given as `{ name: { source } }`. */
const sourcesOf = (item: unknown): unknown[] =>
  isObject(item) ? Object.values(item).map((value) => objectOr(value).source ?? value) : [item];
