// An editor, played by the protocol's official client.
import { readFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';

export const FILES = { fs: { readTextFile: true, writeTextFile: true } };

export const choose = (kind) => (request) => ({
  outcome: { outcome: 'selected', optionId: request.options.find((option) => option.kind === kind).optionId },
});

/** `buffers` holds the text of open files by path. What the agent writes goes there, and is not saved. */
export async function editor(
  p,
  { args = [], capabilities = {}, permit = choose('allow_once'), fill, onRead, ...run } = {},
) {
  const { child, ended } = p.start(['acp', ...args], { stdin: 'open', ...run });
  const [updates, asked, reads] = [[], [], []];
  const buffers = new Map();
  const { agent } = client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void updates.push(params))
    .onRequest('session/request_permission', ({ params, signal }) => {
      asked.push(params);
      return permit(params, signal);
    })
    .onRequest('elicitation/create', ({ params }) => fill(params))
    .onRequest('fs/read_text_file', ({ params: { path } }) => {
      reads.push(path);
      onRead?.(path);
      return { content: buffers.get(path) ?? readFileSync(path, 'utf8') };
    })
    .onRequest('fs/write_text_file', ({ params: { path, content } }) => void buffers.set(path, content))
    .connect(
      ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout).pipeThrough(new TextEncoderStream())),
    );
  const hello = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: capabilities,
  });

  async function open(params = {}) {
    const method = params.sessionId ? 'session/load' : 'session/new';
    const opened = await agent.request(method, { cwd: p.cwd, mcpServers: [], ...params });
    const sessionId = params.sessionId ?? opened.sessionId;
    const all = (...kinds) =>
      updates.flatMap((told) =>
        told.sessionId === sessionId && kinds.includes(told.update.sessionUpdate) ? told.update : [],
      );
    return {
      ...opened,
      sessionId,
      all,
      request: (name, more) => agent.request(name, { sessionId, ...more }),
      cancel: () => agent.notify('session/cancel', { sessionId }),
      async prompt(...blocks) {
        const prompt = blocks.map((block) => (typeof block === 'string' ? { type: 'text', text: block } : block));
        return (await agent.request('session/prompt', { sessionId, prompt })).stopReason;
      },
      text: (kind = 'agent_message_chunk') =>
        all(kind)
          .map(({ content }) => content.text)
          .join(''),
      /** Each card as it now looks. */
      cards() {
        const cards = new Map();
        for (const { sessionUpdate, ...card } of all('tool_call', 'tool_call_update'))
          cards.set(card.toolCallId, { ...cards.get(card.toolCallId), ...card });
        return [...cards.values()];
      },
    };
  }

  const quit = () => {
    child.stdin.end();
    return ended;
  };
  return { agent, hello, asked, reads, buffers, open, quit };
}
