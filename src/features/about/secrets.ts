import type { Setup } from '../../core/extension.ts';
import { isObject } from '../../core/json.ts';
import { isSecretName, isSecretVariable } from '../../core/secrets.ts';

const HIDDEN = '(hidden)';
/** Anything under these may be a secret, whatever it is called and however it looks. */
const OPAQUE = /^(?:env|headers|args|oauth|pluginConfigs)$/i;
const COMMAND = /(?:command|helper)$/i;
/** A shorter value is likely to stand innocently in other text. */
const MIN_SECRET_CHARS = 8;
const MAX_TEXT_CHARS = 2000;

const isSecretKey = (key: string): boolean =>
  !/(?:Env|Tokens)$/.test(key) &&
  (/^authorization$/i.test(key) || isSecretName(key.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toUpperCase()));

/** A setting as it may be shown: its shape and its names, but no value that could be a secret. */
export function masked(value: unknown, key = '', isOpaque = false): unknown {
  const hides = isOpaque || OPAQUE.test(key) || isSecretKey(key);
  if (Array.isArray(value)) return value.map((item, at) => masked(item, '', hides || (COMMAND.test(key) && at > 0)));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, masked(inner, name, hides)]));
  if (hides && typeof value !== 'boolean') return HIDDEN;
  if (typeof value !== 'string') return value;
  return COMMAND.test(key) ? programOf(value) : scrubbed(value);
}

function programOf(command: string): string {
  const [program = '', ...args] = command.trim().split(/\s+/);
  return program.includes('=') ? HIDDEN : `${scrubbed(program)}${args.length > 0 ? ` ${HIDDEN}` : ''}`;
}

/** Free text, such as a rule or an error, without what looks like a secret. An address is cut to its origin. */
export function scrubbed(text: string): string {
  return (text.length > MAX_TEXT_CHARS ? `${text.slice(0, MAX_TEXT_CHARS).replace(/\S*$/, '')}…` : text)
    .replace(/(?<=:\/\/)[^\s"']+/g, (address) =>
      address.replace(/^[^/]*@|^[^/:]*:\D.*@/, '…@').replace(/[/?#].+/, '/…'),
    )
    .replace(/\b(Bearer|(?<=: ?)Basic) [^\s"']{6,}/g, `$1 ${HIDDEN}`)
    .replace(/(?<=\s(?:-u|--user)[ =])\S+:\S+/g, HIDDEN)
    .replace(/(?<![\w-])(?:(--?[\w-]+)(?:=| +(?!-))|([\w-]+)(?:=|: *))(?=\S)/g, (lead, flag?: string, name?: string) =>
      isSecretKey(flag ?? name ?? '') ? `${lead}\0` : lead,
    )
    .replace(/\0(?:"[^"]*"|'[^']*'|\S+)/g, HIDDEN)
    .replace(/\b(?:sk|pk|gh[pousr]|github_pat|glpat|xox\w|tvly|hf)[-_][\w-]{12,}|\beyJ[\w.-]{20,}/g, HIDDEN);
}

/** Takes the secrets that the environment and the settings are known to hold out of `text`, wherever they turn up. */
export function withoutKnownSecrets(text: string, { env, layers }: Setup): string {
  const inVariables = Object.entries(env).flatMap(([name, value = '']) => (isSecretVariable(name, value) ? value : []));
  return [...inVariables, ...layers.flatMap(({ values }) => secretsIn(values))]
    .map((secret) => secret.trim().replace(/^Bearer /, ''))
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

function secretsIn(value: unknown, key = ''): string[] {
  if (typeof value === 'string') return isSecretKey(key) ? [value] : [];
  return typeof value === 'object'
    ? Object.entries(value ?? {}).flatMap(([name, inner]) => secretsIn(inner, name))
    : [];
}
