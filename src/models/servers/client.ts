import type { IncomingMessage } from 'node:http';
import { codeOf, messageOf } from '../../core/errors.ts';
import { isObject, type JsonObject, tryParseJson } from '../../core/json.ts';
import { VERSION } from '../../core/version.ts';
import type { Environment } from '../../host/supervisor.ts';
import type { Endpoint } from '../endpoint.ts';
import { bearerHeaders } from '../protocol.ts';
import { proxyAgent, proxyFor } from '../proxy.ts';

const ANSWER_MS = 5000;
const MAX_ANSWER_CHARS = 8 * 1024 * 1024;

export interface Question {
  /** Makes it a POST. */
  body?: JsonObject;
  query?: Record<string, string>;
  limitMs?: number;
}

/** Asks a route of the server's own API. `path` starts at its root, above `/v1`. */
export type Ask = (path: string, question?: Question) => Promise<JsonObject>;

/** The server is up, and will answer once its model is in memory. */
export class StillLoading extends Error {}

/** Goes where requests go, with their key and proxy. It never follows a redirect, which would carry the key along. */
export function askerFor(endpoint: Endpoint, env: Environment, signal?: AbortSignal): Ask {
  const root = endpoint.url.pathname.replace(/(?:\/v\d+)?\/(?:chat\/completions|messages|responses)$/, '');
  const headers = {
    'content-type': 'application/json',
    'user-agent': `harness-code/${VERSION}`,
    ...bearerHeaders(endpoint),
    ...endpoint.headers,
  };
  return async (path, { body, query = {}, limitMs = ANSWER_MS } = {}) => {
    const url = new URL(endpoint.url);
    url.pathname = root + path;
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const client = process.getBuiltinModule(`node:${url.protocol.slice(0, -1)}`) as typeof import('node:http');
    const proxy = proxyFor(url, env);
    const agent = proxy ? await proxyAgent(proxy, url) : new client.Agent();
    const deadline = AbortSignal.timeout(limitMs);
    const method = body ? 'POST' : 'GET';
    let response: IncomingMessage;
    let text = '';
    try {
      response = await new Promise((resolve, reject) => {
        const options = { method, headers, agent, signal: signal ? AbortSignal.any([signal, deadline]) : deadline };
        client
          .request(url, options, resolve)
          .on('error', reject)
          .end(body && JSON.stringify(body));
      });
      for await (const piece of response.setEncoding('utf8')) {
        text += piece;
        if (text.length > MAX_ANSWER_CHARS) throw new Error('the answer has no end');
      }
    } catch (error) {
      const cause = deadline.aborted ? 'timed out' : (codeOf(error) ?? messageOf(error));
      throw new Error(`Could not reach ${url.host} (${cause}). Check the address, and that the server is running.`);
    } finally {
      agent.destroy();
    }
    const { statusCode: status } = response;
    if (status === 503 && /loading/i.test(text)) throw new StillLoading(`${url.host} is still loading its model.`);
    const answer = status === 200 ? tryParseJson(text) : undefined;
    if (isObject(answer)) return answer;
    const next = status === 401 || status === 403 ? 'Check the key.' : 'Check --base-url and --provider.';
    throw new Error(`${url.host} answered ${path} with ${status === 200 ? 'no JSON' : status}. ${next}`);
  };
}
