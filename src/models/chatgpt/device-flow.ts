import { ModelError } from '../../core/model.ts';
import { sleep } from '../../util/index.ts';
import { stringOr } from '../protocol.ts';
import { type Answer, post, refusalIn } from './post.ts';
import type { Service } from './service.ts';
import { accountIdOf, type Login, requestTokens } from './tokens.ts';

/** Codex's public client, the only one that has a device flow. */
const CLIENT_ID = 'app_EMoamEEZ73f0CkXaXp7hrann';
export const CODE_LIFETIME_MINUTES = 15;
const USUAL_INTERVAL_S = 5;
const PENDING = [403, 404];

export interface DeviceFlow {
  /** Where the user enters the code. */
  page: string;
  userCode: string;
  /** Waits until they have. */
  finish(): Promise<Login>;
}

export async function startDeviceFlow(service: Service, signal: AbortSignal): Promise<DeviceFlow> {
  const { auth } = service;
  const answer = await post(service, '/api/accounts/deviceauth/usercode', { client_id: CLIENT_ID }, signal);
  if (answer.status === 404) throw new Error('Signing in with a code is switched off. Sign in with a browser instead.');
  const ticket = { device_auth_id: stringOr(answer.body.device_auth_id), user_code: stringOr(answer.body.user_code) };
  if (answer.status !== 200 || !ticket.device_auth_id || !ticket.user_code)
    throw new Error(`${auth.host} gave no code (${refusalIn(answer)}). Try again, or sign in with a browser.`);
  const stated = Number(answer.body.interval);
  let intervalS = stated > 0 ? Math.min(stated, 60) : USUAL_INTERVAL_S;

  /** An outage does not spend the code, so it counts as one more wait. */
  async function poll(): Promise<Answer | undefined> {
    try {
      const polled = await post(service, '/api/accounts/deviceauth/token', ticket, signal);
      if (polled.status === 429) intervalS += USUAL_INTERVAL_S;
      return PENDING.includes(polled.status) || polled.status === 429 || polled.status >= 500 ? undefined : polled;
    } catch (error) {
      if (error instanceof ModelError) return undefined;
      throw error;
    }
  }

  async function finish(): Promise<Login> {
    for (const end = Date.now() + CODE_LIFETIME_MINUTES * 60_000; Date.now() < end; ) {
      await sleep(intervalS * 1000, signal);
      const polled = await poll();
      if (!polled) continue;
      const [code, verifier] = [stringOr(polled.body.authorization_code), stringOr(polled.body.code_verifier)];
      if (!code || !verifier) throw new Error(`The log-in was refused (${refusalIn(polled)}).`);
      const { login } = await requestTokens(
        service,
        { flow: 'device', clientId: CLIENT_ID },
        {
          grant_type: 'authorization_code',
          code,
          code_verifier: verifier,
          redirect_uri: new URL('/deviceauth/callback', auth).href,
        },
        signal,
      );
      // Without one, every request would fail later.
      accountIdOf(login);
      return login;
    }
    throw new Error(`The code was not entered in ${CODE_LIFETIME_MINUTES} minutes. Sign in again.`);
  }

  return { page: new URL('/codex/device', auth).href, userCode: ticket.user_code, finish };
}
