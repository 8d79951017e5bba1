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
  /** Which of its `settings` are taken from Claude Code's files too. */
  claudeKeys?: readonly string[];
  /** The variables that may hold its keys. Commands don't get them. */
  keyVariables?(settings: Readonly<JsonObject>): string[];
  /** Is asked once the extension is loaded. */
  inventory?(context: Context): Promise<InventoryItem[]>;
  /** What else in the project needs trust: for each file, what it would bring in. */
  needsTrust?(host: Host, setup: Setup): Promise<Record<string, string[]>>;
  /** The plugins that a session would have, for the doctor's checks. */
  plugins?(host: Host, setup: Setup): Promise<Plugin[]>;
  /** Its part of `harness doctor`, which has no session. Import the code inside it. */
  check?(checkup: Checkup): Promise<Finding[]>;
}

export function defineExtension(extension: Extension): Extension {
  return extension;
}
