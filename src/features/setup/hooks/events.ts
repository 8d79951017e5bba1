import { GUARD_EVENTS, type HookEvent } from '../../../plugin/settings.ts';

interface EventTraits {
  /** The field of the input that a matcher tests. Without one, matchers are not looked at. */
  matches?: string;
  /** What exit status 2 comes to. */
  exit2: 'block' | 'notice' | 'nothing';
  /** Plain output is told to the model. */
  tellsOutput?: boolean;
  /** Seconds, where it is not the usual. */
  timeout?: number;
}

export const EVENTS: Record<HookEvent, EventTraits> = {
  SessionStart: { matches: 'source', exit2: 'notice', tellsOutput: true },
  UserPromptSubmit: { exit2: 'block', tellsOutput: true, timeout: 30 },
  PreToolUse: { matches: 'tool_name', exit2: 'block' },
  PermissionRequest: { matches: 'tool_name', exit2: 'nothing' },
  PostToolUse: { matches: 'tool_name', exit2: 'block' },
  PostToolUseFailure: { matches: 'tool_name', exit2: 'block' },
  Notification: { matches: 'notification_type', exit2: 'nothing' },
  SubagentStart: { matches: 'agent_type', exit2: 'notice' },
  SubagentStop: { matches: 'agent_type', exit2: 'block' },
  Stop: { exit2: 'block' },
  PreCompact: { matches: 'trigger', exit2: 'block' },
  PostCompact: { matches: 'trigger', exit2: 'notice' },
  SessionEnd: { matches: 'reason', exit2: 'notice', timeout: 1.5 },
};

/** Claude Code's other events. */
export const FOREIGN_EVENTS =
  `Setup InstructionsLoaded UserPromptExpansion MessageDisplay PermissionDenied PostToolBatch StopFailure TaskCreated
  TaskCompleted TeammateIdle ConfigChange CwdChanged DirectoryAdded FileChanged WorktreeCreate WorktreeRemove
  PreModelSwitch PostModelSwitch Elicitation ElicitationResult`.split(/\s+/);

export const isAboutTools = (event: HookEvent): boolean => EVENTS[event].matches === 'tool_name';

export const isGuardEvent = (event: HookEvent): boolean => GUARD_EVENTS.some((guarded) => guarded === event);

/** Its hooks see a call's output before the model does. */
export const isAboutOutput = (event: HookEvent): boolean => event === 'PostToolUse' || event === 'PostToolUseFailure';

/** The type of the child session that an `agent` hook runs in. */
export const HOOK_AGENT = 'hook';
