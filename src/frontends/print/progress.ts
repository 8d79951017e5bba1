import { receiptView, refusalLine, type SessionEvent, textOf } from '../../service/client.ts';
import { oneLine, sanitize } from '../../util/index.ts';
import type { PrintOptions } from './output.ts';

/** How often a log, which can't redraw a line, is told how a long wait is going. */
const LOGGED_EVERY_MS = 10_000;

type Call = Extract<SessionEvent, { type: 'call' }>;

/** Tells on standard error what the agent is doing. */
export class Progress {
  readonly #stream: NodeJS.WriteStream;
  readonly #level: PrintOptions['progress'];
  /** Calls that reached the gate, and so have had their line. */
  readonly #announced = new Map<string, string>();
  readonly #refusals = new Set<string>();
  #isMidLine = false;
  /** When the long wait that is going on was last told of. */
  #waitToldAt: number | undefined;

  constructor(stream: NodeJS.WriteStream, level: PrintOptions['progress']) {
    this.#stream = stream;
    this.#level = level;
  }

  onChildEvent(event: SessionEvent): void {
    if (event.type === 'call' && !event.decision.allowed) this.#onRefusal(event);
  }

  onEvent(event: SessionEvent): void {
    if (event.type === 'call' && !event.decision.allowed) this.#onRefusal(event);
    if (event.type === 'progress') this.#onWait(event.text);
    if (event.type === 'warning') this.#line(`harness: ${event.text}`);
    if (this.#level === 'none') return;
    switch (event.type) {
      case 'call':
        if (event.decision.allowed) this.#onCall(event);
        break;
      case 'output':
        if (this.#level === 'all') this.#indented(event.text);
        break;
      case 'result':
        this.#onResult(event);
        break;
      case 'turn_end':
        for (const line of receiptView(event.receipt)?.text.split('\n') ?? []) this.#line(line);
        break;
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

  #onWait(text: string | undefined): void {
    const { isTTY, columns } = this.#stream;
    const isDue = Date.now() - (this.#waitToldAt ?? 0) >= LOGGED_EVERY_MS;
    if (isTTY) this.#stream.write(`\r\x1b[K${oneLine(sanitize(text ?? ''), (columns || 80) - 1)}`);
    else if (text && isDue) this.#line(text);
    if (!text || isDue) this.#waitToldAt = text ? Date.now() : undefined;
  }

  #onCall({ callId, tool, summary }: Call): void {
    this.#announced.set(callId, oneLine(summary, 60));
    this.#line(`· ${tool} ${summary}`);
  }

  /** A run that was refused its work still ends well, so this is told whatever the level. */
  #onRefusal(call: Call): void {
    const line = refusalLine(call);
    if (this.#refusals.has(line)) return;
    this.#refusals.add(line);
    this.#line(`harness: ${line}`);
  }

  #onResult({ message, tool, outcome, view, cause }: Extract<SessionEvent, { type: 'result' }>): void {
    const summary = this.#announced.get(message.callId) ?? '';
    this.#announced.delete(message.callId);
    this.#endLine();
    if (outcome === 'skipped' && view?.kind === 'text') this.#line(`! ${tool}: ${view.text}`);
    if (outcome !== 'failed') return;
    this.#line(
      `! ${tool} ${summary} failed: ${oneLine(cause ?? textOf(message.content).trim().split('\n', 1)[0] ?? '')}`,
    );
  }

  #line(text: string): void {
    this.#endLine();
    if (this.#stream.isTTY && this.#waitToldAt) this.#onWait(undefined);
    this.#stream.write(`${oneLine(sanitize(text), 1000)}\n`);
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
