// Tells a secret from a harmless value, by how it looks and by what it is called.
import { isWords, mentionsSecret } from '../core/secrets.ts';

/** Whether a machine made it: it keeps changing between digits, small letters and capitals. */
export function looksRandom(value: string, minLength = 16): boolean {
  if (value.length < minLength || isWords(value)) return false;
  const changes = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=[A-Z][a-z]|\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= Math.max(3, Math.min(value.length, 60) / 5);
}

/** Whether it is likely to stand innocently in other text, as `postgres` and `1234` are. */
export const isCommonplace = (value: string): boolean =>
  value.length < 6 ||
  /^(?:\d{1,9}|[A-Za-z][a-z]{0,14})$/.test(value) ||
  (value.length < 13 && !/\d/.test(value) && isWords(value));

const isPath = (value: string): boolean =>
  /^(?:~|\.{1,2}|[A-Z]:)[/\\]|^[\w./-]{1,200}\.(?:json|pem|key|crt|p12|pfx|jks|txt|ya?ml|sock)$/.test(value) ||
  /^\/(?:[a-z._-]+\d?|[A-Z][a-z]+)(?:\/|$)/.test(value);

const REFERENCE =
  /^(?:\$[{(]|\$[a-z_]*(?:[Pp]ass|[Tt]oken|[Ss]ecret|[Kk]ey|pw)[A-Za-z_]*$|\$[A-Z_][A-Z\d_]*$|\{\{|#\{|%\(|%[a-z]$|%[A-Z_]+%?$|process\.env|os\.environ|[\w.]+\((?:[\w.]*\)?)$|op:\/\/|arn:)/;
const BRACKETED = /^(?:<.*>|\[[\w :-]*\]|\{[\w .-]*\}|\([\w ]*\))$/;
const FILLER = /x{6}|X{6}|\*{3}|\.{3}|…|EXAMPLE|^[x0_-]+$/;
const FILLER_WORD =
  /(?:^|[-_ ])(?:your|here|change_?-?me|change[-_ ]this|replace|replaceme|placeholder|example|redacted|todo|tbd)(?:$|[-_ ])/i;
const NOTHING = /^(?:true|false|yes|no|on|off|null|nil|none|undefined|\d{0,3})$/i;

/** Whether it only stands for a secret, or says where one is: a variable, a path, `<token>`, `your-key-here`. */
export const isPlaceholder = (value: string): boolean =>
  NOTHING.test(value) ||
  REFERENCE.test(value) ||
  BRACKETED.test(value) ||
  FILLER.test(value) ||
  (FILLER_WORD.test(value) && isWords(value)) ||
  isPath(value);

const STAGE = /(?:_(?:PROD|PRODUCTION|DEV|TEST|STAGING|LIVE|LOCAL|OLD|NEW|BASE|BASE64|B64|VALUE)|_?\d+)$/;
const CERTAIN =
  /(?:PASSW(?:OR)?D|PASSPHRASE|SECRET|TOKEN|MNEMONIC|(?:SEED|RECOVERY)_?PHRASE|^PASS|(?:_|DB|SQL|PG|REDIS|ADMIN|ROOT|USER|MAIL|SMTP|FTP|SSH|PROXY|STORE|KEY)(?:PASS|PWD?)|_PAT|(?:API|APP|ACCESS|ACCOUNT|AUTH|PRIVATE|SECRET|SIGNING|ENCRYPTION|MASTER|JWT)_?KEY)$/;
const HARMLESS =
  /(?:^|_)(?:ID|NAME|USER|USERNAME|EMAIL|HOST|HOSTS|DOMAIN|REGION|BUCKET|FILE|PATH|DIR|SOCK|TYPE|MODE|MODEL|ALG|ALGORITHM|HASHER|BACKEND|PROVIDER|HEADER|PREFIX|SCOPES?|TTL|VERSION|SHA|COMMIT|CHECKSUM|INTEGRITY|ENV)$|PUBLIC_?KEY|PUBLISHABLE|(?:SORT|CACHE|PARTITION|FOREIGN|ROUTING|GIT_CONFIG)_KEY|(?<!(?:AZURE|COSMOS)\w*)(?:PRIMARY|STORAGE)_KEY/;

/**
 * What a name says of its value. `certain`, as `DB_PASSWORD` is, makes any value a secret. `likely`, as `STRIPE_KEY`
 * is, makes a secret of one that is not ordinary. `harmless`, as `KEY_ID` is, clears even a random one.
 */
export function secrecyOf(name: string): 'certain' | 'likely' | 'unknown' | 'harmless' {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z\d]/g, '_').toUpperCase();
  if (HARMLESS.test(words)) return 'harmless';
  if (CERTAIN.test(words.replace(STAGE, ''))) return 'certain';
  return mentionsSecret(words) || /(?:^|_)(?:SALT|PEPPER|AUTHORIZATION)$/.test(words) ? 'likely' : 'unknown';
}
