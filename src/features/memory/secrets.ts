// Every pattern here is linear: none scans a long run of characters again from each of its positions.
import type { Context } from '../../core/extension.ts';
import { isObject } from '../../core/json.ts';
import { isSecretVariable } from '../../core/secrets.ts';

export const REMOVED = '[secret removed]';
/** A shorter value is likely to stand innocently in other text. */
const MIN_SECRET_CHARS = 8;

const SHAPES = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----(?:[\s\S]{0,10000}?-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n){1,20}[\w+/=]{16,})+)/g,
  /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w.-]{30,})/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?<=:\/\/[^\s/:@]{0,100}:)(?![$<{[]|\d+[?#])[^\s/]{1,500}(?=@)/g,
  /(?<=\bcurl .{0,200}(?:-u|--user) ["']?[\w.@-]{1,100}:)(?![$<{[])[^\s"'\\]+/g,
  /(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]+/g,
];
/** These are keys unless they are made of words, as `pk_users_tenant_id` is. */
const LIKELY = [
  /\b(?:sk|pk|rk|gsk|xai|gh[opusr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|pypi|whsec|tvly|shpat|dop_v1)[-_][\w-]{16,}/g,
  /(?<=\b(?:Bearer|Authorization: ?(?:Basic|Token)) )[\w.~+/=-]{8,}/gi,
];
/** A name that says so, then a value: all that is in quotes, or else up to a space. */
const NAMED =
  /((?:password|passwd|passphrase|secret|token|(?:api|access|secret|private|account)[ -]?key|_key|_pass|_pwd|密码|密钥|令牌)\\?["'`*]{0,2}(?:[ \t]{0,8}[:=：是为][ \t]{0,8}| is |(?<=--[\w-]{1,30}) )(?:\\?["'`])?)((?<=")[^"\\\n]{6,200}(?=\\?")|(?<=')[^'"\\\n]{6,200}(?=')|[!#-&(-+\--[\]-_a-~]{6,})/gi;
const PASSWORD = /^(?:_?pass|_pwd|密码)/i;
/** Anything that is assigned, quoted or given to a variable is a value, where prose may just go on with a word. */
const ASSIGNED = /^[A-Z_]+:|[="']\s*$/;

const WORD = /^(?:[A-Z]{0,2}[a-z]{1,15}\d{0,2}|[A-Z]{1,12}\d{0,2}|\d{0,7})$/;
const isWords = (value: string): boolean =>
  value.split(/[-_.:/ ]|(?<=[a-z]{2})(?=[A-Z][a-z])/).every((part) => WORD.test(part));

const isPath = (value: string): boolean =>
  /^(?:~|\.{1,2})\//.test(value) || (value.startsWith('/') && (value.includes('.') || isWords(value)));

/** A name of a variable, a path, a placeholder or a call says where a secret is, which is worth keeping. */
const isPointer = (value: string): boolean =>
  isPath(value) ||
  /^(?:[A-Z]+_[A-Z_\d]*$|https?:|[<[{%]|\$[{(]|\$[A-Za-z_]+$|process\.env|os\.environ|[\w.]+\((?:[\w.]*\)?)$)/.test(
    value,
  );

function isInnocent(lead: string, given: string): boolean {
  const value = given.replace(/[.:;]$/, '').replace(/^([^(]*)\)$/, '$1');
  if (isPointer(value)) return true;
  if (!PASSWORD.test(lead)) return isWords(value);
  return isWords(value) && !/\d/.test(value) && (!ASSIGNED.test(lead) || value.includes('.'));
}

/** Gives a function that takes out this session's own keys, and whatever looks like one. */
export function secretRemover({ setup: { env }, settings }: Context): (text: string) => string {
  const known = [...secretsIn(env), ...secretsIn(settings)].sort((a, b) => b.length - a.length);
  return (given) => {
    let text = given;
    for (const secret of [...known, ...SHAPES]) text = text.replaceAll(secret, REMOVED);
    for (const shape of LIKELY) text = text.replace(shape, (key) => (isWords(key) || isPointer(key) ? key : REMOVED));
    return text.replace(NAMED, (whole, lead: string, value: string) =>
      isInnocent(lead, value) ? whole : lead + REMOVED,
    );
  };
}

function secretsIn(value: unknown, key = ''): string[] {
  if (isObject(value)) return Object.entries(value).flatMap(([name, inner]) => secretsIn(inner, name));
  if (typeof value !== 'string' || value.length < MIN_SECRET_CHARS || key.endsWith('Env')) return [];
  // `AUTH_MODE=production` and `DB_PASSWORD=postgres` must not take those words out of every memory.
  const isOrdinary = /^(?:[A-Za-z][a-z]{0,11}|\d{1,9})$/.test(value) || isPath(value);
  return !isOrdinary && isSecretVariable(key.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_'), value) ? [value] : [];
}
