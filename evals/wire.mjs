// Reads what passed through the relay.

/** The JSON of a reply, whether it was streamed or not. */
function eventsOf(reply) {
  const pieces = reply.trimStart().startsWith('{') ? [reply] : (reply.match(/(?<=^data:).*/gm) ?? []);
  return pieces.flatMap((piece) => {
    try {
      return JSON.parse(piece) ?? [];
    } catch {
      return [];
    }
  });
}

/** Disjoint token counts, in any of the three protocols. Nothing if the reply gave none. */
export function tokensOf(reply) {
  const reports = eventsOf(reply).flatMap(
    (event) => event.usage ?? event.message?.usage ?? event.response?.usage ?? [],
  );
  if (reports.length === 0) return undefined;
  const usage = Object.fromEntries(reports.flatMap(Object.entries).filter(([, value]) => value !== null));
  const cachedInPrompt = (usage.prompt_tokens_details ?? usage.input_tokens_details)?.cached_tokens ?? 0;
  const prompt = usage.prompt_tokens ?? usage.input_tokens ?? 0;
  return {
    input: prompt - cachedInPrompt + (usage.cache_creation_input_tokens ?? 0),
    cached: cachedInPrompt + (usage.cache_read_input_tokens ?? 0),
    output: usage.completion_tokens ?? usage.output_tokens ?? 0,
  };
}

/** The conversation as `{ role, text }` entries. Only Chat Completions is decoded. */
export function conversationOf(exchanges) {
  return exchanges.flatMap(({ path, request, status, reply, refused }, index) => {
    if (!path.endsWith('/chat/completions')) return [];
    const messages = request.messages ?? [];
    const fresh = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const isRetry = JSON.stringify(messages) === JSON.stringify(exchanges[index - 1]?.request.messages);
    const said = isRetry ? [] : fresh.map(({ role, content }) => ({ role, text: textOf(content) }));
    if (refused) return said;
    return [...said, status === 200 ? { role: 'assistant', text: replyText(reply) } : { role: 'error', text: reply }];
  });
}

const textOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join('\n') : (content ?? ''));

function replyText(reply) {
  let text = '';
  for (const { choices, error } of eventsOf(reply)) {
    const delta = choices?.[0]?.delta ?? choices?.[0]?.message ?? {};
    text += (delta.reasoning_content ?? '') + (delta.content ?? '') + (error ? `\n${JSON.stringify(error)}` : '');
    for (const { function: called } of delta.tool_calls ?? [])
      text += (called?.name ? `\n→ ${called.name} ` : '') + (called?.arguments ?? '');
  }
  return text.trim();
}
