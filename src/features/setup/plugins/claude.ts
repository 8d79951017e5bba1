// What Claude Code has installed. It is read where it lies, and never written.
import { join } from 'node:path';
import { realPathOf } from '../../../plugin/files.ts';
import type { Setup } from '../../../plugin/index.ts';
import { isWithin, type JsonObject } from '../../../util/index.ts';
import { objectOr, readJson, textOf } from './folder.ts';

async function readClaudes({ claude, readsUserFiles }: Setup, name: string): Promise<JsonObject> {
  return (readsUserFiles && (await readJson(join(claude, 'plugins', name)))) || {};
}

/** By name, each with its `source` and `installLocation`. */
export const claudeMarketplaces = (setup: Setup): Promise<JsonObject> => readClaudes(setup, 'known_marketplaces.json');

/** By id: the copy that was installed for this project, or else the user's. */
export async function claudeInstalls(setup: Setup): Promise<Map<string, { folder: string; entry: JsonObject }>> {
  const { plugins } = await readClaudes(setup, 'installed_plugins.json');
  const isForHere = ({ projectPath }: JsonObject): boolean =>
    !setup.remote && typeof projectPath === 'string' && isWithin(realPathOf(projectPath), setup.cwd);
  const installs = Object.entries(objectOr(plugins)).flatMap(([id, value]) => {
    // Version 1 of the file has one for each id, and version 2 a list.
    const copies = [value].flat().map(objectOr);
    const copy = copies.find(isForHere) ?? copies.find(({ projectPath }) => !projectPath) ?? copies[0];
    const folder = textOf(copy?.installPath);
    return folder ? [[id, { folder, entry: objectOr(copy?.entryDeclarations) }] as const] : [];
  });
  return new Map(installs);
}
