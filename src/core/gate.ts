import type { JsonObject } from './json.ts';
import type { Effect } from './tool.ts';
import type { View } from './ui.ts';

export const PERMISSION_MODES = ['default', 'acceptEdits', 'auto', 'plan', 'dontAsk', 'bypassPermissions'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** A prepared call, as the gate, people and the log see it. */
export interface Intent {
  callId: string;
  tool: string;
  input: JsonObject;
  summary: string;
  effects: Effect[];
  preview?: View;
  /** An extension made the call, not the model. */
  aside?: boolean;
}

export interface Decision {
  allowed: boolean;
  reason: string;
}

/** The reason of a decision on a call that a person made themselves. */
export const USER_TYPED = 'the user typed it';

export interface Gate {
  /** May wait for a person. Anything but a clear yes is a refusal. */
  decide(intent: Intent, signal: AbortSignal): Promise<Decision>;
}
