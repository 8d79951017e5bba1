// The public API. Whatever is exported here is a promise, so little is.
import type { TurnResult } from '../core/extension.ts';
import type { Content } from '../core/messages.ts';
import { checkOptions } from './check-options.ts';
import { openSession } from './open.ts';
import type { SessionOptions } from './options.ts';
import type { Session } from './session.ts';

export { UsageError } from '../core/errors.ts';
export type { SessionEvent } from '../core/events.ts';
export { type Context, defineExtension, type Extension, type TurnResult } from '../core/extension.ts';
export type { PermissionMode } from '../core/gate.ts';
export type { Content, Message } from '../core/messages.ts';
export type { Model, ModelRequest, Reply } from '../core/model.ts';
export { ModelError } from '../core/model.ts';
export { defineTool, type Tool } from '../core/tool.ts';
export type { Usage } from '../core/usage.ts';
export type { HookFunction, HookInput } from '../core/user-hooks.ts';
export type { Approval, ApprovalRequest } from '../permissions/gate.ts';
export type { Session, SessionOptions };

/** Opens a conversation. Rejects when the options are wrong. Close it when you are done. */
export async function createSession(options: SessionOptions = {}): Promise<Session> {
  await checkOptions(options);
  const session = await openSession(options);
  return publicFace(session);
}

/** Runs one prompt to its end in a session of its own. A turn that fails resolves too: see `reason`. */
export async function runAgent(prompt: string | Content[], options: SessionOptions = {}): Promise<TurnResult> {
  const session = await createSession(options);
  try {
    return await session.prompt(prompt);
  } finally {
    await session.close();
  }
}

function publicFace(session: Session): Session {
  return {
    id: session.id,
    prompt: (input) => session.prompt(input),
    steer: (input) => session.steer(input),
    interrupt: () => session.interrupt(),
    subscribe: (listener) => session.subscribe(listener),
    fork: async () => publicFace(await session.fork()),
    close: () => session.close(),
  };
}
