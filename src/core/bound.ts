import type { Context } from './extension.ts';

/**
 * For work that an interrupt abandons rather than awaits. `context` moves on to the next prompt, whereas this keeps
 * `signal`, and once that has aborted starts nothing more.
 */
export function boundTo(signal: AbortSignal, context: Context): Context {
  const guarded = <Args extends unknown[], Result>(act: (...args: Args) => Result): PropertyDescriptor => ({
    value(...args: Args): Result {
      signal.throwIfAborted();
      return act(...args);
    },
  });
  return Object.create(context, {
    signal: { value: signal },
    applyTerms: guarded(context.applyTerms),
    attachments: guarded(context.attachments),
    callTool: guarded(context.callTool),
    enqueueTurn: guarded(context.enqueueTurn),
    permit: guarded(context.permit),
    spawn: guarded(context.spawn),
  });
}

/** A command's `run`, bound to the prompt that starts it. */
export const bound =
  (run: (args: string, context: Context) => Promise<void>) =>
  (args: string, context: Context): Promise<void> =>
    run(args, boundTo(context.signal, context));
