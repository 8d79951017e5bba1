// Reads a plugin's folder, as Claude Code lays it out.
import { basename, join } from 'node:path';
import type { Host, Plugin } from '../../../plugin/index.ts';
import { mended, mentionsGuard, readSaved, readSettingsFile } from '../../../plugin/settings.ts';
import { attempt, isObject, type JsonObject, messageOf } from '../../../util/index.ts';
import { checkedName, inside, quoted, relocated } from './names.ts';

export const MANIFEST = '.claude-plugin/plugin.json';
const HOOKS = 'hooks/hooks.json';

export interface Contents extends Required<Omit<Plugin, 'variables' | 'isManaged'>> {
  root: string;
  version: string | undefined;
  description: string;
  /** The options that it takes, by name. */
  userConfig: JsonObject;
  /** Why parts of it were left out. */
  faults: string[];
  /** Why hooks were left out that may be guards. */
  guardFault?: string;
}

/** A plugin that may hold a guard can't be read. */
export class GuardError extends Error {}

/** Passes a failure to read a plugin on, as a `GuardError` if one of `files` looks as if it holds a guard. */
const unlessGuarding =
  (...files: string[]) =>
  (error: unknown): never => {
    throw files.some((path) => mentionsGuard(attempt(() => readSaved(path)) ?? ''))
      ? new GuardError(messageOf(error))
      : error;
  };

async function readHooks(path: string): Promise<JsonObject | undefined> {
  const file = await readSettingsFile(path);
  return file && (await mended(file)).values;
}

export const readJson = async (path: string): Promise<JsonObject | undefined> => (await readSettingsFile(path))?.values;
export const objectOr = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** `entry` is what its marketplace says of it: that adds to the manifest, or with `strict: false` takes its place. */
export async function readPlugin(host: Host, folder: string, entry: JsonObject = {}): Promise<Contents> {
  const root = await host.realPath(folder);
  if ((await host.stat(root))?.kind !== 'folder') throw new Error(`There is no folder ${folder}.`);
  const manifestFile = inside(root, MANIFEST);
  const written = (await readJson(manifestFile).catch(unlessGuarding(manifestFile, join(root, HOOKS)))) ?? {};
  const manifest = entry.strict === false ? {} : written;
  const faults: string[] = [];
  let guardFault: string | undefined;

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
        (error: unknown) => {
          faults.push(`${key}: ${messageOf(relocated(error, root, ''))}`);
          if (error instanceof GuardError) guardFault ??= error.message;
        },
      );
    }
    return [...results.values()];
  }
  const paths = async (key: string, usual: string[]): Promise<string[]> =>
    each(key, [...usual, ...declared(key).flatMap(sourcesOf)], locate);
  const unlessDeclared = async (key: string): Promise<string[]> => (declared(key).length > 0 ? [] : present(key));
  /** Each is a file or is written in place, with or without `key` around it. */
  const tables = async (key: string, usual: string, read = readJson): Promise<JsonObject[]> =>
    each(key, [...(await present(usual)), ...declared(key)], async (item) => {
      const values = isObject(item) ? item : objectOr(await read(await locate(item)));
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
    hooks: await tables('hooks', HOOKS, (path) => readHooks(path).catch(unlessGuarding(path))),
    mcpServers: Object.assign({}, ...(await tables('mcpServers', '.mcp.json'))),
    lspServers: Object.assign({}, ...(await tables('lspServers', '.lsp.json'))),
    faults,
    guardFault,
  };
}

/** Commands may also be given as `{ name: { source } }`. */
const sourcesOf = (item: unknown): unknown[] =>
  isObject(item) ? Object.values(item).map((value) => objectOr(value).source ?? value) : [item];
