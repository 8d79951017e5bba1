import { oneLine, type SessionEvent, sanitize, textOf } from '../../sdk/client.ts';
import type { PrintOptions } from './index.ts';

/** Tells on standard error what the agent is doing. */
export class Progress {
  readonly #stream: NodeJS.WriteStream;
  readonly #level: PrintOptions['progress'];
  /** Calls that reached the gate, and so have had their line. */
  readonly #announced = new Set<string>();
  #isMidLine = false;

  constructor(stream: NodeJS.WriteStream, level: PrintOptions['progress']) {
    this.#stream = stream;
    this.#level = level;
  }

  onEvent(event: SessionEvent): void {
    if (event.type === 'warning') this.#line(`harness: ${event.text}`);
    if (this.#level === 'none') return;
    switch (event.type) {
      case 'call':
        this.#announced.add(event.callId);
        this.#line(
          `· ${event.tool} ${event.summary}${event.decision.allowed ? '' : ` (refused: ${event.decision.reason})`}`,
        );
        break;
      case 'output':
        if (this.#level === 'all') this.#indented(event.text);
        break;
      case 'result': {
        const wasAnnounced = this.#announced.delete(event.message.callId);
        const lines = textOf(event.message.content.slice(0, 1)).trim().split('\n');
        if (event.outcome !== 'failed') this.#endLine();
        else
          this.#line(
            wasAnnounced
              ? `  failed: ${oneLine(lines.at(-1) ?? '')}`
              : `· ${event.tool} failed: ${oneLine(lines[0] ?? '')}`,
          );
        break;
      }
      case 'retry':
        // An address that never answers is given up on in a moment, and its one line says it all.
        if (event.kind !== 'unreachable' || this.#level === 'all') {
          this.#line(
            `! ${event.error} Try ${event.attempt} of ${event.attempts} in ${Math.ceil(event.delayMs / 1000)}s.`,
          );
        }
        break;
    }
  }

  #line(text: string): void {
    this.#endLine();
    this.#stream.write(`${text.startsWith(' ') ? '  ' : ''}${oneLine(sanitize(text), 1000)}\n`);
  }

  #indented(text: string): void {
    const safe = sanitize(text);
    if (safe === '') return;
    this.#stream.write((this.#isMidLine ? '' : '  │ ') + safe.replace(/\n(?!$)/g, '\n  │ '));
    this.#isMidLine = !safe.endsWith('\n');
  }

  #endLine(): void {
    if (this.#isMidLine) this.#stream.write('\n');
    this.#isMidLine = false;
  }
}
