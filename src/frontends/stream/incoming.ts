import { depthFault, isObject, type JsonObject, oneLine, tryParseJson, UsageError } from '../../util/index.ts';
import { type Line, MAX_LINE_BYTES } from './lines.ts';

/** What a line from the client is. With a `fault`, that is all that is known: whoever waits on it gets the error. */
export type Incoming = { fault?: UsageError } & (
  | { kind: 'prompt'; message?: JsonObject }
  | { kind: 'request'; id: string; request?: unknown }
  | { kind: 'answer'; id: string; answer?: JsonObject }
  | { kind: 'nothing' }
);

const wrong = (problem: string): Incoming => ({ kind: 'nothing', fault: new UsageError(problem) });

export function incomingOf({ text, isTooLong }: Line): Incoming {
  if (isTooLong) return tooLong(text);
  if (!text.trim()) return { kind: 'nothing' };
  const message = tryParseJson(text);
  if (!isObject(message)) return wrong('The line is not a JSON object.');
  const { type, request_id: id, request, response } = message;
  const tooDeep = depthFault(message);
  if (tooDeep) return refused(`The line ${tooDeep}.`, type, isObject(response) ? response.request_id : id);
  switch (type) {
    case 'user':
      return { kind: 'prompt', message };
    case 'control_request':
      return typeof id === 'string' ? { kind: 'request', id, request } : wrong('The request has no request_id.');
    case 'control_response':
      return answerOf(isObject(response) ? response : {});
    // Requests are answered as soon as their turn comes, so there is none to cancel.
    case 'control_cancel_request':
    case 'keep_alive':
      return { kind: 'nothing' };
    default:
      return wrong(
        typeof type === 'string' ? `There is no message type "${oneLine(type, 60)}".` : 'The message has no type.',
      );
  }
}

function answerOf({ subtype, request_id: id, response, error }: JsonObject): Incoming {
  if (typeof id !== 'string') return wrong('The response has no request_id.');
  if (subtype === 'success') return { kind: 'answer', id, answer: isObject(response) ? response : undefined };
  return { kind: 'answer', id, fault: new UsageError(typeof error === 'string' ? error : 'the client gave an error') };
}

function tooLong(head: string): Incoming {
  const type = /"type":\s*"(\w+)"/.exec(head)?.[1];
  const id = /"request_id":\s*"([\w-]+)"/.exec(head)?.[1];
  return refused(`The line is longer than ${MAX_LINE_BYTES / 2 ** 20} MB.`, type, id);
}

function refused(problem: string, type: unknown, id: unknown): Incoming {
  const fault = new UsageError(problem);
  if (typeof id === 'string' && type === 'control_request') return { kind: 'request', id, fault };
  if (typeof id === 'string' && type === 'control_response') return { kind: 'answer', id, fault };
  return { kind: type === 'user' ? 'prompt' : 'nothing', fault };
}
