import type { Command, Context, Tool } from '../core/context.ts';
import type { HookSource } from '../core/hooks.ts';
import type { Host } from '../core/host.ts';
import type { InventoryItem, Setup } from '../core/setup.ts';
import type { JsonObject, Schema } from '../util/index.ts';
import type { Checkup, Finding, Plugin } from './checkup.ts';

/** A manifest that is cheap to import, and a `load` that is called only when needed. */
export interface Extension extends HookSource {
  tools?: readonly Tool[];
  commands?: readonly Command[];
  /** The schemas of its keys in the settings. A project's values for them wait for trust. */
  settings?: Readonly<Record<string, Schema>>;
  /** The variables that may hold its keys. Commands don't get them. */
  keyVariables?(settings: Readonly<JsonObject>): string[];
  /** What it has found in the user's set-up. It is asked after `load`, unless `wakeOn` puts that off. */
  inventory?(context: Context): Promise<InventoryItem[]>;
  /** What else in the project needs trust: for each file, what it would bring in. */
  needsTrust?(host: Host, setup: Setup): Promise<Record<string, string[]>>;
  /** The plugins and extensions that its `load` would add, for the doctor and subcommands, which have no session. */
  discover?(checkup: Checkup): Promise<{ plugins?: Plugin[]; extensions?: Extension[] }>;
  /** Its part of `harness doctor`, which has no session. Import the code inside it. */
  check?(checkup: Checkup): Promise<Finding[]>;
}

export function defineExtension(extension: Extension): Extension {
  return extension;
}
