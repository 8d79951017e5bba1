// ChatGPT's auth host and its two backends, on one loopback port. What they would refuse fails the test.
import { createHash, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';

const RESOURCE = 'https://api.openai.com/v1';
const CODEX_CLIENT = 'app_EMoamEEZ73f0CkXaXp7hrann';
const ISSUED_CLIENT = 'oaiapp_issued';
const ACCOUNT = 'account-7';
const NOT_TAKEN =
  /^(?:max_output_tokens|temperature|top_p|metadata|user|truncation|previous_response_id|prompt_cache_(?!key).*)$/;

const jwt = (claims) =>
  `e30.${Buffer.from(JSON.stringify({ jti: randomUUID(), ...claims })).toString('base64url')}.sig`;
const challengeOf = (verifier) => createHash('sha256').update(verifier).digest('base64url');

/** Requests that a backend accepts are answered by the scripted endpoint `model`. */
export async function chatgpt(model) {
  const faults = [];
  const codes = new Map();
  /** The tokens that are good, and the flow that each belongs to. */
  const [access, refresh] = [new Map(), new Map()];
  const mock = {
    issued: [],
    renewals: 0,
    polls: 0,
    backends: [],
    isCodeEntered: true,
    /** By route: an answer in place of the usual one, as `[status, body]`. It may also just wait. */
    before: {},
    revokeAccess: () => access.clear(),
    /** Plays the user who signs in on `page`. Gives the address that the browser is sent to. */
    approve(page, changes = {}) {
      const { origin, pathname, searchParams } = new URL(page);
      const query = Object.fromEntries(searchParams);
      expect(origin + pathname).toBe(`${mock.url}/api/accounts/authorize`);
      expect(query).toEqual({
        client_id: 'dynamic_agent_client',
        agent_name_hint: 'harness-code',
        ext_agent_host_id: expect.stringMatching(/^urn:uuid:[\da-f-]{36}$/),
        response_type: 'code',
        redirect_uri: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/auth\/callback$/),
        resource: RESOURCE,
        scope: 'openid profile email offline_access resource.invoke chatgpt.tokens.use.direct',
        state: expect.stringMatching(/.{32}/),
        nonce: expect.stringMatching(/.{32}/),
        code_challenge: expect.any(String),
        code_challenge_method: 'S256',
      });
      const code = `code-${randomUUID()}`;
      codes.set(code, { ...query, ...changes });
      return `${query.redirect_uri}?${new URLSearchParams({ code, client_id: ISSUED_CLIENT, state: query.state })}`;
    },
  };

  const tokenRoute = (flow, client) => (raw, headers) => {
    expect(headers['content-type']).toBe('application/x-www-form-urlencoded');
    const form = Object.fromEntries(new URLSearchParams(raw));
    expect(form).toMatchObject(client);
    const asked = codes.get(form.code);
    if (form.grant_type === 'refresh_token') {
      mock.renewals += 1;
      expect(refresh.get(form.refresh_token), 'refresh_token_reused').toBe(flow);
      refresh.delete(form.refresh_token);
    } else {
      expect(form).toMatchObject({ grant_type: 'authorization_code', redirect_uri: asked.redirect_uri });
      expect(challengeOf(form.code_verifier)).toBe(asked.code_challenge);
      codes.delete(form.code);
    }
    const access_token = jwt({ 'https://api.openai.com/auth': { chatgpt_account_id: ACCOUNT } });
    const refresh_token = `refresh-${randomUUID()}`;
    access.set(access_token, flow);
    refresh.set(refresh_token, flow);
    mock.issued.push(access_token, refresh_token);
    return [200, { access_token, refresh_token, expires_in: 3600, id_token: jwt({ nonce: asked?.nonce }) }];
  };

  const backend = (flow, wanted) => async (raw, headers) => {
    mock.backends.push(flow);
    const token = headers.authorization?.replace('Bearer ', '');
    if (access.get(token) !== flow) return [401, { detail: `Bad token ${token}` }];
    const body = JSON.parse(raw);
    expect(headers).toMatchObject(wanted);
    expect(body).toMatchObject({ store: false, stream: true, input: expect.any(Array) });
    expect(Object.keys(body).filter((key) => NOT_TAKEN.test(key))).toEqual([]);
    expect(body.input.map(({ role }) => role)).not.toContain('system');
    const reply = await fetch(`${model.url}/v1/responses`, { method: 'POST', body: raw });
    const text = await reply.text();
    if (flow === 'browser' || !reply.ok) return [reply.status, text];
    // Codex's backend can leave the final output empty.
    return [
      200,
      text.replaceAll('response.completed', 'response.done').replace(/"output":\[.*\],"usage"/, '"output":[],"usage"'),
    ];
  };

  const routes = {
    '/api/accounts/oauth/token': tokenRoute('browser', { client_id: ISSUED_CLIENT, resource: RESOURCE }),
    '/oauth/token': tokenRoute('device', { client_id: CODEX_CLIENT }),
    '/api/accounts/deviceauth/usercode'(raw) {
      expect(JSON.parse(raw)).toEqual({ client_id: CODEX_CLIENT });
      return [200, { device_auth_id: 'device-1', user_code: 'WXYZ-1234', interval: '0.02' }];
    },
    '/api/accounts/deviceauth/token'(raw) {
      expect(JSON.parse(raw)).toEqual({ device_auth_id: 'device-1', user_code: 'WXYZ-1234' });
      mock.polls += 1;
      if (mock.polls < 3 || !mock.isCodeEntered) return [403 + (mock.polls % 2), {}];
      const [authorization_code, code_verifier] = [randomUUID(), randomUUID()];
      const redirect_uri = `${mock.url}/deviceauth/callback`;
      codes.set(authorization_code, { redirect_uri, code_challenge: challengeOf(code_verifier) });
      return [200, { authorization_code, code_verifier }];
    },
    '/v1/responses': backend('browser', {}),
    '/backend-api/codex/responses': backend('device', {
      'chatgpt-account-id': ACCOUNT,
      originator: 'harness-code',
      'session-id': expect.any(String),
      'openai-beta': 'responses=experimental',
    }),
  };

  const server = createServer(async (incoming, outgoing) => {
    const raw = Buffer.concat(await incoming.toArray().catch(() => [])).toString();
    if (!incoming.complete) return;
    try {
      const [status, body] =
        (await mock.before[incoming.url]?.(raw)) ?? (await routes[incoming.url](raw, incoming.headers));
      outgoing.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
    } catch (error) {
      faults.push(`${incoming.url}: ${error.message}`);
      outgoing.writeHead(400).end('{"error":"invalid_request"}');
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
    expect(faults).toEqual([]);
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(mock, { url, env: { HARNESS_TEST_CHATGPT_URL: url } });
}
