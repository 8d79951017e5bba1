// Settings as they may be shown. A setting's place says more than its look, so whole kinds of value are hidden.

import type { SecretFilter } from '../core/secrets.ts';
import { isObject } from '../util/index.ts';
import { secrecyOf } from './values.ts';

export const HIDDEN = '(hidden)';
/** Anything under these may be a secret, whatever it is called and however it looks. */
const OPAQUE = /^(?:env|headers|args|oauth|pluginConfigs)$/i;
const COMMAND = /(?:command|helper)$/i;

const isSecretKey = (key: string): boolean => !key.endsWith('Tokens') && ['certain', 'likely'].includes(secrecyOf(key));

/** Free text for the model, such as a rule or an error. An address is cut to its origin. */
export function shownText(text: string, secrets: SecretFilter): string {
  return secrets
    .scrub(text, HIDDEN)
    .replace(/(?<=:\/\/)[^\s"']{1,2000}/g, (address) =>
      address.replace(/^[^/]*@|^[^/:]*:\D.*@/, '…@').replace(/[/?#].+/, '/…'),
    );
}

/** A setting for the model: its shape and its names, but no value that could be a secret. */
export function shownSetting(value: unknown, secrets: SecretFilter, key = '', isOpaque = false): unknown {
  const hides = isOpaque || OPAQUE.test(key) || isSecretKey(key);
  if (Array.isArray(value))
    return value.map((item, at) => shownSetting(item, secrets, '', hides || (COMMAND.test(key) && at > 0)));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [name, shownSetting(inner, secrets, name, hides)]),
    );
  if (hides && typeof value !== 'boolean') return HIDDEN;
  if (typeof value !== 'string') return value;
  if (!COMMAND.test(key)) return shownText(value, secrets);
  const [program = '', ...args] = value.trim().split(/\s+/);
  return program.includes('=') ? HIDDEN : `${shownText(program, secrets)}${args.length > 0 ? ` ${HIDDEN}` : ''}`;
}

/** A value for the user, whose setting is at the dotted `path`. An address may carry a key as its password or in its query. */
export function shownValue(path: string, text: string): string {
  return /(?:^|\.)(?:env|headers)(?:\.|$)/i.test(path) || isSecretKey(path.slice(path.lastIndexOf('.') + 1))
    ? HIDDEN
    : text.replace(/(?<=:\/\/)[^/\s]+@/g, '…@').replace(/(?<=:\/\/[^\s?]+\?)\S+/, '…');
}
