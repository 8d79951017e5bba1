// A hook as it is read from the user's files, where it came from, and one run of it.
import type { Context } from '../../../plugin/index.ts';
import type { HookEvent, HookFunction, HookInput } from '../../../plugin/settings.ts';
import type { JsonObject } from '../../../util/index.ts';

export type Action =
  | { type: 'command'; command: string; args?: string[] }
  | { type: 'http'; url: string; headers: Record<string, string>; allowedEnvVars: string[] }
  | { type: 'prompt' | 'agent'; prompt: string; model: 'main' | 'small' }
  | { type: 'mcp_tool'; name: string; input: JsonObject }
  | { type: 'function'; run: HookFunction };

export interface Hook {
  event: HookEvent;
  source: Source;
  matcher: string;
  matches(value: string): boolean;
  /** Its `if`. */
  condition?: string;
  action: Action;
  timeoutMs: number;
  isAsync: boolean;
  runsOnce: boolean;
  blocksOnFailure: boolean;
  statusMessage?: string;
  /** How it last went. `text` is for people. */
  lastRun?: { text: string; hasFailed?: boolean };
  /** For `once`. A run that was interrupted does not count, nor does a guard's failure. */
  hasRun?: boolean;
}

/** The `hooks` of one file, plugin or skill, unchecked. */
export interface Source {
  name: string;
  hooks: unknown;
  variables?: Readonly<Record<string, string>>;
  /** A child session added it, so its `Stop` means that child's. */
  isChilds?: boolean;
  /** Whose it is. The project's commands run where the project is. */
  scope?: string;
  /** It is in the project's settings, and in force by the trust in them. */
  isProjects?: boolean;
  /** It is an administrator's. */
  isManaged?: boolean;
  /** These hooks were trusted, and have changed since. They never run, but what they guarded is held back. */
  isLapsed?: boolean;
  /** The hooks of earlier readings. One that is unchanged stays the same hook, and so keeps how it last ran. */
  earlier?: Map<string, Hook>;
}

/** One run of one hook. */
export interface Run {
  input: HookInput;
  variables: Readonly<Record<string, string>>;
  signal: AbortSignal;
  context: Context;
  /** It is a hook of a project on another machine. */
  isFar: boolean;
  /** It is in the project's settings. */
  isProjects?: boolean;
}
