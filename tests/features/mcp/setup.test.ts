// biome-ignore-all lint/suspicious/noTemplateCurlyInString: entries have variables of their own
import { expect, test } from 'vitest';
import { BYPASS, call, project } from '../../support/project.ts';
import { ODD, odd, withServers } from './support.ts';

/** An entry that fails at once, and shows in a list where it came from. */
const from = (place) => ({ command: `from-${place}` });
const list = async (p, ...flags) => (await p.run(['mcp', 'list', ...flags])).stdout;

test('.mcp.json waits for trust, and again after it changes', async () => {
  const p = await withServers({ mine: from('user') }, [], {
    files: {
      '.mcp.json': { mcpServers: { s: odd('s', { TRACE: 'trace' }), mine: from('project') } },
      '.claude/settings.json': { enableAllProjectMcpServers: true },
    },
  });
  expect(await list(p)).toMatch(/from-user[\s\S]*s \(project\): off: this folder is not trusted/);
  expect(p.exists('trace')).toBe(false);
  await p.run(['trust']);
  expect(await list(p)).toMatch(/from-project[\s\S]*s \(project\): connected, 12 tools/);
  p.write('.mcp.json', { mcpServers: { s: odd('s', { TRACE: 'other' }) } });
  expect(await list(p)).toContain('not trusted');
});

test.each([
  ['small', 0, 2],
  ['large', 2000, 2],
  ['large and on one line', 2000, 0],
])('whole entries win by scope, with a ~/.claude.json that is %s', async (_size, others, indent) => {
  const p = await project({
    files: { '.mcp.json': { mcpServers: { b: from('project'), c: from('project'), e: from('project') } } },
  });
  const history = Array.from({ length: others }, (_, at) => [`/p/${at}`, { mcpServers: { z: from('x'.repeat(99)) } }]);
  const here = {
    mcpServers: { c: from('local'), d: from('local') },
    disabledMcpjsonServers: ['e'],
    disabledMcpServers: ['f'],
  };
  const mcpServers = { a: from('user'), b: { ...from('user'), args: ['left-over'] }, f: from('user') };
  p.write(
    '~/.claude.json',
    JSON.stringify({ projects: { ...Object.fromEntries(history), [p.cwd]: here }, mcpServers }, null, indent),
  );
  const listed = await list(p, '--trust', '--mcp-config', JSON.stringify({ mcpServers: { d: from('flag') } }));
  expect(listed.match(/(?<=^ {2}from-).*/gm)).toEqual(['user', 'project', 'local', 'flag', 'project', 'user']);
  expect(listed.match(/^\w(?= .*: off)/gm)).toEqual(['e', 'f']);
});

test('--strict-mcp-config leaves only the given servers, whose variables are filled in', async () => {
  const entry = { command: process.execPath, args: [ODD, '${WHO}-${ABSENT:-default}-${UNSET}'] };
  const p = await withServers({ mine: from('user') }, [call('mcp__s__who'), 'Done.'], {
    files: { 'servers.json': `\ufeff// Mine\r\n${JSON.stringify({ mcpServers: { s: entry } })}` },
  });
  const flags = ['--mcp-config', 'servers.json', '--strict-mcp-config', BYPASS];
  const { stderr } = await p.run(['-p', 'go', ...flags], { env: { WHO: 'me' } });
  expect(p.results()).toEqual(['me-default-${UNSET}']);
  expect(stderr).toContain('not set: UNSET');
  expect(p.model.requests[0].said).not.toContain('mine');
});

test("a plugin's server has Claude Code's name", async () => {
  const p = await project({
    script: [call('mcp__plugin_kit_s__who'), 'Done.'],
    files: {
      'kit/.claude-plugin/plugin.json': { name: 'kit' },
      'kit/.mcp.json': { mcpServers: { s: odd('${CLAUDE_PLUGIN_ROOT}') } },
    },
  });
  await p.run(['-p', 'go', '--plugin-dir', 'kit', BYPASS]);
  expect(p.results()).toEqual([p.path('kit')]);
});

test('servers are added, disabled and removed from the shell, and no secret is printed', async () => {
  const p = await project();
  const mcp = async (...words) => Object.values(await p.run(['mcp', ...words])).join('\n');
  await mcp(
    'add',
    '-e',
    'API_TOKEN=hunter22',
    'A=1',
    '--scope=project',
    's',
    '--',
    process.execPath,
    ODD,
    '--api-key',
    'hunter22',
  );
  await mcp(
    'add',
    '-s',
    'user',
    '-t',
    'http',
    'web',
    `${p.model.url}/mcp?key=hunter22`,
    '-H',
    'Authorization: Bearer hunter22',
  );
  expect(JSON.parse(p.read('.mcp.json'))).toEqual({
    mcpServers: {
      s: {
        type: 'stdio',
        command: process.execPath,
        args: [ODD, '--api-key', 'hunter22'],
        env: { API_TOKEN: 'hunter22', A: '1' },
      },
    },
  });
  expect(p.read('~/.harness-code/config.json')).toContain('"Authorization": "Bearer hunter22"');
  await mcp('disable', 'web');

  const said = (await mcp('list')) + (await mcp('get', 'web')) + (await mcp('logs', 's'));
  expect(said).toMatch(/s \(project\): connected[\s\S]*web \(user\): off[\s\S]*Started with …/);
  expect(said).not.toContain('hunter22');
  expect(await mcp('add-json', '-s', 'project', 's', '{"command":"x"}')).toContain('already has');
  expect(await mcp('remove', 's')).toContain('Removed s');
  expect(JSON.parse(p.read('.mcp.json'))).toEqual({ mcpServers: {} });
});

test('the doctor names a broken file and a server that dies, with its last words', async () => {
  const dies = { command: process.execPath, args: ['-e', 'throw new Error("no database")'] };
  const p = await withServers({ dies, good: odd() }, ['OK', 'OK'], { files: { '.mcp.json': '{"mcpServers": {' } });
  const { stdout } = await p.run(['doctor']);
  expect(stdout).toMatch(/broken +MCP +.*\.mcp\.json:1/);
  expect(stdout).toMatch(/broken +MCP dies .*status 1 \(Error: no database\)/);
  expect(stdout).toMatch(/ok +MCP good/);
});
