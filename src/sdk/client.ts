// What our own front ends use besides the public API. None of it is a promise to others.
export { messageOf, UsageError } from '../core/errors.ts';
export { sanitize } from '../core/escapes.ts';
export type { EndReason, SessionEvent } from '../core/events.ts';
export type { TurnResult } from '../core/extension.ts';
export type { JsonObject } from '../core/json.ts';
export { type AssistantPart, type Content, textOf } from '../core/messages.ts';
export { oneLine } from '../core/text.ts';
export { viewText } from '../core/ui.ts';
export { NO_USAGE, totalSpend, type Usage } from '../core/usage.ts';
export { VERSION } from '../core/version.ts';
export { openSession } from './open.ts';
export type { ClientOptions } from './options.ts';
export type { ClientSession } from './session.ts';
