// Imports the user's own code. Its `harness-code` is this very program, and its own files are read anew each time.

import { randomUUID } from 'node:crypto';
import * as modules from 'node:module';
import { pathToFileURL } from 'node:url';
import type { JsonObject } from '../util/index.ts';
import type { BuiltIns } from './options.ts';

const API_KEY = 'harness-code.api';

const urlOf = (source: string): string => `data:text/javascript,${encodeURIComponent(source)}`;

/**
 * Node caches a module by its URL, so a mark in the query is handed down to each relative import.
 * A Markdown file is imported as its text, as the built-in features' are.
 */
const loaderFor = (urls: Record<string, string>): string =>
  urlOf(`
  import { readFileSync } from 'node:fs';
  const urls = new Map(Object.entries(${JSON.stringify(urls)}));
  const markOf = (url = '') => /\\?harness=\\w+$/.exec(url)?.[0];
  export function resolve(specifier, context, next) {
    const mark = markOf(context.parentURL);
    if (mark && urls.has(specifier)) return { url: urls.get(specifier), shortCircuit: true };
    return next(mark && specifier.startsWith('.') ? specifier + mark : specifier, context);
  }
  export function load(url, context, next) {
    if (markOf(url) && url.includes('.md?')) {
      const source = 'export default ' + JSON.stringify(readFileSync(new URL(url), 'utf8'));
      return { format: 'module', source, shortCircuit: true };
    }
    return next(url, markOf(url) && url.includes('.js?') ? { ...context, format: 'module' } : context);
  }`);

async function installLoader(builtIns: BuiltIns): Promise<void> {
  const api = await builtIns.modules();
  Reflect.set(globalThis, Symbol.for(API_KEY), api);
  const urls = Object.entries(api).map(([name, exports]) => [
    name,
    urlOf(`export const { ${Object.keys(exports).join(', ')} } = globalThis[Symbol.for('${API_KEY}')]['${name}'];`),
  ]);
  const loader = loaderFor(Object.fromEntries(urls));
  // Since Node 22.15, with no thread of its own.
  const { registerHooks } = modules as { registerHooks?(hooks: unknown): void };
  if (registerHooks) registerHooks(await import(loader));
  else modules.register(loader);
}

/** Node's loader is one for the whole process. */
let installed: Promise<void> | undefined;

/** By path, the marks of the imports that were made ahead of a session. */
const ahead = new Map<string, string>();

/** With `isAhead`, the next import of that path gets the same module, so that its top level runs once. */
export async function importModule(path: string, builtIns: BuiltIns, { isAhead = false } = {}): Promise<JsonObject> {
  installed ??= installLoader(builtIns);
  await installed;
  const mark = ahead.get(path) ?? randomUUID().slice(0, 8);
  if (isAhead) ahead.set(path, mark);
  else ahead.delete(path);
  return import(`${pathToFileURL(path).href}?harness=${mark}`);
}
