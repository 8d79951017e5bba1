import { type Model, ModelError } from '../core/model.ts';
import { isObject, messageOf, oneLine, tryParseJson, VERSION } from '../util/index.ts';
import { bodyEncoder } from './body.ts';
import { chat } from './chat.ts';
import { streamFailure } from './failure.ts';
import { messages } from './messages.ts';
import type { ProtocolName } from './presets.ts';
import { type Protocol, ReportedError, type Target } from './protocol.ts';
import { responses } from './responses.ts';
import type { EventKind, Exchange, Transport } from './transport.ts';

const PROTOCOLS: Record<ProtocolName, Protocol> = { messages, chat, responses };

/** A model behind an HTTP endpoint. */
export function remoteModel(target: Target, transport: Transport): Model {
  const { endpoint, id, info } = target;
  const { host } = endpoint.url;
  const protocol = PROTOCOLS[endpoint.protocol];
  const bodyOf = bodyEncoder(protocol, target);
  const headers = {
    'content-type': 'application/json',
    accept: 'text/event-stream',
    'accept-encoding': 'identity',
    'user-agent': `harness-code/${VERSION}`,
    ...protocol.headers(endpoint),
    ...endpoint.headers,
  };

  /** Some servers quote the key that they turned down. A short one is a placeholder. */
  const secrets = [endpoint.apiKey, endpoint.authToken].filter((secret = '') => secret.length >= 8);
  const redact = (text: string): string =>
    secrets.reduce<string>((rest, secret = '') => rest.replaceAll(secret, '[key]'), text);

  function decoding<T>(data: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof ReportedError) throw streamFailure(host, error.report);
      throw new ModelError('transient', `${host} sent a malformed reply: ${oneLine(redact(data), 80)}.`);
    }
  }

  return {
    id,
    provider: endpoint.provider,
    address: String(endpoint.url),
    info,
    prepare: async () => transport.loadWhenIdle(),
    async reply(request, { signal, onDelta }) {
      const decoder = protocol.decoder(onDelta);
      let sawDone = false;
      let latest = '';
      const body = bodyOf(request);
      const exchange: Exchange | undefined = transport.onExchange && {
        request: redact(Buffer.concat(body).toString()),
        reply: [],
      };
      const onEvent = (padded: string): EventKind => {
        const data = padded.trim();
        exchange?.reply.push(redact(data));
        sawDone = data === '[DONE]';
        if (sawDone || data === '') return sawDone ? 'last' : 'idle';
        latest = data;
        return decoding(data, () => {
          const event = tryParseJson(data);
          if (!isObject(event)) throw new Error('An event must be a JSON object.');
          return decoder.push(event);
        });
      };
      try {
        await transport.post({ headers, body, signal, onEvent });
      } catch (error) {
        if (error instanceof ModelError) {
          error.message = redact(error.message);
          error.complaint &&= redact(error.complaint);
        }
        if (exchange) exchange.error = messageOf(error);
        throw error;
      } finally {
        if (exchange) transport.onExchange?.(exchange);
      }
      const reply = decoding(latest, () => decoder.finish(sawDone));
      if (!reply) throw new ModelError('transient', `The reply from ${host} ended before it was complete.`);
      return reply;
    },
  };
}
