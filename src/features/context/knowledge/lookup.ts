import { type Action, boundTo, type Context } from '../../../plugin/index.ts';
import { type Passage, warningFor, whereIs } from './passage.ts';
import { existingLibraries } from './places.ts';
import { DEFAULT_LIMIT, search } from './search.ts';

export function prepareLookup(
  { query, limit = DEFAULT_LIMIT }: { query: string; limit?: number },
  context: Context,
): Action {
  return {
    summary: query,
    effects: [{ kind: 'session' }],
    async run({ signal }) {
      const locations = await existingLibraries(context);
      if (locations.length === 0) return 'The library is empty. The user can fill it with /knowledge ingest.';
      const passages = await search({ text: query, limit }, locations, boundTo(signal, context));
      if (passages.length === 0) return 'No passage matches.';
      return {
        content: passages.map(quoted).join('\n\n'),
        view: {
          kind: 'text',
          text: passages.map((one) => `${whereIs(one)}  ${one.heading}`).join('\n'),
          isClipped: true,
        },
      };
    },
  };
}

const quoted = (passage: Passage, at: number): string =>
  [`[${at + 1}] ${whereIs(passage)} (${passage.heading})`, warningFor(passage), passage.text]
    .filter(Boolean)
    .join('\n');
