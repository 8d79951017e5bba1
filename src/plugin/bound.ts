import type { Command, Context } from '../core/context.ts';
import { splitWords } from '../util/index.ts';

/**
 * For work that an interrupt abandons rather than awaits. `context` moves on to the next prompt, whereas this keeps
 * `signal`, and once that has aborted starts nothing more.
 */
export function boundTo(signal: AbortSignal, context: Context): Context {
  const guarded =
    <Args extends unknown[], Result>(act: (...args: Args) => Result) =>
    (...args: Args): Result => {
      signal.throwIfAborted();
      return act(...args);
    };
  const { turns, gate } = context;
  const overrides: Partial<Context> = {
    signal,
    turns: { ...turns, override: guarded(turns.override) },
    gate: { ...gate, attachments: guarded(gate.attachments), permit: guarded(gate.permit) },
    callTool: guarded(context.callTool),
    enqueueTurn: guarded(context.enqueueTurn),
    spawn: guarded(context.spawn),
  };
  return Object.create(context, Object.getOwnPropertyDescriptors(overrides));
}

/** A command's `run`, bound to the prompt that starts it. */
export const bound =
  (run: Command['run']): Command['run'] =>
  (args, context, argv) =>
    run(args, boundTo(context.signal, context), argv);

/** The `run` of a command that takes words: a shell's as they are, or those of a typed line, which may quote. */
export const withWords =
  (run: (words: string[], context: Context) => Promise<void>): Command['run'] =>
  (args, context, argv) =>
    run(argv ? [...argv] : splitWords(args), context);
