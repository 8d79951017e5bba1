// What the sandbox needs to know about one language's package managers.
import type { Registry } from '../../../core/confinement.ts';
import type { Environment } from '../../supervisor.ts';
import type { Invocation } from './invocation.ts';
import type { User } from './user.ts';

export interface Toolchain {
  /** The words that start its tools. A command that has them gets what the user has downloaded since the last one. */
  commands: RegExp;
  /** The registry that is used when nothing is configured. */
  registry: Registry;
  /** The registries that the user's own files and variables name. */
  mirrors(user: User): Mirrors;
  configFiles(user: User): ConfigFile[];
  /** This runs for every command, so it looks at no cache that the command has no use for. */
  prepare(command: Invocation): { env?: Environment; caches?: Cache[] };
}

/** Texts with addresses in them. */
export interface Mirrors {
  /** The mirrors that take the public registry's place. */
  instead: (string | undefined)[];
  besides: (string | undefined)[];
}

/** A file of the user's that may hold credentials. */
export interface ConfigFile {
  path: string;
  /** The settings that a confined command may see. Empty text gives a valid file. */
  clean(text: string): string | Promise<string>;
}

/** A folder of downloads, which the project has its own of. */
export type Cache = {
  /** The user's folder. */
  user: string;
  /** What to take from the user's folder. It may be wrong or missing there: the tool then downloads it. */
  seeds?(): Seed[] | Promise<Seed[]>;
  /** The subfolder in which the tool fails on a link to what the user has since removed. */
  pruned?: string;
  /** The variable to set to the path of the project's own folder, if there can be one. */
  variable?: string;
} & (
  | { /** Where a variable sends the tool. */ own: string }
  /** The tool records the folder's path in the project, so the project's own is mounted there. This names it. */
  | { mount: string }
);

/** Only what the tool never rewrites in place can be a link. */
export type Seed = [how: 'copy' | 'link', path: string];
