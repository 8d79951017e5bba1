import {
  type ClientSession,
  type SessionEvent,
  STRUCTURED_OUTPUT,
  type TurnResult,
  textOf,
  viewText,
} from '../../service/client.ts';
import { sanitize } from '../../util/index.ts';
import type { Output } from './output.ts';
import { jsonLine } from './wire.ts';

/** A terminal sees the answer as it streams. A pipe gets the final answer only, exactly as it was written. */
export class TextOutput implements Output {
  readonly #stream: NodeJS.WriteStream;
  #session: ClientSession | undefined;
  #isMidLine = false;
  #hasStreamed = false;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
  }

  start(session: ClientSession): void {
    this.#session = session;
  }

  onEvent(event: SessionEvent): void {
    if (!this.#stream.isTTY) return;
    if (event.type === 'request') this.#hasStreamed = false;
    else if (event.type === 'delta' && event.kind === 'text') {
      this.#hasStreamed = true;
      this.#show(event.text);
    } else if (event.type === 'assistant') {
      if (!this.#hasStreamed) this.#show(textOf(event.message.content));
      if (event.stop !== 'length') this.#endLine();
    } else if (event.type === 'show') {
      this.#show(viewText(event.view));
      this.#endLine();
    } else if (event.type === 'retry' || event.type === 'warning' || event.type === 'call') this.#endLine();
  }

  finish({ text, reason }: TurnResult): void {
    // What a failed turn said on its way is no answer, and a script must not take it for one.
    const isAnswer = reason === 'done' || reason === 'max_tokens' || reason === 'interrupted' || reason === 'refusal';
    const structured = this.#session?.context.service(STRUCTURED_OUTPUT)?.take();
    this.#endLine();
    if (structured) {
      if (reason === 'done' && structured.value !== undefined) this.#stream.write(jsonLine(structured.value));
    } else if (!this.#stream.isTTY && text && isAnswer) this.#stream.write(text.endsWith('\n') ? text : `${text}\n`);
  }

  #show(text: string): void {
    const safe = sanitize(text);
    if (safe === '') return;
    this.#stream.write(safe);
    this.#isMidLine = !safe.endsWith('\n');
  }

  #endLine(): void {
    if (this.#isMidLine) this.#show('\n');
  }
}
