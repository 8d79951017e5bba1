import type { Context } from '../../core/context.ts';
import type { ChildProcess, Exit, SpawnOptions } from '../../core/host.ts';
import { deferred, onAbort } from '../../util/index.ts';
import type { ShellCall } from './invocation.ts';
import { jobsOf } from './jobs.ts';
import { FOREGROUND } from './takeover.ts';

/** Why a call has stopped waiting for a command that still runs. */
export type BackgroundCause = 'key' | 'timeout';

/**
 * Starts a command and waits for its end, or until it is to go on as a job: at the user's key, or at its timeout where
 * someone is watching. A job no longer heeds `signal`.
 */
export async function inForeground(
  { timeoutMs, isUsers }: ShellCall,
  start: (limits: Pick<SpawnOptions, 'signal' | 'timeoutMs'>) => Promise<ChildProcess>,
  context: Context,
  signal: AbortSignal,
): Promise<{ child: ChildProcess; end: Exit | BackgroundCause }> {
  // An extension that runs a command needs its outcome.
  if (!context.ui.interactive || (context.isAside && !isUsers)) {
    const child = await start({ signal, timeoutMs });
    return { child, end: await child.exited };
  }
  const stopper = new AbortController();
  const released = deferred<BackgroundCause>();
  const release = (why: BackgroundCause): boolean => {
    const isPossible = !stopper.signal.aborted && !jobsOf(context).isFull;
    if (isPossible) released.resolve(why);
    return isPossible;
  };
  const onKey = (): void => void release('key');
  const foreground = context.service(FOREGROUND)?.add(onKey);
  const stopWatching = onAbort(signal, () => stopper.abort());
  let timer: NodeJS.Timeout | undefined;
  try {
    const child = await start({ signal: stopper.signal, timeoutMs: undefined });
    if (timeoutMs) timer = setTimeout(() => release('timeout') || stopper.abort(), timeoutMs);
    const end = await Promise.race([child.exited, released.promise]);
    const wasTooSlow = typeof end !== 'string' && end.stoppedBy === 'abort' && !signal.aborted;
    return { child, end: wasTooSlow ? { ...end, stoppedBy: 'timeout' } : end };
  } finally {
    clearTimeout(timer);
    stopWatching();
    foreground?.delete(onKey);
  }
}
