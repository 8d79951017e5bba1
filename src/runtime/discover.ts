// Finds the user's plugins and extension files where there is no session: for the doctor, and for subcommands.
import { LocalHost } from '../host/local.ts';
import { unlessAborted } from '../util/index.ts';
import type { Checkup, Plugin } from './checkup.ts';
import type { Extension } from './extension.ts';
import { importModule } from './import-module.ts';
import type { ClientOptions } from './options.ts';
import { configure } from './settings.ts';

/** Asks each extension in turn, and then those that were found. Each sees the plugins that were found before it. */
export async function discover(
  known: readonly Extension[],
  checkup: Omit<Checkup, 'plugins'>,
): Promise<{ plugins: Plugin[]; extensions: Extension[] }> {
  const plugins: Plugin[] = [];
  const all = [...known];
  for (const extension of all) {
    if (checkup.signal.aborted) break;
    try {
      const found = await unlessAborted(extension.discover?.({ ...checkup, plugins }), checkup.signal);
      plugins.push(...(found?.plugins ?? []));
      all.push(...(found?.extensions ?? []));
    } catch (error) {
      // The doctor reports it as a check that failed, and goes on with the others.
      all.push({ name: extension.name, check: () => Promise.reject(error) });
    }
  }
  return { plugins, extensions: all.slice(known.length) };
}

/** The extensions that a session with these options would mount. That session takes over their imported modules. */
export async function foundExtensions(options: ClientOptions): Promise<Extension[]> {
  const { extensions, settings, setup, env } = await configure(options);
  const host = new LocalHost(env);
  const found = await discover(extensions, {
    settings,
    setup,
    host,
    workspace: host,
    signal: options.signal ?? new AbortController().signal,
    importModule: (path) => importModule(path, options.builtIns, { isAhead: true }),
  }).finally(() => host.close());
  return found.extensions;
}
