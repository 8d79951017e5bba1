// Signing in to a remote server, which happens only when the user asks for it.
import { randomBytes } from 'node:crypto';
import type { Context } from '../../../plugin/index.ts';
import { type Callback, listenForCallback, openInBrowser } from '../../../plugin/net.ts';
import { abortAfter, oneLine, UsageError, unlessAborted, within } from '../../../util/index.ts';
import { isRemote, type RemoteConfig } from './entry.ts';
import { proxiedFetch } from './fetch.ts';
import {
  authorize,
  challengeFile,
  changeLogin,
  EXCHANGE_MS,
  type Login,
  lastChallenge,
  loginFile,
  providerFor,
} from './oauth.ts';
import type { Server } from './server.ts';

const BROWSER_WAIT_MS = 10 * 60_000;

function remoteConfigOf({ name, definition: { config }, isUsable, reason }: Server): RemoteConfig {
  if (!config || !isUsable) throw new UsageError(`${name} is off: ${reason}.`);
  if (!isRemote(config)) throw new UsageError(`${name} runs on this machine, and has no log-in.`);
  return config;
}

export async function logIn(server: Server, context: Context): Promise<void> {
  const { setup, signal, ui, local } = context;
  const config = remoteConfigOf(server);
  // Its refusal says where to sign in, and for which scopes.
  await unlessAborted(server.settle(), signal);
  const { scope, resourceMetadataUrl } = lastChallenge(config, setup);

  const state = randomBytes(32).toString('base64url');
  const port = Number(config.oauth.callbackPort) || 0;
  const callback = await listenForCallback(port, state, '/callback');
  try {
    if (callback.fault) throw new Error(`${callback.fault}, so the browser could not come back.`);
    // A fixed port is one that was registered beforehand, in the form that Claude Code uses.
    const redirectUrl = port ? callback.address.replace('127.0.0.1', 'localhost') : callback.address;
    const login: Login = {};
    let page: URL | undefined;
    const provider = providerFor(login, config, { redirectUrl, state, onPage: (url) => (page = url) });
    const step = (more: { authorizationCode?: string; iss?: string }): Promise<unknown> =>
      authorize(provider, {
        ...more,
        serverUrl: config.url,
        scope: config.oauth.scopes ?? scope,
        resourceMetadataUrl,
        fetchFn: proxiedFetch(setup.env, AbortSignal.any([signal, abortAfter(EXCHANGE_MS)])),
      });

    await step({});
    if (!page || !/^https?:$/.test(page.protocol)) throw new Error(`${server.name} names no web page to sign in at.`);
    ui.show(`Sign in to ${server.name} at:\n${page.href}`);
    await openInBrowser(page.href, setup.env, local);
    const query = await comeBack(callback, context);
    const code = query.get('code');
    if (!code)
      throw new Error(`The log-in was refused: ${oneLine(query.get('error_description') ?? query.get('error') ?? '')}`);
    await step({ authorizationCode: code, iss: query.get('iss') ?? undefined });
    await changeLogin(loginFile(config, setup), async () => login);
  } finally {
    callback.close();
  }
}

/** A browser on another machine can't reach the callback, so its last address may be pasted instead. */
async function comeBack({ arrival, queryOf }: Callback, { ui, signal }: Context): Promise<URLSearchParams> {
  const arrived = new AbortController();
  const pasted = async (): Promise<URLSearchParams> => {
    const text = await ui.input('Waiting for the browser. Or paste the address that it ends at', {
      until: arrived.signal,
    });
    if (text === undefined) throw new Error('The log-in was cancelled.');
    return queryOf(text) ?? pasted();
  };
  try {
    const query = await within(
      BROWSER_WAIT_MS,
      unlessAborted(Promise.race([arrival, ...(ui.interactive ? [pasted()] : [])]), signal),
    );
    if (!query) throw new Error('The browser did not come back.');
    return query;
  } finally {
    arrived.abort();
  }
}

export async function logOut(server: Server, { setup, local }: Context): Promise<void> {
  const config = remoteConfigOf(server);
  // Through the lock first, so that a renewal under way can't bring it back.
  await changeLogin(loginFile(config, setup), async () => ({}));
  for (const path of [loginFile(config, setup), challengeFile(config, setup)]) await local.remove(path);
}
