import type { LoggedEvent } from '../core/events.ts';
import { mapStrings, mapTexts } from '../core/masking.ts';
import { REMOVED, type SecretFilter } from '../core/secrets.ts';

/** Events as they may leave the machine. A log holds what the user typed, and an old one is not masked at all. */
export function scrubbedEvents(events: readonly LoggedEvent[], secrets: SecretFilter): LoggedEvent[] {
  const withoutRevealed = events.map((event) =>
    event.type === 'result' && event.tool === secrets.revealTool && event.outcome === 'ok'
      ? { ...event, message: { ...event.message, content: mapTexts(event.message.content, () => REMOVED) } }
      : event,
  );
  return mapStrings(withoutRevealed, (text) => (text.length < 6 ? text : secrets.scrub(text)));
}
