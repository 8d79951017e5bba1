import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { localCwd } from '../../../plugin/index.ts';
import { exec } from '../../../plugin/shell.ts';
import { isObject, tryParseJson } from '../../../util/index.ts';
import type { RemoteConfig, ServerContext } from './entry.ts';
import { proxiedFetch } from './fetch.ts';
import { storedLogin } from './oauth.ts';

const HELPER_TIMEOUT_MS = 10_000;

/** Nothing of it stays open after `signal` aborts. */
export async function remoteTransport(
  name: string,
  config: RemoteConfig,
  context: ServerContext,
  signal: AbortSignal,
  onSecret: (secret: string) => void,
): Promise<Transport> {
  const { setup } = context;
  const helped = await helpersHeaders(name, config, context, signal);
  for (const value of Object.values(helped)) onSecret(value);
  const headers = new Headers({ ...config.headers, ...helped });
  const options = {
    fetch: proxiedFetch(setup.env, signal),
    requestInit: { headers: Object.fromEntries(headers) },
    authProvider: headers.has('authorization') ? undefined : storedLogin(config, setup),
  };
  const url = new URL(config.url);
  return config.type === 'sse' ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
}

async function helpersHeaders(
  name: string,
  { headersHelper, url }: RemoteConfig,
  { local, setup }: ServerContext,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  if (!headersHelper) return {};
  const { code, stdout } = await exec(local, [(await local.machine()).shell, '-c', headersHelper], {
    cwd: localCwd(setup),
    env: { CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url },
    timeoutMs: HELPER_TIMEOUT_MS,
    signal,
  });
  const headers = tryParseJson(stdout);
  if (code !== 0 || !isObject(headers)) throw new Error('its headersHelper failed, or printed no JSON object');
  return Object.fromEntries(Object.entries(headers).map(([header, value]) => [header, String(value)]));
}
