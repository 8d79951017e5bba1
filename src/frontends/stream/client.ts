import { randomUUID } from 'node:crypto';
import { type Deferred, deferred, type JsonObject, messageOf, onAbort } from '../../util/index.ts';
import { jsonLine } from '../print/wire.ts';

/** Notices wait for the first `init`, which clients expect to come first. Past this many, they go out anyway. */
const MAX_HELD_NOTICES = 100;

export class ClientGone extends Error {
  constructor() {
    super('the client has closed its input, and cannot answer');
  }
}

/** The program at the other end: what it is told, asked and answered. */
export class Client {
  sessionId = '';
  readonly #output: NodeJS.WritableStream;
  readonly #awaited = new Map<string, Deferred<JsonObject>>();
  #held: JsonObject[] | undefined = [];
  #isGone = false;

  constructor(output: NodeJS.WritableStream) {
    this.#output = output;
  }

  /** A line of the conversation. */
  readonly write = (line: string): void => {
    this.#output.write(line);
    this.#release();
  };

  tell(fields: JsonObject): void {
    this.#send({ session_id: this.sessionId, uuid: randomUUID(), ...fields });
  }

  /** A `system` message that is in no hurry. */
  notify(fields: JsonObject): void {
    const notice = { type: 'system', ...fields };
    if (!this.#held) this.tell(notice);
    else if (this.#held.push(notice) > MAX_HELD_NOTICES) this.#release();
  }

  /** Has no deadline, since a person may be behind it. The request is withdrawn when `signal` aborts. */
  async ask(request: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    signal.throwIfAborted();
    if (this.#isGone) throw new ClientGone();
    const id = randomUUID();
    const answer = deferred<JsonObject>();
    this.#awaited.set(id, answer);
    this.#send({ type: 'control_request', request_id: id, request });
    const stopWatching = onAbort(signal, () => {
      this.#send({ type: 'control_cancel_request', request_id: id });
      answer.reject(signal.reason);
    });
    try {
      return await answer.promise;
    } finally {
      stopWatching();
      this.#awaited.delete(id);
    }
  }

  /** An answer that nobody awaits has crossed with the withdrawal of its request, and is dropped. */
  hear(id: string, answer: JsonObject | Error): void {
    if (answer instanceof Error) this.#awaited.get(id)?.reject(answer);
    else this.#awaited.get(id)?.resolve(answer);
  }

  answer(id: string, response: JsonObject): void {
    this.#send({ type: 'control_response', response: { subtype: 'success', request_id: id, response } });
  }

  refuse(id: string, error: unknown): void {
    this.#send({ type: 'control_response', response: { subtype: 'error', request_id: id, error: messageOf(error) } });
  }

  /** Its input has ended. It may still be reading. */
  hangUp(): void {
    this.#isGone = true;
    for (const answer of this.#awaited.values()) answer.reject(new ClientGone());
  }

  #release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const notice of held) this.tell(notice);
  }

  #send(message: JsonObject): void {
    this.#output.write(jsonLine(message));
  }
}
