import type { EndReason } from '../core/events.ts';
import { runStream } from '../frontends/stream/index.ts';
import type { ClientOptions } from '../runtime/options.ts';
import { UsageError } from '../util/index.ts';
import type { Arguments } from './arguments.ts';

/** Clients pass these unasked, or for tuning, and nothing depends on them. */
const WITHOUT_EFFECT = ['betas', 'thinking-display', 'task-budget', 'debug-file'] as const;

/** Serves a program on standard input and output, and says how its last turn ended. */
export async function stream(
  { flags, words }: Arguments,
  options: ClientOptions & { signal: AbortSignal },
): Promise<EndReason> {
  if ((flags['output-format'] ?? 'stream-json') !== 'stream-json')
    throw new UsageError('--input-format stream-json needs --output-format stream-json.');
  if (words.length > 0) throw new UsageError('With --input-format stream-json, prompts come on standard input only.');
  const reason = await runStream(options, {
    canAsk: flags['permission-prompt-tool'] === 'stdio' && flags['permission-prompts'] !== 'none',
    mayBypass: flags['allow-dangerously-skip-permissions'] === true,
    hasPartials: flags['include-partial-messages'],
    hasHookEvents: flags['include-hook-events'] === true,
    replaysPrompts: flags['replay-user-messages'] === true,
    needsInitialize: flags['await-initialize'] === true,
    readsState: process.env.CLAUDE_CODE_SDK_READS_SESSION_STATE === '1',
    warnings: WITHOUT_EFFECT.filter((name) => flags[name]).map((name) => `--${name} has no effect.`),
  });
  // The client asked for that, and has had its result.
  return reason === 'interrupted' ? 'done' : reason;
}
