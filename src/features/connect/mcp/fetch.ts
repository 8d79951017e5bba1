import type { FetchLike } from '@modelcontextprotocol/client';
import type { Setup } from '../../../plugin/index.ts';
import { type HttpResponse, send } from '../../../plugin/net.ts';
import { formatBytes, messageOf } from '../../../util/index.ts';

export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const MAX_REDIRECTS = 5;

/** A `fetch` that honours the proxy variables and bounds each message. A quiet stream stays open until `until` aborts. */
export function proxiedFetch(env: Setup['env'], until: AbortSignal): FetchLike {
  return async (address, init = {}) => {
    const { method = 'GET', body, redirect } = init;
    const signal = init.signal ? AbortSignal.any([init.signal, until]) : until;
    let headers = Object.fromEntries(new Headers(init.headers));
    let url = new URL(address);
    for (let redirects = 0; ; redirects += 1) {
      const incoming = await send(url, { env, signal, method, headers, body: body?.toString(), silenceMs: 0 }).catch(
        (error: unknown) => {
          signal.throwIfAborted();
          // The client tells a network failure from a refusal by this type.
          throw new TypeError(messageOf(error));
        },
      );
      const next = method === 'GET' && redirect !== 'manual' && redirects < MAX_REDIRECTS && incoming.redirect;
      if (!next) return responseOf(incoming);
      incoming.close();
      if (next.origin !== url.origin) headers = { accept: headers.accept ?? '*/*' };
      url = next;
    }
  };
}

function responseOf(incoming: HttpResponse): Response {
  const { status, statusText } = incoming;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const isEmpty = [204, 205, 304].includes(status);
  if (isEmpty) incoming.close();
  return new Response(isEmpty ? null : bounded(incoming), { status, statusText, headers });
}

function bounded(incoming: HttpResponse): ReadableStream<Uint8Array> {
  const isEventStream = incoming.headers['content-type']?.includes('text/event-stream');
  const chunks = incoming.body[Symbol.asyncIterator]();
  let size = 0;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      const endsEvent = isEventStream && (value.includes('\n\n') || value.includes('\n\r\n'));
      size = endsEvent ? 0 : size + value.length;
      if (size <= MAX_MESSAGE_BYTES) return controller.enqueue(value);
      incoming.close();
      throw new Error(`it sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}`);
    },
    cancel: () => incoming.close(),
  });
}
