import { type SessionEvent, type View, viewText } from '../../service/client.ts';
import type { JsonObject } from '../../util/index.ts';

/** Turns events into `system` messages. A badge or a panel is told only when it changes. */
export class Notices {
  readonly #told = new Map<string, unknown>();

  of(event: SessionEvent): JsonObject | undefined {
    const notice = noticeOf(event);
    if (!notice || (event.type !== 'badge' && event.type !== 'panel')) return notice;
    const key = `${event.type} ${event.id}`;
    if ((this.#told.get(key) ?? null) === notice.content) return undefined;
    if (notice.content === null) this.#told.delete(key);
    else this.#told.set(key, notice.content);
    return notice;
  }
}

/** The message for what a session shows beside the conversation. Where Claude Code has one, it has that shape. */
function noticeOf(event: SessionEvent): JsonObject | undefined {
  switch (event.type) {
    case 'show':
      return { subtype: 'local_command_output', ...shown(event.view) };
    case 'warning':
      return { subtype: 'informational', level: 'warning', content: event.text };
    case 'mode':
      return event.mode && { subtype: 'status', status: null, permissionMode: event.mode };
    case 'retry':
      return {
        subtype: 'api_retry',
        attempt: event.attempt,
        max_retries: event.attempts,
        retry_delay_ms: event.delayMs,
        error_status: event.status ?? null,
        error: event.status === 429 ? 'rate_limit' : (event.status ?? 0) >= 500 ? 'server_error' : 'unknown',
        content: event.error,
      };
    case 'badge':
      return { subtype: 'badge', id: event.id, content: event.text ?? null };
    case 'panel':
      return { subtype: 'panel', id: event.id, ...(event.view ? shown(event.view) : { content: null }) };
    default:
      return undefined;
  }
}

const shown = (view: View): JsonObject => ({
  content: viewText(view),
  view: view.kind === 'text' ? { kind: view.kind, text: view.text } : view,
});
