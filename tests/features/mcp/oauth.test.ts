import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../support/project.ts';
import { readyTerminal } from '../../support/terminal.ts';
import { withServers } from './support.ts';

/** A server that is its own authority. Each refresh token is good once. */
async function guardedServer() {
  const seen = { url: '', visits: 0, issued: 0, reused: 0, valid: '' };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, seen.url);
    const body = Buffer.concat(await request.toArray()).toString();
    const answer = (status, json, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
    if (pathname === '/register') return answer(201, { ...JSON.parse(body), client_id: 'client' });
    if (pathname === '/authorize') {
      seen.visits += 1;
      return answer(302, {}, { location: `${query.get('redirect_uri')}?code=code&state=${query.get('state')}` });
    }
    if (pathname === '/token') {
      const refresh = new URLSearchParams(body).get('refresh_token');
      if (refresh && refresh !== `refresh-${seen.issued}`)
        return answer(400, { error: 'invalid_grant', n: ++seen.reused });
      seen.valid = `access-${++seen.issued}`;
      return answer(200, { access_token: seen.valid, refresh_token: `refresh-${seen.issued}`, token_type: 'Bearer' });
    }
    if (pathname !== '/mcp') return answer(404, {});
    if (request.headers.authorization !== `Bearer ${seen.valid}`) return answer(401, {});
    const { id, method } = JSON.parse(body || '{}');
    if (id === undefined) return answer(method ? 202 : 405, {});
    const result = { protocolVersion: '2025-06-18', capabilities: {}, serverInfo: { name: 'guarded', version: '1' } };
    return answer(200, {
      jsonrpc: '2.0',
      id,
      ...(method === 'initialize' ? { result } : { error: { code: -32601, message: 'No' } }),
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(seen, { url: `http://127.0.0.1:${server.address().port}/mcp` });
}

test('a log-in happens only when asked for, is private, and is renewed once for all processes', async () => {
  const server = await guardedServer();
  const p = await withServers({ s: { type: 'http', url: server.url } });
  const env = { BROWSER: `node ${join(ROOT, 'tests/support/browser.mjs')}` };
  const mcp = async (...words) => (await p.run(['mcp', ...words], { env })).stdout;

  expect(await mcp('list')).toContain('harness mcp login s');
  expect(server.visits).toBe(0);
  expect(await mcp('login', 's')).toContain('s: connected');
  const folder = p.path('~/.harness-code/mcp/logins');
  expect(new Set(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777))).toEqual(
    new Set([0o600]),
  );

  server.valid = 'expired';
  for (const listed of await Promise.all([mcp('list'), mcp('list'), mcp('list')]))
    expect(listed).toContain(': connected');
  expect(server).toMatchObject({ visits: 1, issued: 2, reused: 0 });

  await mcp('logout', 's');
  expect(await mcp('list')).toContain('signed out');
});

test('in the terminal, a log-in ends by the browser coming back or by its last address being pasted', async () => {
  const p = await withServers({ s: { type: 'http', url: (await guardedServer()).url } });
  const t = await readyTerminal(p, [], { cols: 500, rows: 40 });
  const pages = () => t.all().match(/http:\S+\/authorize\S+/g) ?? [];

  t.say('/mcp login s');
  await t.sees('Waiting for the browser');
  await fetch(pages()[0]);
  await t.sees('s: connected');
  await t.loses('Waiting for the browser');

  t.say('/mcp login s');
  await t.sees('Waiting for the browser');
  t.paste((await fetch(pages()[1], { redirect: 'manual' })).headers.get('location'));
  await expect
    .poll(() => t.type('\r') ?? t.all(), { interval: 500, timeout: 20_000 })
    .toMatch(/s: connected[\s\S]*s: connected/);
});
