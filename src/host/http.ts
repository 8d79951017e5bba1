import type { IncomingMessage } from 'node:http';
import type { LookupFunction } from 'node:net';
import { abortAfter, codeOf, formatBytes, messageOf, VERSION } from '../util/index.ts';
import { codingsIn, expanded } from './compression.ts';
import { proxyAgent, proxyFor } from './proxy.ts';
import type { Environment } from './supervisor.ts';

const SILENCE_MS = 60_000;

export interface HttpRequest {
  env: Environment;
  signal: AbortSignal;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  silenceMs?: number;
  /** Connects to one of these, and does not look the name up. A proxy makes its own choice. */
  addresses?: readonly string[];
}

/** Loaded on use, so that plain HTTP never pays for TLS. */
export const httpModule = ({ protocol }: URL): Pick<typeof import('node:http'), 'Agent' | 'request'> =>
  process.getBuiltinModule(protocol === 'https:' ? 'node:https' : 'node:http') as typeof import('node:http');

/** One request, through the proxy that the environment names. It follows no redirect, and by default ends after a silent minute. */
export async function send(
  url: URL,
  { env, signal, method, headers, body, addresses, silenceMs = SILENCE_MS }: HttpRequest,
): Promise<IncomingMessage> {
  const client = httpModule(url);
  const proxy = proxyFor(url, env);
  const agent = proxy ? await proxyAgent(proxy, url) : new client.Agent(addresses && { lookup: answering(addresses) });
  return new Promise((resolve, reject) => {
    const options = {
      method,
      agent,
      signal,
      timeout: silenceMs,
      headers: { 'user-agent': `harness-code/${VERSION}`, ...headers },
    };
    const request = client.request(url, options, resolve);
    request.on('timeout', () => request.destroy(new Error('timed out')));
    request.on('close', () => agent.destroy());
    request.on('error', (error) => reject(signal.aborted ? signal.reason : error));
    request.end(body);
  });
}

function answering(addresses: readonly string[]): LookupFunction {
  const found = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  return (_name, { all }, answer) =>
    setImmediate(() => answer(null, all ? found : (found[0]?.address ?? ''), found[0]?.family));
}

/** A response's body, piece by piece, with any compression undone. */
export const piecesOf = (response: IncomingMessage): AsyncIterable<Buffer> =>
  expanded(response, codingsIn(response.headers['content-encoding']));

/** Rejects for a body of more than `maxBytes`, once it is expanded. */
export async function bodyOf(response: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of piecesOf(response)) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(maxBytes);
      chunks.push(chunk);
    }
  } finally {
    response.destroy();
  }
  return Buffer.concat(chunks);
}

export const tooLarge = (maxBytes: number): Error =>
  new Error(`the answer is too large, over the limit of ${formatBytes(maxBytes)}`);

/** Where a response says to go instead. */
export function redirectOf({ statusCode = 0, headers: { location } }: IncomingMessage, from: URL): URL | undefined {
  const isRedirect = [301, 302, 303, 307, 308].includes(statusCode);
  return isRedirect && location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
}

/** Such as `Could not reach example.com (ECONNREFUSED).` */
export function unreachable({ host }: URL, error: unknown): string {
  const isLate = error instanceof Error && error.name === 'TimeoutError';
  return `Could not reach ${host} (${isLate ? 'timed out' : (codeOf(error) ?? messageOf(error))}).`;
}

/** Sends a request and reads its whole answer as text, within `limitMs`. */
export async function exchange(
  url: URL,
  {
    signal,
    limitMs,
    maxBytes,
    ...request
  }: Omit<HttpRequest, 'signal'> & { signal?: AbortSignal; limitMs: number; maxBytes: number },
): Promise<{ status: number; headers: IncomingMessage['headers']; text: string }> {
  const deadline = abortAfter(limitMs);
  try {
    const response = await send(url, {
      ...request,
      silenceMs: limitMs,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const { statusCode: status = 0, headers } = response;
    return { status, headers, text: (await bodyOf(response, maxBytes)).toString() };
  } catch (error) {
    signal?.throwIfAborted();
    throw deadline.aborted ? deadline.reason : error;
  }
}
