// Stored log-ins to remote servers, and their renewal. Nothing here involves a person or a browser.

import { dirname } from 'node:path';
import {
  type AuthProvider,
  auth,
  ClientCredentialsProvider,
  computeScopeUnion,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  IssuerMismatchError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  PrivateKeyJwtProvider,
} from '@modelcontextprotocol/client';
import { makePrivateFolder, withLock } from '../../../plugin/files.ts';
import type { Setup } from '../../../plugin/index.ts';
import { readStored, writeStored } from '../../../plugin/settings.ts';
import { abortAfter, hashOf } from '../../../util/index.ts';
import type { RemoteConfig } from './entry.ts';
import { LoginNeeded } from './errors.ts';
import { proxiedFetch } from './fetch.ts';
import { storedFile } from './places.ts';

export const EXCHANGE_MS = 30_000;
const QUIET = { warn() {} };

export interface Login {
  client?: Awaited<ReturnType<OAuthClientProvider['clientInformation']>>;
  tokens?: Awaited<ReturnType<OAuthClientProvider['tokens']>>;
}

/** What a server says when it turns a request away. */
interface Challenge {
  scope?: string;
  resourceMetadataUrl?: URL;
}

/** Tokens belong to an address, so another project's server of the same name never gets them. */
export const loginFile = ({ url, oauth }: RemoteConfig, setup: Setup): string =>
  storedFile(setup, 'logins', hashOf(JSON.stringify([url, oauth.clientId])));

/** Apart from the tokens, so that it needs no lock. */
export const challengeFile = (config: RemoteConfig, setup: Setup): string =>
  loginFile(config, setup).replace(/json$/, 'challenge.json');

const readLogin = (path: string): Login => (readStored(path) ?? {}) as Login;

/** Holds the lock, since a refresh token may be good only once and other processes have it too. */
export function changeLogin(
  path: string,
  change: (login: Login, signal: AbortSignal) => Promise<Login>,
): Promise<void> {
  makePrivateFolder(dirname(path));
  return withLock(`${path}.lock`, abortAfter(2 * EXCHANGE_MS), async () => {
    const { client, tokens } = await change(readLogin(path), abortAfter(EXCHANGE_MS));
    writeStored(path, { client, tokens });
  });
}

export function lastChallenge(config: RemoteConfig, setup: Setup): Challenge {
  const { scope, resourceMetadataUrl: url } = readStored(challengeFile(config, setup)) ?? {};
  return {
    scope: scope as string | undefined,
    resourceMetadataUrl: typeof url === 'string' ? new URL(url) : undefined,
  };
}

/** For the next log-in, which may be made by another process. Scopes add up. */
export function rememberChallenge(config: RemoteConfig, setup: Setup, { scope, resourceMetadataUrl }: Challenge): void {
  if (!setup.readsUserFiles) return;
  const before = lastChallenge(config, setup);
  const granted = readLogin(loginFile(config, setup)).tokens?.scope;
  writeStored(challengeFile(config, setup), {
    scope: computeScopeUnion(before.scope, granted, scope),
    resourceMetadataUrl: resourceMetadataUrl ?? before.resourceMetadataUrl,
  });
}

/** Lets the client's OAuth steps work on `login`, in memory. */
export function providerFor(
  login: Login,
  { oauth }: RemoteConfig,
  browser: { redirectUrl: string; state?: string; onPage(page: URL): void },
): OAuthClientProvider {
  let verifier = '';
  let discovery: OAuthDiscoveryState | undefined;
  const { clientId, clientSecret, clientMetadataUrl } = oauth;
  return {
    sdkLogger: QUIET,
    redirectUrl: browser.redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: 'harness-code',
      redirect_uris: [browser.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => browser.state ?? '',
    clientInformation: () =>
      clientId ? { ...login.client, client_id: clientId, client_secret: clientSecret } : login.client,
    // A secret from the settings stays there.
    saveClientInformation: (client) =>
      void Object.assign(login, { client: clientId ? { ...client, client_secret: undefined } : client }),
    tokens: () => login.tokens,
    saveTokens: (tokens) => void Object.assign(login, { tokens }),
    invalidateCredentials(which) {
      if (which === 'tokens' || which === 'all') login.tokens = undefined;
    },
    redirectToAuthorization: browser.onPage,
    codeVerifier: () => verifier,
    saveCodeVerifier(made) {
      verifier = made;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(found) {
      discovery = found;
    },
  };
}

/**
 * Takes the next OAuth step. A server of revision 2025-03-26 is its own authority, and may put its issuer under a path,
 * which the client refuses. That is let through only where the issuer is on the server's own origin.
 */
export async function authorize(provider: OAuthClientProvider, options: Parameters<typeof auth>[1]): Promise<void> {
  try {
    await auth(provider, options);
  } catch (error) {
    if (!(error instanceof IssuerMismatchError) || error.kind !== 'metadata') throw error;
    const found = await discoverOAuthServerInfo(options.serverUrl, { ...options, skipIssuerMetadataValidation: true });
    const issuer = found.authorizationServerMetadata?.issuer ?? '';
    const isOwn = URL.canParse(issuer) && new URL(issuer).origin === new URL(options.serverUrl).origin;
    if (found.resourceMetadata || !isOwn) throw error;
    await provider.saveDiscoveryState?.(found);
    await auth(provider, options);
  }
}

/** Gives a transport its token, and a new one after a refusal. Rejects with `LoginNeeded` when that takes a person. */
export function storedLogin(config: RemoteConfig, setup: Setup): AuthProvider {
  if (config.oauth.grant === 'client_credentials') return machineLogin(config, setup);
  const path = loginFile(config, setup);
  const stored = (): string | undefined => (setup.readsUserFiles ? readLogin(path).tokens?.access_token : undefined);
  let token = stored();

  async function renew(
    login: Login,
    refused: string | undefined,
    challenge: Challenge,
    signal: AbortSignal,
  ): Promise<Login> {
    const isRenewedElsewhere = login.tokens?.access_token !== refused;
    if (isRenewedElsewhere || !login.tokens?.refresh_token) return login;
    const provider = providerFor(login, config, { redirectUrl: 'http://127.0.0.1/', onPage() {} });
    await authorize(provider, { ...challenge, serverUrl: config.url, fetchFn: proxiedFetch(setup.env, signal) });
    return login;
  }

  return {
    token: async () => token,
    async onUnauthorized({ response }) {
      const refused = token;
      const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
      const challenge = { scope, resourceMetadataUrl };
      if (stored()) await changeLogin(path, (login, signal) => renew(login, refused, challenge, signal));
      token = stored();
      if (token && token !== refused) return;
      rememberChallenge(config, setup, challenge);
      throw new LoginNeeded(refused ? 'its log-in has expired' : 'it needs a log-in');
    },
  };
}

/** The client's own credentials get a token whenever one is needed, so none is stored. */
function machineLogin({ url, oauth }: RemoteConfig, { env }: Setup): AuthProvider {
  const { clientId = '', clientSecret = '', privateKey, algorithm = 'RS256', scopes } = oauth;
  const provider = privateKey
    ? new PrivateKeyJwtProvider({ clientId, privateKey, algorithm, logger: QUIET })
    : new ClientCredentialsProvider({ clientId, clientSecret, logger: QUIET });
  return {
    token: async () => provider.tokens()?.access_token,
    async onUnauthorized({ response }) {
      const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
      const fetchFn = proxiedFetch(env, abortAfter(EXCHANGE_MS));
      await auth(provider, { serverUrl: url, scope: scopes ?? scope, resourceMetadataUrl, fetchFn });
    },
  };
}
