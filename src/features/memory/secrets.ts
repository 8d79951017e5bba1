import type { Context } from '../../core/extension.ts';
import { isObject } from '../../core/json.ts';
import { isSecretName } from '../../core/secrets.ts';

export const REMOVED = '[secret removed]';
/** A shorter value is likely to stand innocently in other text. */
const MIN_SECRET_CHARS = 8;

const SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
  /\b(?:sk|pk|rk|gsk|xai|gh[opusr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|pypi|whsec|tvly|shpat|dop_v1)[-_](?=[\w-]*[\dA-Z])[\w-]{16,}/g,
  /\b(?:(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w.-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g,
  /(?<=:\/\/[^\s/:@]{0,100}:)[^\s/]+(?=@)/g,
  /(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]+/g,
  /(?<=\b(?:Bearer|Authorization: ?(?:Basic|Token)) )(?=\S*[\d=])[\w.~+/=-]{8,}/gi,
];
/** A name that says so, then a value. */
const NAMED =
  /((?:password|passwd|passphrase|secret|token|api[ _-]?key|access[ _-]?key|_key|_pass|_pwd|密码|密钥|令牌)["'`*]{0,2}(?: ?[:=：是为] ?| is |(?<=--[\w-]{1,30}) )["'`]?)([!#%&(-+\--~]{6,})/gi;

/** A name of a variable, a path, a word or a call says where a secret is, which is worth keeping. */
const isInnocent = (value: string): boolean =>
  /^(?:[A-Z]+_[A-Z_\d]*|[a-z]+(?:[._-][a-z]+)*|[A-Z][a-z]+|\d{1,7}|(?:~|\.{0,2})\/.*|https?:.*|[<[{%].*|process\.env.*|os\.environ.*|.*\(.*)[.:;)]?$/.test(
    value,
  );

/** Gives a function that takes out this session's own keys, and whatever looks like one. */
export function secretRemover({ setup: { env }, settings }: Context): (text: string) => string {
  const known = [...secretsIn(env), ...secretsIn(settings)].sort((a, b) => b.length - a.length);
  return (text) =>
    SHAPES.reduce(
      (rest, shape) => rest.replace(shape, REMOVED),
      known.reduce((rest, secret) => rest.replaceAll(secret, REMOVED), text),
    ).replace(NAMED, (whole, lead: string, value: string) => {
      // What is assigned to a password is one, even if it is a word.
      const isPassword = /pass\w*["']?=["']?$/i.test(lead) && /^[a-z]/.test(value) && !/[.(]/.test(value);
      return isInnocent(value) && !isPassword ? whole : lead + REMOVED;
    });
}

function secretsIn(value: unknown, key = ''): string[] {
  if (isObject(value)) return Object.entries(value).flatMap(([name, inner]) => secretsIn(inner, name));
  const isSecret = !key.endsWith('Env') && isSecretName(key.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toUpperCase());
  return isSecret && typeof value === 'string' && value.length >= MIN_SECRET_CHARS && !value.startsWith('/')
    ? [value]
    : [];
}
