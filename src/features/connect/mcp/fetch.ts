import type { FetchLike } from '@modelcontextprotocol/client';
import type { Setup } from '../../../plugin/index.ts';
import { piecesOf, redirectOf, send, unreachable } from '../../../plugin/net.ts';
import { formatBytes } from '../../../util/index.ts';

export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const MAX_REDIRECTS = 5;

type Incoming = Awaited<ReturnType<typeof send>>;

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
          throw new TypeError(unreachable(url, error));
        },
      );
      const next = method === 'GET' && redirect !== 'manual' && redirects < MAX_REDIRECTS && redirectOf(incoming, url);
      if (!next) return responseOf(incoming);
      incoming.destroy();
      if (next.origin !== url.origin) headers = { accept: headers.accept ?? '*/*' };
      url = next;
    }
  };
}

function responseOf(incoming: Incoming): Response {
  const { statusCode: status = 0, statusMessage: statusText, headersDistinct } = incoming;
  const headers = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(', '),
  ]);
  const isEmpty = [204, 205, 304].includes(status);
  if (isEmpty) incoming.resume();
  return new Response(isEmpty ? null : bounded(incoming), { status, statusText, headers });
}

function bounded(incoming: Incoming): ReadableStream<Uint8Array> {
  const isEventStream = incoming.headers['content-type']?.includes('text/event-stream');
  const chunks = piecesOf(incoming)[Symbol.asyncIterator]();
  let size = 0;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      const endsEvent = isEventStream && (value.includes('\n\n') || value.includes('\n\r\n'));
      size = endsEvent ? 0 : size + value.length;
      if (size <= MAX_MESSAGE_BYTES) return controller.enqueue(value);
      incoming.destroy();
      throw new Error(`it sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}`);
    },
    cancel: () => void incoming.destroy(),
  });
}
