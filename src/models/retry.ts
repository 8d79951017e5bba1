import type { LiveEvent } from '../core/events.ts';
import { ModelError } from '../core/model.ts';
import { sleep } from '../util/index.ts';

export const DEFAULT_MAX_RETRIES = 7;
/** An address that has never answered is given up on sooner, and so is a model that has a fallback. */
const BRIEF_RETRIES = 2;
const BASE_DELAY_MS = 500;
const MAX_BACKOFF_MS = 8000;
/** A server that asks for a longer wait has run out of something that waiting will not mend. */
const MAX_RETRY_AFTER_MS = 60_000;

export interface RetryOptions {
  maxRetries: number;
  hasFallback: boolean;
  signal: AbortSignal;
  onRetry(event: Extract<LiveEvent, { type: 'retry' }>): void;
  /** Waits between tries. */
  pause?: typeof sleep;
}

/** The one place where requests are tried again. */
export async function withRetries<T>(attemptOnce: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { maxRetries, hasFallback, signal, onRetry, pause = sleep } = options;
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await attemptOnce();
    } catch (error) {
      if (signal.aborted || !(error instanceof ModelError)) throw error;
      const { kind, message, retryAfterMs = 0 } = error;
      if (kind !== 'transient' && kind !== 'unreachable') throw error;
      if (retryAfterMs > MAX_RETRY_AFTER_MS) {
        throw new ModelError(
          'quota',
          `${message} The server asks for a wait of ${Math.ceil(retryAfterMs / 60_000)} minutes; try again then.`,
        );
      }
      const attempts = 1 + (kind === 'unreachable' || hasFallback ? Math.min(BRIEF_RETRIES, maxRetries) : maxRetries);
      if (attempt >= attempts) {
        throw kind === 'transient' && attempt > 1
          ? new ModelError(kind, `${message} Gave up after ${attempt} tries; try again later.`)
          : error;
      }
      const backoff = Math.min(MAX_BACKOFF_MS, BASE_DELAY_MS * 2 ** (attempt - 1)) * (0.5 + Math.random() / 2);
      const delayMs = Math.ceil(Math.max(retryAfterMs, backoff));
      onRetry({ type: 'retry', kind, error: message, status: error.status, attempt: attempt + 1, attempts, delayMs });
      await pause(delayMs, signal);
    }
  }
}

/** Whether another model of the same provider might answer where this one did not. */
export function callsForFallback(error: unknown): error is ModelError {
  return error instanceof ModelError && ['transient', 'quota', 'unknown_model'].includes(error.kind);
}
