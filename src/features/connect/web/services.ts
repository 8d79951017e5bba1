import type { Setup } from '../../../plugin/index.ts';
import type { HttpRequest } from '../../../plugin/net.ts';
import { storedKey } from '../../../plugin/settings.ts';
import { headOf, isObject, type JsonObject, UsageError } from '../../../util/index.ts';
import { KEY_VARIABLES, type SearchSettings, type ServiceName } from './settings.ts';

/** More than are shown, since some may be filtered out. */
const WANTED = 20;

export interface Query {
  text: string;
  allowed: string[];
  blocked: string[];
}

export interface Service {
  label: string;
  address?: string;
  request(
    query: Query,
    key: string,
  ): Pick<HttpRequest, 'method' | 'headers' | 'body'> & { path: string; params?: Record<string, string> };
  results(answer: JsonObject): unknown;
  /** Its titles and snippets are HTML. */
  hasMarkup?: boolean;
  /** What a status means, where the service has its own use for it. */
  faults?: Record<number, string>;
}

export const SERVICES: Record<ServiceName, Service> = {
  brave: {
    label: 'Brave',
    address: 'https://api.search.brave.com',
    request: (query, key) => ({
      path: 'res/v1/web/search',
      params: { q: headOf(withOperators(query).split(/\s+/, 50).join(' '), 400), count: String(WANTED) },
      headers: { 'x-subscription-token': key },
    }),
    results: ({ web }) => (isObject(web) ? web.results : []),
    hasMarkup: true,
  },
  tavily: {
    label: 'Tavily',
    address: 'https://api.tavily.com',
    request: ({ text, allowed, blocked }, key) => ({
      path: 'search',
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify({
        query: headOf(text, 400),
        max_results: WANTED,
        search_depth: 'basic',
        include_domains: allowed,
        exclude_domains: blocked,
      }),
    }),
    results: ({ results }) => results,
    faults: { 432: "The plan's limit is used up.", 433: 'The spending limit is used up.' },
  },
  searxng: {
    label: 'SearXNG',
    request: (query) => ({ path: 'search', params: { q: withOperators(query), format: 'json' } }),
    results: ({ results }) => results,
    faults: { 403: 'Add json to search.formats in its settings.yml.' },
  },
};

function withOperators({ text, allowed, blocked }: Query): string {
  const only = allowed.map((domain) => `site:${domain}`).join(' OR ');
  return [text, only, ...blocked.map((domain) => `-site:${domain}`)].filter(Boolean).join(' ');
}

/** From the layers, which a reload renews. An address or a key's variable counts only beside the provider it is for. */
export function searchSettings({ layers }: Setup): SearchSettings {
  const all = layers.map(({ values }) => (values.webSearch ?? {}) as SearchSettings);
  const provider = all.findLast((settings) => settings.provider)?.provider;
  return Object.assign({}, ...all.filter((settings) => (settings.provider ?? provider) === provider));
}

/** Ends with a slash. */
export function addressOf(name: ServiceName, baseURL = SERVICES[name].address): URL {
  if (!baseURL || !/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL))
    throw new UsageError(
      `${SERVICES[name].label} needs an http or https address: /web-search ${name} ADDRESS, or webSearch.baseURL.`,
    );
  const url = new URL(baseURL);
  url.pathname = url.pathname.replace(/(?:\/search)?\/?$/, '/');
  return url;
}

/** The usual variable is for the service's own address only, and a stored key for the address that it was given for. */
export function keyFor(
  name: ServiceName,
  address: URL,
  variable: string | undefined,
  setup: Setup,
): string | undefined {
  const usual = address.origin === SERVICES[name].address ? KEY_VARIABLES[name] : undefined;
  const inVariable = setup.env[variable ?? usual ?? '']?.trim();
  return inVariable || (setup.readsUserFiles ? storedKey(setup, address).apiKey : undefined);
}
