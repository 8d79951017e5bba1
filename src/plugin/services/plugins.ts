import type { Context, ServiceKey } from '../../core/context.ts';
import type { Plugin } from '../../runtime/checkup.ts';

export const PLUGINS: ServiceKey<{ list(): Promise<readonly Plugin[]> }> = { name: 'plugins', isInherited: true };

/** The same as they were last found, for a front end to name. */
export const PLUGIN_NAMES: ServiceKey<{ name: string; path: string | undefined }[]> = { name: 'plugin names' };

/** As they are now: ask again at each `reload`. Never rejects. */
export const pluginsOf = async (context: Context): Promise<readonly Plugin[]> =>
  (await context.service(PLUGINS)?.list()) ?? [];

/** Fills in `${NAME}` for those names, and leaves the rest. */
export const withVariables = (text: string, variables: Readonly<Record<string, string>>): string =>
  text.replace(/\$\{(\w+)\}/g, (whole, name: string) =>
    Object.hasOwn(variables, name) ? String(variables[name]) : whole,
  );
