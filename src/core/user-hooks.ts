import type { MaybePromise } from './async.ts';
import type { ServiceKey } from './extension.ts';
import type { JsonObject } from './json.ts';

/** In the order in which a session meets them. */
export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'Notification',
  'PostToolUse',
  'PostToolUseFailure',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'PreCompact',
  'PostCompact',
  'SessionEnd',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** The events at which any hook may be keeping something from happening. */
export const GUARD_EVENTS = ['UserPromptSubmit', 'PreToolUse', 'PermissionRequest'] as const satisfies HookEvent[];

/** Whether the text of some hooks, which may be too broken to parse, looks as if it holds a guard. */
export const mentionsGuard = (text: string): boolean =>
  /pre.?tool|user.?prompt.?submit|permission.?request|on.?failure/i.test(text);

/** What a command would read from standard input. Each event adds fields of its own. */
export interface HookInput extends JsonObject {
  hook_event_name: HookEvent;
  session_id: string;
  transcript_path: string;
  cwd: string;
  permission_mode: string;
  tool_name?: string;
  tool_input?: JsonObject;
  tool_use_id?: string;
}

/** Gives what a command would print as JSON. `signal` aborts at the timeout, or on an interrupt. */
export type HookFunction = (
  input: HookInput,
  toolUseId: string | undefined,
  options: { signal: AbortSignal },
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook with nothing to say need not return
) => MaybePromise<JsonObject | undefined | void>;

export type HookFunctions = {
  [Event in HookEvent]?: readonly {
    matcher?: string;
    hooks: readonly HookFunction[];
    /** Seconds. */
    timeout?: number;
    onFailure?: 'continue' | 'block';
  }[];
};

/** Runs hooks that are written as in the settings but come from elsewhere, such as a skill's frontmatter. */
export interface UserHooks {
  /**
   * Puts `hooks` in force until the function returned is called; those of the top session hold for its children too.
   * The caller has seen to trust. Faults are reported under `source`.
   * Adding a source again replaces what it added before.
   * `variables` are set in the environment of commands, and replace `${NAME}` where there is no shell.
   * With the `scope` `project`, commands run where the project is, and otherwise on this machine.
   */
  add(source: string, hooks: unknown, variables?: Readonly<Record<string, string>>, scope?: string): () => void;
}

export const USER_HOOKS: ServiceKey<UserHooks> = { name: 'user-hooks' };

/** Is told that a hook starts, and gives a function to be told how it ended. */
export type HookWatcher = (
  event: HookEvent,
  name: string,
) => (outcome: 'success' | 'error' | 'cancelled', summary: string) => void;

export const HOOK_WATCHER: ServiceKey<HookWatcher> = { name: 'hook-watcher', isInherited: true };

/** Added to the environment of the agent's shell. */
export const SHELL_VARIABLES: ServiceKey<Readonly<Record<string, string>>> = {
  name: 'shell-variables',
  isInherited: true,
};
