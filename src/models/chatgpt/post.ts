import type { IncomingMessage } from 'node:http';
import { codeOf, messageOf } from '../../core/errors.ts';
import { isObject, type JsonObject, tryParseJson } from '../../core/json.ts';
import { ModelError } from '../../core/model.ts';
import { oneLine } from '../../core/text.ts';
import { VERSION } from '../../core/version.ts';
import { proxyAgent, proxyFor } from '../proxy.ts';
import { CLIENT_NAME, type Service } from './service.ts';

export const AUTH_TIMEOUT_MS = 30_000;
const MAX_ANSWER_CHARS = 256 * 1024;

export interface Answer {
  status: number;
  /** Empty when it was not a JSON object. */
  body: JsonObject;
}

/** One request to the auth host, as a form or as JSON. It never follows a redirect, which would carry tokens along. */
export async function post(
  { auth, env }: Service,
  route: string,
  fields: URLSearchParams | JsonObject,
  signal?: AbortSignal,
): Promise<Answer> {
  const client = process.getBuiltinModule(
    auth.protocol === 'https:' ? 'node:https' : 'node:http',
  ) as typeof import('node:http');
  const proxy = proxyFor(auth, env);
  const agent = proxy ? await proxyAgent(proxy, auth) : new client.Agent();
  const isForm = fields instanceof URLSearchParams;
  const headers = {
    'content-type': isForm ? 'application/x-www-form-urlencoded' : 'application/json',
    accept: 'application/json',
    'user-agent': `${CLIENT_NAME}/${VERSION}`,
  };
  const deadline = AbortSignal.timeout(AUTH_TIMEOUT_MS);
  const options = { method: 'POST', agent, headers, signal: signal ? AbortSignal.any([signal, deadline]) : deadline };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      client
        .request(new URL(route, auth), options, resolve)
        .on('error', reject)
        .end(isForm ? fields.toString() : JSON.stringify(fields));
    });
    let text = '';
    for await (const chunk of response.setEncoding('utf8')) {
      text += chunk;
      if (text.length > MAX_ANSWER_CHARS) break;
    }
    const body = tryParseJson(text);
    return { status: response.statusCode ?? 0, body: isObject(body) ? body : {} };
  } catch (error) {
    signal?.throwIfAborted();
    const cause = deadline.aborted ? 'timed out' : (codeOf(error) ?? messageOf(error));
    throw new ModelError('unreachable', `Could not reach ${auth.host} (${cause}). Check the network and any proxy.`);
  } finally {
    agent.destroy();
  }
}

/** Such as `400: invalid_grant`, without the `secrets` that the server may have quoted. */
export function refusalIn({ status, body }: Answer, secrets: readonly string[] = []): string {
  const error = isObject(body.error) ? body.error : body;
  const said = [error.code, error.error, error.message, error.error_description, error.detail]
    .filter((part) => typeof part === 'string')
    .join(': ');
  const safe = secrets.reduce((text, secret) => text.replaceAll(secret, '[key]'), said);
  return safe ? `${status}: ${oneLine(safe, 300).replace(/\.$/, '')}` : String(status);
}
