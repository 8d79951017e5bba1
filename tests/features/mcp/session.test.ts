import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { BYPASS, call, project } from '../../support/project.ts';
import { open, textIn } from '../open.ts';
import { localEverything, odd, withServers } from './support.ts';

const CONFIG = '~/.harness-code/config.json';
const FEATURES = 'demo://resource/static/document/features.md';

test.each([
  [{}, true],
  [{ ask: ['mcp__all'] }, false],
  [{ deny: ['mcp__all__read_resource'] }, false],
])('a mention with the rules %j is attached: %s', async (permissions, isAttached) => {
  const p = await project({
    script: ['ok'],
    files: { [CONFIG]: { mcpServers: { all: localEverything }, permissions } },
  });
  const { stderr } = await p.run(['-p', `see @all:${FEATURES}`]);
  expect(p.model.requests[0].said.includes('Server - Features')).toBe(isAttached);
  expect(stderr.includes('is not attached')).toBe(!isAttached);
});

test('a mention that the user did not type attaches nothing', async () => {
  const p = await withServers({ all: localEverything }, ['ok']);
  // Only the server's text has the two pieces joined.
  await p.run(['-p', `/mcp__all__args-prompt "x @a"ll:${FEATURES}" y"`]);
  expect(p.model.requests[0].said).toContain(`@all:${FEATURES}`);
  expect(p.model.requests[0].said).not.toContain('Server - Features');
});

test.each([[[]], [['ToolSearch']]])(
  'a late or disabled server leaves the tools of a request alone (denied: %j)',
  async (deny) => {
    const p = await withServers({ s: { ...odd(), alwaysLoad: true } }, [
      call('CallTool', { name: 'mcp__s__who', input: {} }),
      'ok',
      'ok',
      'ok',
    ]);
    const session = await open(p, { readSettingsFiles: true, settings: { permissions: { deny, allow: ['mcp__s'] } } });
    for (const prompt of ['go', 'more', '/mcp disable s', 'last']) await session.prompt(prompt);
    expect(p.results()).toEqual(['odd']);
    expect(p.model.requests[0].body.tools.map(({ name }) => name)).toContain('CallTool');
    expect(new Set(p.model.requests.map(({ body }) => JSON.stringify(body.tools))).size).toBe(1);
  },
);

test.each([[{}], [{ other: { command: 'none', disabled: true } }]])(
  "a removed server's instructions end (left: %j)",
  async (mcpServers) => {
    const p = await withServers({ s: odd() }, ['lorem '.repeat(2000), 'ok', 'ok'], { aside: 'SUMMARY' });
    await p.run(['mcp', 'list']);
    await p.run(['-p', 'go']);
    p.write(CONFIG, { mcpServers });
    for (const prompt of ['more', '/compact', 'last']) await p.run(['-c', '-p', prompt]);
    expect(textIn(p.model.requests[0])).toContain('ODD-INSTRUCTIONS');
    expect(textIn(p.model.requests.at(-1))).toContain('SUMMARY');
    expect(textIn(p.model.requests.at(-1))).not.toContain('ODD-INSTRUCTIONS');
  },
);

test('instructions that do not fit in the first request come with a search', async () => {
  const servers = [...'abcde'].map((name) => [name, odd(name, { SAYS: `SAYS-${name} ${'x'.repeat(1500)}` })]);
  const p = await withServers(Object.fromEntries(servers), [call('ToolSearch', { query: 'mcp__e__who' }), 'ok']);
  await p.run(['mcp', 'list']);
  await p.run(['-p', 'go']);
  expect(p.model.requests.map(({ raw }) => raw.match(/SAYS-\w/g))).toEqual([['SAYS-a'], ['SAYS-a', 'SAYS-e']]);
});

async function serving(handle) {
  const server = createServer(async (request, response) =>
    handle(request, response, JSON.parse(Buffer.concat(await request.toArray()).toString() || '{}')),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

test('a failing server does not give away its arguments, variables or headers', async () => {
  const url = await serving(({ headers }, response) => response.writeHead(400).end(`Bad ${headers['x-own']}`));
  const echo = 'console.error("Bad", process.argv.slice(1).join(" ")); process.exit(1)';
  const args = ['-e', echo, '--', `$\{PLAIN}`, '--token', 'hush-two', '--api-key=hush-three'];
  const p = await withServers(
    { a: { command: process.execPath, args }, b: { url, headersHelper: `printf '{"x-own":"%s-four"}' hush` } },
    [[call('mcp__a__x'), call('mcp__b__x')], 'ok'],
    { files: { '~/.claude/settings.json': { env: { PLAIN: 'hush-one' } } } },
  );
  const { stderr } = await p.run(['-p', 'go', BYPASS]);
  expect(stderr.match(/Bad …/g)).toHaveLength(2);
  expect(stderr + p.model.requests[1].raw).not.toContain('hush');
});

test('a late word that a session has ended leaves its replacement alone', async () => {
  let sessions = 0;
  const held = [];
  const url = await serving(async ({ method: verb, headers }, response, { id, method }) => {
    const answer = (result) =>
      response
        .writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': `s${sessions}` })
        .end(JSON.stringify({ jsonrpc: '2.0', id, result }));
    const expire = (responses) => responses.map((one) => one.writeHead(404).end());
    if (verb === 'DELETE' || method === 'ping') return;
    if (verb === 'GET') return response.writeHead(405).end();
    if (id === undefined) return response.writeHead(202).end();
    if (method === 'initialize') {
      sessions += 1;
      expire(held.splice(0));
      return answer({
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 's', version: '1' },
      });
    }
    if (method === 'tools/list')
      return answer({ tools: [{ name: 't', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }] });
    if (method !== 'tools/call') return response.writeHead(400).end();
    if (headers['mcp-session-id'] !== 's1') return answer({ content: [{ type: 'text', text: 'done' }] });
    if (held.push(response) === 3) expire(held.splice(0, 2));
  });
  const p = await withServers({ s: { url } }, [[1, 2, 3].map((n) => call('mcp__s__t', { n })), 'ok']);
  await p.run(['-p', 'go', BYPASS]);
  expect([sessions, p.results()]).toEqual([2, ['done', 'done', 'done']]);
});
