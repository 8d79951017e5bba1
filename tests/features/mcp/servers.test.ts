import { expect, test } from 'vitest';
import { BYPASS, call, isRunning, jsonLines, until } from '../../support/project.ts';
import { odd, traced, withServers } from './support.ts';

const TRACE = 'trace';
const go = (p, ...flags) => p.run(['-p', 'go', ...flags]);

test('a silent or broken server holds up neither a request nor a call to another', async () => {
  const p = await withServers(
    {
      slow: odd('slow', { MODE: 'silent' }),
      gone: { command: 'no-such-program' },
      bad: { args: [] },
      good: odd('good'),
    },
    [call('mcp__good__who'), call('mcp__gone__who'), 'Done.'],
  );
  const { stdout, stderr } = await go(p, BYPASS, '--output-format', 'stream-json');
  expect(p.model.requests[0].said).toContain('slow (connecting)');
  expect(p.results()[0]).toBe('good');
  expect(p.model.requests[1].raw).toContain('ODD-INSTRUCTIONS');
  expect(p.model.requests[2].raw).toMatch(/gone \(not connected: Could not start no-such-program/);
  expect(stderr).toMatch(/bad .* needs a "command"[\s\S]*gone is not connected/);
  expect(jsonLines(stdout)[0].mcp_servers).toContainEqual({ name: 'bad', status: 'failed' });
  expect(jsonLines(stdout)[0].mcp_servers).toContainEqual({ name: 'slow', status: 'pending' });
});

test('a command that needs no server starts none, and one in a huge ~/.claude.json is found when called', async () => {
  const p = await withServers({}, [call('mcp__s__who'), 'Done.'], {
    files: { '~/.claude.json': { history: 'x'.repeat(3_000_000), mcpServers: { s: odd('found', { TRACE }) } } },
  });
  await p.run(['-p', '/help']);
  expect(traced(p)).toEqual([]);
  await go(p, BYPASS);
  expect(p.results()).toEqual(['found']);
});

test('a server that never answers is named when its time is up', async () => {
  const p = await withServers({ slow: odd('slow', { MODE: 'silent' }) });
  expect((await p.run(['mcp', 'list'], { env: { MCP_TIMEOUT: '200' } })).stdout).toMatch(
    /slow.*did not answer within 0.2s/,
  );
});

test('a crash fails the call in flight, and the next call starts the server again', async () => {
  const p = await withServers({ s: odd('back', { TRACE }) }, [call('mcp__s__crash'), call('mcp__s__who'), 'Done.']);
  await go(p, BYPASS);
  expect(p.results()).toEqual([expect.stringMatching(/exited with status 3.*not repeated/), 'back']);
  expect(traced(p).filter((line) => line === 'crash')).toHaveLength(1);
});

test('an interrupt cancels the call, and a stubborn server loses its input, then gets TERM, then KILL', async () => {
  const p = await withServers({ s: odd('s', { TRACE, MODE: 'stubborn' }) }, [call('mcp__s__hang')]);
  const { child, ended } = p.start(['-p', 'go', BYPASS]);
  await until(() => traced(p).includes('hang'));
  child.kill('SIGINT');
  await ended;
  expect(traced(p).slice(-3).sort()).toEqual(['TERM', 'input closed', 'notifications/cancelled']);
  expect(isRunning(Number(traced(p)[0].slice(4)))).toBe(false);
});

test('a changed list reaches the model, and a huge result is cut', async () => {
  const isListed = (p) => traced(p).filter((line) => line === 'tools/list').length === 2;
  const p = await withServers({ s: odd('s', { TRACE }) }, [
    call('mcp__s__grow'),
    () => until(() => isListed(p)).then(() => call('mcp__s__flood')),
    call('mcp__s__grown'),
    'Done.',
  ]);
  await go(p, BYPASS);
  expect(p.results()[1]).toContain('left out');
  expect(p.results()[2]).toBe('called grown');
});

test('a server that speaks only the newest revision works', async () => {
  const p = await withServers({ s: odd('new', { MODE: 'modern' }) }, [call('mcp__s__who'), 'Done.']);
  await go(p, BYPASS);
  expect(p.results()).toEqual(['new']);
});

test('alwaysLoad tools are in the first request of the next session, with legal names and schemas', async () => {
  const p = await withServers({ s: { ...odd(), alwaysLoad: true } }, [
    [call('mcp__s__either', { id: 1 }), call('mcp__s__preset')],
    'Done.',
  ]);
  await p.run(['mcp', 'list']);
  await go(p, BYPASS);
  const tools = p.model.requests[0].body.tools.filter(({ name }) => name.startsWith('mcp__'));
  const named = (name) => tools.find((tool) => tool.name === `mcp__s__${name}`);
  expect(tools).toHaveLength(12);
  expect(tools.filter(({ name }) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
  expect(named('either').input_schema.anyOf).toBeUndefined();
  expect(named('either').description).toContain('"anyOf"');
  expect(named('nested').input_schema.properties).toEqual({ at: { type: 'array', items: {} } });
  expect(p.results()).toEqual(['called either', 'called preset']);
});

test('the tools of many servers cost the first request a short index, and a search finds any of them', async () => {
  const names = Array.from({ length: 3 }, (_, at) => `server${at}`);
  const servers = Object.fromEntries(names.map((name) => [name, odd(name, { MORE_TOOLS: '300' })]));
  const p = await withServers(servers, [call('ToolSearch', { query: 'mcp__server2__more299' }), 'Done.']);
  await p.run(['mcp', 'list']);
  await go(p);
  expect(p.model.requests[0].raw.length).toBeLessThan(16_000);
  expect(p.model.requests[0].raw).toContain('server2');
  expect(p.results()[0]).toContain('About more299.');
});

test('rules written with full names cover shortened ones', async () => {
  const server = `server-${'y'.repeat(60)}`;
  const aliasIn = (request) => JSON.parse(request.result.split('\n')[0]).name;
  const p = await withServers({ [server]: odd('long') }, [
    call('ToolSearch', { query: 'who' }),
    (request) => call(aliasIn(request)),
    call('ToolSearch', { query: 'long_x' }),
    'Done.',
  ]);
  await go(p, '--allowedTools', `mcp__${server}`, '--disallowedTools', `mcp__${server}__long_${'x'.repeat(70)}`);
  expect(p.results().slice(1)).toEqual(['long', expect.stringContaining('No tool matches')]);
});

test('readOnlyHint lets calls run together and be asked for in plan mode, and approves nothing', async () => {
  const script = [[call('mcp__s__meet'), call('mcp__s__meet'), call('mcp__s__who')], 'Done.'];
  const p = await withServers({ s: odd() }, [...script, ...script]);
  await go(p, '--plan', '--allowedTools', 'mcp__s');
  expect(p.results()).toEqual(['met', 'met', expect.stringMatching(/^Refused.*plan/)]);
  await go(p);
  expect(p.results()[0]).toContain('needs approval');
});
