import { htmlToText } from '../../../plugin/files.ts';
import type { Action, Context } from '../../../plugin/index.ts';
import { fetchText } from '../../../plugin/net.ts';
import { isObject, oneLine, tryParseJson } from '../../../util/index.ts';
import { addressOf, keyFor, type Query, SERVICES, type Service, searchSettings } from './services.ts';
import { KEY_VARIABLES } from './settings.ts';

const LIMITS = { limitMs: 30_000, maxBytes: 4 * 1024 * 1024 };
const MAX_RESULTS = 10;
const MAX_SNIPPET_CHARS = 400;
const NOT_CHOSEN =
  'No search service is set up, so nothing was searched. The user can choose Brave, Tavily or SearXNG with /web-search. WebFetch works without one.';

type SearchInput = { query: string; allowed_domains?: readonly string[]; blocked_domains?: readonly string[] };

export function prepareSearch(
  { query: text, allowed_domains = [], blocked_domains = [] }: SearchInput,
  { setup }: Context,
): Action {
  const { provider, baseURL, apiKeyEnv } = searchSettings(setup);
  if (!provider) throw new Error(NOT_CHOSEN);
  const service = SERVICES[provider];
  const address = addressOf(provider, baseURL);
  const key = keyFor(provider, address, apiKeyEnv, setup) ?? '';
  if (!key && KEY_VARIABLES[provider])
    throw new Error(`There is no key for ${service.label} at ${address.host}. The user can give one with /web-search.`);

  const query = { text, allowed: allowed_domains.map(domainOf), blocked: blocked_domains.map(domainOf) };
  return {
    summary: text,
    effects: [{ kind: 'network', host: address.hostname }],
    async run({ signal }) {
      const { path, params, headers, ...request } = service.request(query, key);
      const url = new URL(`${path}${params ? `?${new URLSearchParams(params)}` : ''}`, address);
      // No redirect is followed, so the key goes nowhere else.
      const answer = await fetchText(url, {
        ...request,
        ...LIMITS,
        headers: { accept: 'application/json', ...headers },
        env: setup.env,
        signal,
      });
      if (answer.status !== 200)
        throw refusalOf(service, answer.status, key ? answer.text.replaceAll(key, '(hidden)') : answer.text);
      const json = tryParseJson(answer.text);
      const results = isObject(json) ? service.results(json) : undefined;
      if (!Array.isArray(results)) throw new Error(`${address.host} did not answer as ${service.label} does.`);
      return listed(results, query, service) || 'No results.';
    },
  };
}

/** Models also write `https://example.com/docs` and `*.example.com`. */
function domainOf(given: string): string {
  const address = `https://${given.trim().replace(/^(?:\w+:\/\/)?(?:\*?\.)?/, '')}`;
  if (!URL.canParse(address)) throw new Error(`"${oneLine(given)}" is not a domain.`);
  return new URL(address).hostname;
}

/** Filters them again, since a service may take the domains as a mere hint. */
function listed(results: readonly unknown[], { allowed, blocked }: Query, { hasMarkup }: Service): string {
  const plain = (value: unknown): string =>
    typeof value === 'string' ? oneLine(hasMarkup ? htmlToText(value) : value, MAX_SNIPPET_CHARS) : '';
  const entries = results.filter(isObject).flatMap(({ url, title, description, content }) => {
    if (typeof url !== 'string' || !URL.canParse(url)) return [];
    const { hostname, href } = new URL(url);
    const isUnder = (domain: string): boolean => `.${hostname.replace(/\.$/, '')}`.endsWith(`.${domain}`);
    if (blocked.some(isUnder) || (allowed.length > 0 && !allowed.some(isUnder))) return [];
    return [plain(title), href, plain(description ?? content)].filter(Boolean).join('\n');
  });
  return entries.slice(0, MAX_RESULTS).join('\n\n');
}

function refusalOf({ label, faults }: Service, status: number, text: string): Error {
  const usual =
    status === 401 ? 'The key was refused. The user can give another with /web-search.' : oneLine(htmlToText(text));
  return new Error(`${label} answered with status ${status}. ${faults?.[status] ?? usual}`.trim());
}
