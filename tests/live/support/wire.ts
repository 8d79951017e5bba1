// Reads recorded traffic without the product's decoders, so that the two readings can be compared.

const last = (events, pick) => events.map(pick).findLast(Boolean);

/** `reply` reads a stream's events; its `input` includes cached tokens. `results` are the tool results in a request. */
const PROTOCOLS = {
  '/v1/messages': {
    reply(events) {
      const { input_tokens, cache_read_input_tokens: cached = 0 } = last(events, (event) => event.message?.usage);
      return {
        pieces: events.map((event) => event.delta?.text),
        callIds: events.map((event) => event.content_block?.id),
        usage: { input: input_tokens + cached, cached, output: last(events, (event) => event.usage).output_tokens },
      };
    },
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === 'tool_result')
        .map(({ tool_use_id: id, content }) => ({ id, content })),
  },
  '/v1/chat/completions': {
    reply(events) {
      const deltas = events.flatMap(({ choices }) => choices.map(({ delta }) => delta));
      const { prompt_tokens, prompt_tokens_details, completion_tokens } = last(events, (event) => event.usage);
      return {
        pieces: deltas.map(({ content }) => content),
        callIds: deltas.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
        usage: { input: prompt_tokens, cached: prompt_tokens_details?.cached_tokens ?? 0, output: completion_tokens },
      };
    },
    results: ({ messages }) =>
      messages.filter(({ role }) => role === 'tool').map(({ tool_call_id: id, content }) => ({ id, content })),
  },
  '/v1/responses': {
    reply(events) {
      const { input_tokens, input_tokens_details, output_tokens } = last(events, (event) => event.response?.usage);
      return {
        pieces: events.map(({ type, delta }) => type === 'response.output_text.delta' && delta),
        callIds: events.map(({ type, item }) => type === 'response.output_item.done' && item.call_id),
        usage: { input: input_tokens, cached: input_tokens_details?.cached_tokens ?? 0, output: output_tokens },
      };
    },
    results: ({ input }) =>
      input
        .filter(({ type }) => type === 'function_call_output')
        .map(({ call_id: id, output: content }) => ({ id, content })),
  },
};

export function readReply({ path, reply }) {
  const events = [...reply.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json));
  const { pieces, callIds, usage } = PROTOCOLS[path].reply(events);
  return { pieces: pieces.filter(Boolean), callIds: callIds.filter(Boolean), usage };
}

export const resultsSent = ({ path, body }) => PROTOCOLS[path].results(body);
