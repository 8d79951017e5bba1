// One server's entry, as people write it and as it is used.
import { isObject, type JsonObject, own } from '../../core/json.ts';
import { isSecretVariable } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';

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
}

export interface RemoteConfig {
  type: 'http' | 'sse';
  url: string;
  headers: Record<string, string>;
  /** A shell command that prints further headers as JSON. */
  headersHelper?: string;
  oauth: OAuthOptions;
}

export type ServerConfig = (LocalConfig | RemoteConfig) & { alwaysLoad: boolean; timeoutMs?: number };

/** Checks an entry and fills in its variables. Those that are not set stay as written, and are listed. */
export function parseEntry(
  entry: unknown,
  variables: Variables,
  cwd: string,
): { config: ServerConfig; unset: string[] } {
  if (!isObject(entry)) throw new Error('its entry must be an object');
  const unset = new Set<string>();
  const text = (key: string, value: unknown): string => {
    if (value === undefined || typeof value === 'object') throw new Error(`"${key}" must be a string`);
    return String(value).replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (whole, name: string, fallback?: string) => {
      const found = own(variables, name);
      if (found === undefined && fallback === undefined) unset.add(name);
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

  const type = typeOf(entry);
  if (type !== 'stdio' && type !== 'http' && type !== 'sse')
    throw new Error(`the type "${oneLine(type, 20)}" is not supported. Use stdio, http or sse`);
  const config = {
    ...(type === 'stdio' ? local() : remote(type)),
    alwaysLoad: entry.alwaysLoad === true,
    timeoutMs: millisecondsIn(entry.timeout),
  };
  return { config, unset: [...unset] };
}

function typeOf({ type, url, command }: JsonObject): string {
  return String(type ?? (url && !command ? 'http' : 'stdio')).replace(/^streamable-?http$/i, 'http');
}

/** A timer overflows beyond 2³¹ ms. */
export const millisecondsIn = (value: unknown): number | undefined =>
  Number(value) > 0 ? Math.min(Number(value), 2 ** 31 - 1) : undefined;

const HIDDEN = '…';
const NAMES_SECRET = /key|token|secret|passw|auth|bearer|credential|header|^-H$/i;
/** A long run that mixes letters and digits is more likely a key than a word. */
const KEY_LIKE = /(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{20,}/gi;

/** What an entry runs or contacts, as written but without whatever may be a secret. */
export function shownEntry(entry: unknown): string {
  if (!isObject(entry)) return '';
  const words = (typeOf(entry) === 'stdio' ? [entry.command ?? '', entry.args ?? []].flat() : [entry.url ?? '']).map(
    String,
  );
  const shown = words.map((word, at) => {
    const before = words[at - 1] ?? '';
    if (/^-[^=]*$/.test(before) && NAMES_SECRET.test(before) && !word.startsWith('-')) return HIDDEN;
    return word
      .replace(/(?<=:\/\/)[^/\s]+@/g, `${HIDDEN}@`)
      .replace(/(?<=:\/\/[^\s?]+\?)\S+/, HIDDEN)
      .replace(/([\w-]+)(=|: ).+/s, (whole, name: string, sign: string) =>
        NAMES_SECRET.test(name) ? name + sign + HIDDEN : whole,
      )
      .replace(KEY_LIKE, HIDDEN);
  });
  return oneLine(shown.join(' '), 300);
}

/** Takes a server's own secrets out of what it says. */
export function withoutSecrets(text: string, config: ServerConfig): string {
  const secrets =
    config.type === 'stdio'
      ? Object.entries(config.env).flatMap(([name, value]) => (isSecretVariable(name, value) ? value : []))
      : [
          ...Object.values(config.headers).map((value) => value.replace(/^\w+ /, '')),
          ...new URL(config.url).searchParams.values(),
          config.oauth.clientSecret ?? '',
        ];
  return secrets.filter(({ length }) => length >= 6).reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}
