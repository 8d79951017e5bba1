// Reads a marketplace's list of plugins.
import { basename, dirname } from 'node:path';
import type { Host } from '../../../plugin/index.ts';
import { isObject, type JsonObject } from '../../../util/index.ts';
import { objectOr, readJson, textOf } from './folder.ts';
import { checkedName, inside } from './names.ts';

export const CATALOGUE = '.claude-plugin/marketplace.json';

export interface Catalogue {
  name: string;
  /** What its relative sources start from, and may not leave. */
  root: string;
  /** What a source that is a bare name lies in. */
  pluginRoot: string;
  entries: JsonObject[];
}

/** `location` is the marketplace's folder, or the list itself. */
export async function readCatalogue(host: Host, location: string): Promise<Catalogue> {
  const real = await host.realPath(location);
  const isFile = (await host.stat(real))?.kind === 'file';
  const folder = isFile ? dirname(real) : real;
  const root = isFile && basename(folder) === '.claude-plugin' ? dirname(folder) : folder;
  const path = isFile ? real : inside(root, CATALOGUE);
  const values = await readJson(path);
  if (!values) throw new Error(`It has no ${CATALOGUE}.`);
  if (!Array.isArray(values.plugins)) throw new Error(`"plugins" in its ${basename(path)} must be a list.`);
  const pluginRoot = textOf(objectOr(values.metadata).pluginRoot) ?? '.';
  return { name: checkedName(values.name), root, pluginRoot, entries: values.plugins.filter(isObject) };
}
