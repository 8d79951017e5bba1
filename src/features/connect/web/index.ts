import { defineExtension, defineTool, withWords } from '../../../plugin/index.ts';
import fetchDescription from './fetch.md';
import searchDescription from './search.md';
import { KEY_VARIABLES, SEARCH_SETTINGS, type SearchSettings } from './settings.ts';

const domains = { type: 'array', items: { type: 'string' } } as const;

const webFetch = defineTool({
  name: 'WebFetch',
  description: fetchDescription,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: {
      url: { type: 'string' },
      prompt: { type: 'string', description: 'What you are looking for. It does not change the result' },
      offset: { type: 'integer', minimum: 0, description: 'In characters' },
      save_to: { type: 'string', minLength: 1, description: 'The path of a file' },
    },
    required: ['url'],
  },
  prepare: async (input, context) => (await import('./fetch.ts')).prepareFetch(input, context),
});

const webSearch = defineTool({
  name: 'WebSearch',
  description: searchDescription,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: { query: { type: 'string', minLength: 1 }, allowed_domains: domains, blocked_domains: domains },
    required: ['query'],
  },
  prepare: async (input, context) => (await import('./search.ts')).prepareSearch(input, context),
});

export const web = defineExtension({
  name: 'web',
  tools: [webFetch, webSearch],
  settings: { webSearch: SEARCH_SETTINGS },
  commands: [
    {
      name: 'web-search',
      argumentHint: '[brave|tavily|searxng] [address]',
      description: 'Choose the service that searches the web',
      isSubcommand: true,
      run: withWords(async (words, context) => (await import('./command.ts')).chooseService(words, context)),
    },
  ],
  // A key for a service that was not chosen may be meant for the user's own programs.
  keyVariables({ webSearch }) {
    const { provider, apiKeyEnv } = (webSearch ?? {}) as SearchSettings;
    return [provider && KEY_VARIABLES[provider], apiKeyEnv].filter((name) => name !== undefined);
  },
});
