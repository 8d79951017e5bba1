import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { Refusal } from './refusal.ts';

const TICKET_MS = 120_000;

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // No script may turn a string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

/** For every response. */
export const SAFETY_HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cache-control': 'no-store',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

const newSecret = (): string => randomBytes(16).toString('hex');

function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Decides who may speak to the server. */
export class Guard {
  /** It leads every path. A cookie would be sent to every other server on this host, whatever its port. */
  readonly token = newSecret();
  readonly #listen: string;
  #ticket: { secret: string; expiresAt: number } | undefined;

  constructor(listen: string) {
    this.#listen = listen.toLowerCase();
  }

  /** Stands for the token once, where other users could read it: in the arguments that start a browser. */
  newTicket(): string {
    this.#ticket = { secret: newSecret(), expiresAt: Date.now() + TICKET_MS };
    return this.#ticket.secret;
  }

  /** Throws for a request that may not go on, and otherwise says what let it in. */
  admit(path: string, { host = '', origin }: IncomingHttpHeaders): 'token' | 'ticket' {
    // Another site can point a name of its own at this machine, but can't come by a number.
    const name = host
      .toLowerCase()
      .replace(/:\d+$/, '')
      .replace(/^\[(.*)\]$/, '$1');
    if (name !== 'localhost' && name !== this.#listen && !isIP(name))
      throw new Refusal(403, 'This server does not go by that name. Use the address that harness printed.');
    if (origin !== undefined && origin !== `http://${host}`)
      throw new Refusal(403, 'Pages of other origins may not use this server.');

    const [, given = ''] = path.split('/');
    if (isSame(given, this.token)) return 'token';
    if (!this.#ticket || Date.now() > this.#ticket.expiresAt || !isSame(given, this.#ticket.secret))
      throw new Refusal(401, 'The token is missing or out of date. Use the address that harness printed.');
    this.#ticket = undefined;
    return 'ticket';
  }
}
