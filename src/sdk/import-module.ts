// Imports the user's own code. Its `harness-code` is this very program, and its own files are read anew each time.
import { randomUUID } from 'node:crypto';
import * as modules from 'node:module';
import { pathToFileURL } from 'node:url';
import type { JsonObject } from '../core/json.ts';
import * as api from './index.ts';

const API_KEY = 'harness-code.api';

const urlOf = (source: string): string => `data:text/javascript,${encodeURIComponent(source)}`;

const API_URL = urlOf(`export const { ${Object.keys(api).join(', ')} } = globalThis[Symbol.for('${API_KEY}')];`);

/** Node caches a module by its URL, so a mark in the query is handed down to each relative import. */
const LOADER_URL = urlOf(`
  const markOf = (url = '') => /\\?harness=\\w+$/.exec(url)?.[0];
  export function resolve(specifier, context, next) {
    const mark = markOf(context.parentURL);
    if (mark && specifier === 'harness-code') return { url: ${JSON.stringify(API_URL)}, shortCircuit: true };
    return next(mark && specifier.startsWith('.') ? specifier + mark : specifier, context);
  }
  export function load(url, context, next) {
    return next(url, markOf(url) && url.includes('.js?') ? { ...context, format: 'module' } : context);
  }`);

async function installLoader(): Promise<void> {
  Reflect.set(globalThis, Symbol.for(API_KEY), api);
  // Since Node 22.15, with no thread of its own.
  const { registerHooks } = modules as { registerHooks?(hooks: unknown): void };
  if (registerHooks) registerHooks(await import(LOADER_URL));
  else modules.register(LOADER_URL);
}

/** Node's loader is one for the whole process. */
let installed: Promise<void> | undefined;

export async function importModule(path: string): Promise<JsonObject> {
  installed ??= installLoader();
  await installed;
  return import(`${pathToFileURL(path).href}?harness=${randomUUID().slice(0, 8)}`);
}
