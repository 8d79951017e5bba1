import { type LoggedEvent, promptTokens, type Spend } from '../../../plugin/index.ts';
import { formatDuration, formatTokens } from '../../../util/index.ts';

/** Providers cache nothing shorter, and keep an entry for about this long. */
const MIN_CACHED_TOKENS = 1024;
const LIFETIME_MS = 5 * 60_000;

const REWRITES: Record<string, string> = {
  compact: 'the conversation was summarised',
  clear: 'old results were cleared',
  'too long': 'a message that was too long was left out',
  undo: 'turns were taken back',
  redo: 'turns were brought back',
};

/** Each request that read far less from the cache than the one before had left there: which, how much, and why. */
export function cacheLosses(events: readonly LoggedEvent[]): string[][] {
  const losses: string[][] = [];
  let previous: { spend: Spend; time: number } | undefined;
  let cause: string | undefined;
  let [requests, hasCache] = [0, false];

  for (const event of events) {
    if (event.type === 'epoch') cause = 'the system prompt or the tools changed';
    else if (event.type === 'effort') cause ??= 'the effort changed';
    else if (event.type === 'replace')
      cause ??= Object.hasOwn(REWRITES, event.reason)
        ? REWRITES[event.reason]
        : `the history was rewritten (${event.reason})`;
    if (event.type !== 'assistant' || !event.spend) continue;

    const { model, usage } = event.spend;
    requests += 1;
    const expected = previous ? Math.min(promptTokens(previous.spend.usage), promptTokens(usage)) : 0;
    if (previous && hasCache && expected >= MIN_CACHED_TOKENS && usage.cacheRead < expected / 2) {
      const idleMs = event.time - (event.ms ?? 0) - previous.time;
      const unprompted =
        idleMs > LIFETIME_MS
          ? `it expired in a pause of ${formatDuration(idleMs)}`
          : 'the provider dropped it; the request had not changed';
      const why = model === previous.spend.model ? (cause ?? unprompted) : `the model changed to ${model}`;
      losses.push([`request ${requests}`, formatTokens(expected - usage.cacheRead), why]);
    }
    hasCache ||= usage.cacheRead + usage.cacheWrite > 0;
    [previous, cause] = [{ spend: event.spend, time: event.time }, undefined];
  }
  return losses;
}
