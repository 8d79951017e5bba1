import { ModelError } from '../../core/model.ts';
import { fetchText } from '../../host/http.ts';
import { isObject, type JsonObject, messageOf, oneLine, tryParseJson } from '../../util/index.ts';
import type { Service } from './service.ts';

export const AUTH_TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 256 * 1024;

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
  const isForm = fields instanceof URLSearchParams;
  const headers = {
    'content-type': isForm ? 'application/x-www-form-urlencoded' : 'application/json',
    accept: 'application/json',
  };
  const body = isForm ? fields.toString() : JSON.stringify(fields);
  const limits = { limitMs: AUTH_TIMEOUT_MS, maxBytes: MAX_ANSWER_BYTES };
  try {
    const { status, text } = await fetchText(new URL(route, auth), {
      method: 'POST',
      env,
      headers,
      body,
      signal,
      ...limits,
    });
    const answer = tryParseJson(text);
    return { status, body: isObject(answer) ? answer : {} };
  } catch (error) {
    signal?.throwIfAborted();
    throw new ModelError('unreachable', `${messageOf(error)} Check the network and any proxy.`);
  }
}

/** Why a request was refused, such as `400: invalid_grant`, without the `secrets` that the server may have quoted. */
export function refusalIn({ status, body }: Answer, secrets: readonly string[] = []): string {
  const error = isObject(body.error) ? body.error : body;
  const said = [error.code, error.error, error.message, error.error_description, error.detail]
    .filter((part) => typeof part === 'string')
    .join(': ');
  const safe = secrets.reduce((text, secret) => text.replaceAll(secret, '[key]'), said);
  return safe ? `${status}: ${oneLine(safe, 300).replace(/\.$/, '')}` : String(status);
}
