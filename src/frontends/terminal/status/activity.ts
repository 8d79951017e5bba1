import type { SessionEvent } from '../../../service/client.ts';
import { formatDuration } from '../../../util/index.ts';
import { clip, hang, plain } from '../look/layout.ts';
import type { Look } from '../look/look.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
const HINT_AFTER_MS = 2000;

/** What the agent is doing just now, or what it is waiting to try again. */
export class Activity {
  #startedAt = 0;
  #label = '';
  /** A feature's word on a long wait, which says more than the name of its tool. */
  #progress: string | undefined;
  readonly #running = new Map<string, string>();
  #retry: (Extract<SessionEvent, { type: 'retry' }> & { dueAt: number }) | undefined;

  start(): void {
    [this.#startedAt, this.#label, this.#retry] = [Date.now(), 'Working', undefined];
    this.#progress = undefined;
    this.#running.clear();
  }

  onEvent(event: SessionEvent): void {
    if (event.type === 'request')
      [this.#label, this.#retry, this.#progress] = ['Waiting for the model', undefined, undefined];
    else if (event.type === 'retry') this.#retry = { ...event, dueAt: Date.now() + event.delayMs };
    else if (event.type === 'progress') [this.#progress, this.#label] = [event.text && plain(event.text), 'Working'];
    else if (event.type === 'turn_end') this.#retry = undefined;
    else if (event.type === 'delta')
      this.#label =
        event.kind === 'call' ? `Preparing ${plain(event.text)}` : event.kind === 'text' ? 'Writing' : 'Thinking';
    else if (event.type === 'call') this.#running.set(event.callId, plain(event.tool));
    else if (event.type === 'result') this.#running.delete(event.message.callId);
  }

  render(width: number, { theme, t }: Look, canSendToBackground: boolean): string[] {
    if (this.#retry) {
      const { error, attempt, attempts, dueAt } = this.#retry;
      const seconds = Math.max(0, Math.ceil((dueAt - Date.now()) / 1000));
      const next = t(`try ${attempt} of ${attempts} in ${seconds}s · enter now · esc cancel`);
      return [
        ...hang('! ', plain(error), width).slice(0, 3).map(theme.warn),
        ...hang('  ', next, width).map(theme.muted),
      ];
    }
    const ms = Date.now() - this.#startedAt;
    const running = this.#running.size > 0 ? `Running ${[...new Set(this.#running.values())].join(', ')}` : undefined;
    const label = this.#progress ?? running ?? this.#label;
    const spinner = theme.accent(FRAMES[Math.floor(ms / FRAME_MS) % FRAMES.length] ?? '');
    const keys = t('esc stops') + (canSendToBackground && ms >= HINT_AFTER_MS ? ` · ${t('ctrl+b backgrounds')}` : '');
    return [clip(`${spinner} ${t(label)} ${theme.muted(`${formatDuration(ms, 0)} · ${keys}`)}`, width)];
  }
}
