// The library: sessions, and the extension API.
export type { HookFunction, HookInput } from './config/hook-events.ts';
export type { Approval, ApprovalRequest } from './permissions/approval.ts';
export * from './plugin/index.ts';
export type { SessionOptions } from './runtime/options.ts';
export type { Session } from './runtime/session.ts';
export { createSession, runAgent } from './service/library.ts';
