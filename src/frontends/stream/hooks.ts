import { randomUUID } from 'node:crypto';
import { HOOK_EVENTS, type HookFunction, type HookFunctions, type HookWatcher } from '../../service/client.ts';
import type { Infer } from '../../util/index.ts';
import { type Client, ClientGone } from './client.ts';
import { TEXT, TEXTS } from './shape.ts';

export const HOOKS = {
  type: 'object',
  additionalProperties: {
    type: 'array',
    items: {
      type: 'object',
      properties: {
        matcher: TEXT,
        hookCallbackIds: TEXTS,
        timeout: { type: 'number', exclusiveMinimum: 0 },
        onFailure: { enum: ['continue', 'block'] },
      },
      required: ['hookCallbackIds'],
    },
  },
} as const;

export const isHookEvent = (name: string): boolean => HOOK_EVENTS.some((event) => event === name);

/** The hooks that live in the client, as functions that call them there. */
export function remoteHooks(declared: Infer<typeof HOOKS>, client: Client): HookFunctions {
  const callback =
    (id: string): HookFunction =>
    (input, toolUseId, { signal }) =>
      client
        .ask({ subtype: 'hook_callback', callback_id: id, input, tool_use_id: toolUseId }, signal)
        .catch((error: unknown) => {
          if (!(error instanceof ClientGone)) throw error;
          // A guard must not lapse because its owner has left.
          const isGuard = ['PreToolUse', 'UserPromptSubmit'].includes(input.hook_event_name);
          return isGuard ? { decision: 'block', reason: error.message } : undefined;
        });

  return Object.fromEntries(
    HOOK_EVENTS.map((event) => [
      event,
      (declared[event] ?? []).map(({ matcher, timeout, onFailure, hookCallbackIds }) => ({
        matcher,
        timeout,
        onFailure,
        hooks: hookCallbackIds.map(callback),
      })),
    ]),
  );
}

/** For `--include-hook-events`. */
export const hookReporter =
  (client: Client): HookWatcher =>
  (event, name) => {
    const hook = { hook_id: randomUUID(), hook_name: name, hook_event: event };
    client.notify({ subtype: 'hook_started', ...hook });
    return (outcome, output) => client.notify({ subtype: 'hook_response', ...hook, outcome, output });
  };
