import type { JsonObject, MaybePromise } from '../util/index.ts';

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
