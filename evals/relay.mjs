// Stands between an agent and the endpoint, so that every agent is limited and measured alike.
import http from 'node:http';
import https from 'node:https';

/** What agents are given. The relay swaps it for the real key, which they never see. */
export const STAND_IN_KEY = 'eval-stand-in-key';

const MODEL_ROUTE = /\/(chat\/completions|messages|responses)$/;
const LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];
const HOP_HEADERS = ['host', 'connection', 'content-length', 'transfer-encoding', 'accept-encoding'];

/** `url` stands for `baseUrl`. `signal` aborts when the agent asks for a step too many, or the endpoint is lost. */
export async function startRelay({ baseUrl, key, maxSteps, maxOutputTokens }) {
  const target = new URL(baseUrl);
  const stopper = new AbortController();
  const relay = { exchanges: [], signal: stopper.signal, capped: false, failure: undefined };

  async function serve(incoming, outgoing) {
    let body = Buffer.concat(await incoming.toArray());
    const path = incoming.url.split('?')[0];
    const exchange = { path, reply: '' };
    if (incoming.method === 'POST' && MODEL_ROUTE.test(path)) {
      exchange.request = limited(JSON.parse(body), path, maxOutputTokens);
      body = Buffer.from(JSON.stringify(exchange.request));
      if (relay.exchanges.push(exchange) > maxSteps) {
        exchange.refused = relay.capped = true;
        stopper.abort();
        return refuse(outgoing, 400, 'The limit on steps was reached.');
      }
    }
    const headers = { ...withKey(incoming.headers, key), 'content-length': body.length };
    const options = { method: incoming.method, path: incoming.url, headers, agent: false };
    const upstream = (target.protocol === 'https:' ? https : http).request(target, options, (reply) => {
      exchange.status = reply.statusCode;
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.setEncoding('utf8').on('data', (text) => {
        exchange.reply += text;
      });
      reply.on('error', lost).pipe(outgoing);
    });
    let isAbandoned = false;
    function lost(error) {
      if (isAbandoned) return;
      relay.failure = `The connection to ${target.origin} failed: ${error.message || error.code}`;
      stopper.abort();
      outgoing.destroy();
    }
    // The server must not go on writing for an agent that has left.
    outgoing.on('close', () => {
      isAbandoned = true;
      upstream.destroy();
    });
    upstream.on('error', lost).end(body);
  }

  const server = http.createServer((incoming, outgoing) =>
    serve(incoming, outgoing).catch((error) => refuse(outgoing, 400, error.message)),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return Object.assign(relay, {
    url: `http://127.0.0.1:${server.address().port}${target.pathname.replace(/\/$/, '')}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  });
}

function limited(request, path, maxOutputTokens) {
  const usual = path.endsWith('/responses') ? 'max_output_tokens' : 'max_tokens';
  const present = LIMIT_FIELDS.filter((field) => field in request);
  for (const field of present.length > 0 ? present : [usual]) request[field] = maxOutputTokens;
  if (request.stream && path.endsWith('/chat/completions'))
    request.stream_options = { ...request.stream_options, include_usage: true };
  return request;
}

function withKey(headers, key = STAND_IN_KEY) {
  const kept = Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value).replace(STAND_IN_KEY, () => key)]));
}

function refuse(outgoing, status, message) {
  outgoing.writeHead(status, { 'content-type': 'application/json' });
  outgoing.end(JSON.stringify({ error: { type: 'invalid_request_error', message } }));
}
