// One server's entry, as people write it and as it is used.

import type { Context, Host, Setup, Ui } from '../../../plugin/index.ts';
import { isSecretVariable } from '../../../plugin/index.ts';
import { isObject, type JsonObject, oneLine, own } from '../../../util/index.ts';

type Variables = Readonly<Record<string, string | undefined>>;

export interface OAuthOptions {
  clientId?: string;
  clientSecret?: string;
  clientMetadataUrl?: string;
  callbackPort?: string;
  scopes?: string;
  /** `client_credentials` signs in with no person, by `clientSecret` or `privateKey`. */
  grant?: string;
  privateKey?: string;
  algorithm?: string;
}

export interface LocalConfig {
  type: 'stdio';
  argv: string[];
  env: Record<string, string>;
  cwd: string;
  /** The far machine that it runs on, if it does not run on this one. */
  origin?: string;
}

export interface RemoteConfig {
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
  /** A shell command that prints further headers as JSON. */
  headersHelper?: string;
  oauth: OAuthOptions;
}

/** It lives in the program that runs the session. */
interface RelayedConfig {
  type: 'sdk';
}

export type ServerConfig = (LocalConfig | RemoteConfig | RelayedConfig) & { alwaysLoad: boolean; timeoutMs?: number };

export const isRemote = (config: ServerConfig | undefined): config is ServerConfig & RemoteConfig =>
  config?.type === 'http' || config?.type === 'sse';

/** Checks an entry and fills in its variables. Those that are not set stay as written, and are listed. */
export function parseEntry(
  entry: unknown,
  variables: Variables,
  cwd: string,
): { config: ServerConfig; unset: string[]; secrets: string[] } {
  if (!isObject(entry)) throw new Error('its entry must be an object');
  const unset = new Set<string>();
  const filledIn: string[] = [];
  const text = (key: string, value: unknown): string => {
    if (value === undefined || typeof value === 'object') throw new Error(`"${key}" must be a string`);
    return String(value).replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (whole, name: string, fallback?: string) => {
      const found = own(variables, name);
      if (found === undefined && fallback === undefined) unset.add(name);
      // A path is left, since it is what makes an error useful.
      if (found && (isSecretVariable(name, found) || !found.startsWith('/'))) filledIn.push(found);
      return found || (fallback ?? found ?? whole);
    });
  };
  const table = (key: string): Record<string, string> => {
    const value = entry[key] ?? {};
    if (!isObject(value)) throw new Error(`"${key}" must be an object`);
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, text(`${key}.${name}`, item)]));
  };

  const local = (): LocalConfig => {
    const args = entry.args ?? [];
    if (!entry.command) throw new Error('it needs a "command" or a "url"');
    if (!Array.isArray(args)) throw new Error('"args" must be a list');
    const argv = [text('command', entry.command), ...args.map((arg, at) => text(`args.${at}`, arg))];
    return { type: 'stdio', argv, env: table('env'), cwd };
  };
  const remote = (type: RemoteConfig['type']): RemoteConfig => {
    const url = text('url', entry.url).trim();
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
      throw new Error(
        unset.size > 0 ? `${[...unset].join(', ')} is not set` : '"url" must be an http or https address',
      );
    const headers = table('headers');
    const illegal = Object.entries(headers).find(
      ([name, value]) => !/^[\w.-]+$/.test(name) || /[^\t -~]/.test(value.trim()),
    );
    if (illegal) throw new Error(`the header "${oneLine(illegal[0], 40)}" holds a character that can't be sent`);
    const headersHelper = typeof entry.headersHelper === 'string' ? entry.headersHelper : undefined;
    return { type, url, headers, headersHelper, oauth: table('oauth') };
  };

  if ([entry.tools].flat().some(isRestrictive))
    throw new Error('the policies under its "tools" are not supported. Write them as deny or ask rules');
  const type = typeOf(entry);
  const timeoutMs = millisecondsIn(entry.timeout);
  if (type === 'sdk')
    return { config: { type, alwaysLoad: entry.alwaysLoad !== false, timeoutMs }, unset: [], secrets: [] };
  if (type !== 'stdio' && type !== 'http' && type !== 'sse')
    throw new Error(`the type "${oneLine(type, 20)}" is not supported. Use stdio, http or sse`);
  const config = {
    ...(type === 'stdio' ? local() : remote(type)),
    alwaysLoad: entry.alwaysLoad === true,
    timeoutMs,
  };
  return { config, unset: [...unset], secrets: [...filledIn, ...secretsIn(config)] };
}

