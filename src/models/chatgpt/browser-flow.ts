import { createHash, randomBytes } from 'node:crypto';
import { type Callback, listenForCallback } from '../../host/callback.ts';
import { oneLine } from '../../util/index.ts';
import { API_RESOURCE, CLIENT_NAME, type Service } from './service.ts';
import { claimsOf, type Login, requestTokens } from './tokens.ts';

const SCOPE = 'openid profile email offline_access resource.invoke chatgpt.tokens.use.direct';

export interface BrowserFlow {
  /** Where the user signs in. */
  page: string;
  /** The caller closes it. */
  callback: Callback;
  /** The query of a pasted address, unless that is not the end of this log-in. */
  queryOf(pasted: string): URLSearchParams | undefined;
  finish(query: URLSearchParams, signal: AbortSignal): Promise<Login>;
}

const randomText = (): string => randomBytes(32).toString('base64url');

/** "Sign in with ChatGPT": an authorization code with PKCE, for a client that is registered on the way. */
export async function startBrowserFlow(service: Service, installationId: string): Promise<BrowserFlow> {
  const [state, nonce, verifier] = [randomText(), randomText(), randomText()];
  const callback = await listenForCallback(service.callbackPort, state);
  const page = new URL('/api/accounts/authorize', service.auth);
  page.search = new URLSearchParams({
    client_id: 'dynamic_agent_client',
    agent_name_hint: CLIENT_NAME,
    ext_agent_host_id: `urn:uuid:${installationId}`,
    response_type: 'code',
    redirect_uri: callback.address,
    resource: API_RESOURCE,
    scope: SCOPE,
    state,
    nonce,
    code_challenge: createHash('sha256').update(verifier).digest('base64url'),
    code_challenge_method: 'S256',
  }).toString();

  return {
    page: page.href,
    callback,
    queryOf(pasted) {
      const query = callback.queryOf(pasted);
      return query?.has('code') || query?.has('error') ? query : undefined;
    },
    async finish(query, signal) {
      const refusal = query.get('error_description') ?? query.get('error');
      if (refusal !== null) throw new Error(`The log-in was refused: ${oneLine(refusal, 300)}`);
      const [code, clientId] = [query.get('code'), query.get('client_id')];
      if (!code || !clientId)
        throw new Error(`The browser came back with no ${code ? 'client_id' : 'code'}. Sign in again.`);
      const { login, idToken } = await requestTokens(
        service,
        { flow: 'browser', clientId },
        { grant_type: 'authorization_code', code, code_verifier: verifier, redirect_uri: callback.address },
        signal,
      );
      if (idToken && claimsOf(idToken).nonce !== nonce)
        throw new Error('The tokens belong to another log-in, and were not stored. Sign in again.');
      return login;
    },
  };
}
