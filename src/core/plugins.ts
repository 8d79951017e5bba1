import type { Context, ServiceKey } from './extension.ts';
import type { JsonObject } from './json.ts';

/** An enabled plugin. Its paths are absolute, and `${CLAUDE_PLUGIN_ROOT}` is still to be expanded in what they hold. */
export interface Plugin {
  name: string;
  /** Managed settings turn it on. */
  isManaged?: boolean;
  /** `CLAUDE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_DATA`, for its text and the environment of its processes. */
  variables: Readonly<Record<string, string>>;
  /** Folders that hold skill folders, or are one. */
  skills: readonly string[];
  /** Markdown files, or folders of them. */
  commands: readonly string[];
  agents: readonly string[];
  /** Modules that call `defineExtension`, or folders of them. */
  extensions?: readonly string[];
  /** Each as the `hooks` of a settings file. */
  hooks: readonly JsonObject[];
  /** By name, unchecked. */
  mcpServers: JsonObject;
  lspServers: JsonObject;
}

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