const isRestrictive = (policy: unknown): boolean =>
  isObject(policy) && /ask|deny|blocked/.test(`${policy.permission_policy} ${policy.org_max_permission}`);

function typeOf({ type, url, command }: JsonObject): string {
  return String(type ?? (url && !command ? 'http' : 'stdio')).replace(/^streamable-?http$/i, 'http');
}

/** A timer overflows beyond 2³¹ ms. */
export const millisecondsIn = (value: unknown): number | undefined =>
  Number(value) > 0 ? Math.min(Number(value), 2 ** 31 - 1) : undefined;

const HIDDEN = '…';
const NAMES_SECRET = /key|token|secret|passw|auth|bearer|credential|header|^-H$/i;
/** A long run that mixes letters and digits is more likely a key than a word. */
const KEY_LIKE = /(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{20,}/gi;

/** What an entry runs or contacts, as written but without whatever may be a secret. */
export function shownEntry(entry: unknown): string {
  if (!isObject(entry)) return '';
  const words = (typeOf(entry) === 'stdio' ? [entry.command ?? '', entry.args ?? []].flat() : [entry.url ?? '']).map(
    String,
  );
  return oneLine(masked(words).join(' '), 300);
}

/** `onSecret` is given each part that is left out. */
function masked(words: readonly string[], onSecret: (secret: string) => void = () => {}): string[] {
  const hide = (secret: string): string => {
    onSecret(secret);
    return HIDDEN;
  };
  return words.map((word, at) => {
    const before = words[at - 1] ?? '';
    if (/^-[^=]*$/.test(before) && NAMES_SECRET.test(before) && !word.startsWith('-')) return hide(word);
    return word
      .replace(/(?<=:\/\/)[^/\s]+(?=@)/g, hide)
      .replace(/(?<=:\/\/[^\s?]+\?)\S+/, hide)
      .replace(/(?<![\w-])([\w-]+)(=|: )(.+)/s, (whole, name: string, sign: string, value: string) =>
        NAMES_SECRET.test(name) ? name + sign + hide(value) : whole,
      )
      .replace(KEY_LIKE, hide);
  });
}

function secretsIn(config: LocalConfig | RemoteConfig): string[] {
  const secrets =
    config.type === 'stdio'
      ? Object.entries(config.env).flatMap(([name, value]) => (isSecretVariable(name, value) ? value : []))
      : [
          ...Object.values(config.headers),
          ...new URL(config.url).searchParams.values(),
          config.oauth.clientSecret ?? '',
        ];
  masked(config.type === 'stdio' ? config.argv.slice(1) : [config.url], (secret) => secrets.push(secret));
  return secrets;
}

/** Takes a server's own secrets out of what it says, also where it leaves off a `Bearer ` or a `user:`. */
export function withoutSecrets(text: string, secrets: Iterable<string>): string {
  return [...secrets]
    .flatMap((secret) => [secret.trim(), secret.trim().replace(/^(?:[\w-]+: ?)?(?:\w+ )?/, '')])
    .filter(({ length }) => length >= 6)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

/** As much of a context as a server needs, since the doctor starts servers without a session. */
export interface ServerContext {
  local: Host;
  workspace: Host;
  setup: Setup;
  /** Absent outside a session. */
  ui?: Ui;
  service?: Context['service'];
  sessionVariables?: Context['sessionVariables'];
}
