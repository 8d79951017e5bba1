import { expect, test } from 'vitest';
import { createSession } from '../../../dist/library/index.js';
import { BYPASS, call, project, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { localEverything, remoteEverything, withServers } from './support.ts';

const FEATURES = 'demo://resource/static/document/features.md';

test.each(['stdio', 'http', 'sse'])('tools, images, progress, prompts and resources work over %s', async (type) => {
  const all = type === 'stdio' ? localEverything : (await remoteEverything(type)).entry;
  const p = await withServers({ all }, [
    call('ToolSearch', { query: 'sum' }),
    [
      call('CallTool', { name: 'mcp__all__get-sum', input: { a: 2, b: 40 } }),
      call('mcp__all__get-tiny-image'),
      call('mcp__all__trigger-long-running-operation', { duration: 0.2, steps: 2 }),
      call('mcp__all__read_resource', { uri: 'demo://resource/dynamic/text/7' }),
      call('mcp__all__trigger-elicitation-request'),
    ],
    'Done.',
  ]);
  const { stderr, status } = await p.run([
    '-p',
    `/mcp__all__args-prompt Paris "@all:${FEATURES} too"`,
    BYPASS,
    '--verbose',
  ]);
  const [search, sum, , long, resource, elicited] = p.results();

  expect(status).toBe(0);
  expect(p.model.requests[0].said).toMatch(/weather in Paris/);
  expect(p.model.requests[0].said).toContain('# Everything Server - Features');
  expect(search).toContain('"name":"mcp__all__get-sum"');
  expect(sum).toContain('42');
  expect(p.model.requests[2].raw).toContain('"media_type":"image/png"');
  expect(long).toContain('completed');
  expect(stderr).toContain('1/2');
  expect(resource).toContain('Resource 7');
  expect(elicited).toMatch(/cancelled/);
});

test.each(['http', 'sse'])(
  'a call is not repeated when an %s server dies, and the next one reconnects',
  async (type) => {
    const { entry, child, port } = await remoteEverything(type);
    const p = await project({
      script: [
        call('mcp__all__trigger-long-running-operation', { duration: 60, steps: 600 }),
        () => remoteEverything(type, port).then(() => call('mcp__all__echo', { message: 'again' })),
        'Done.',
      ],
    });
    const session = await createSession({
      ...p.options,
      settings: { mcpServers: { all: entry } },
      permissionMode: 'bypassPermissions',
      onEvent: (event) => event.type === 'output' && child.kill('SIGKILL'),
    });
    await session.prompt('go');
    await session.close();
    expect(p.results()).toEqual([expect.stringContaining('was not repeated'), 'Echo: again']);
  },
);

test('in the terminal, @ completes resources, a form is filled in, and /mcp disables a server', async () => {
  const p = await withServers({ all: localEverything }, [call('mcp__all__trigger-elicitation-request'), 'Thanks.']);
  const t = await readyTerminal(p, [BYPASS], { cols: 120, rows: 40 });
  /** A dialog ignores keys that may have been meant for what was there before. */
  const press = (keys, wanted) =>
    expect.poll(() => wanted.test(t.screen()) || void t.type(keys), { interval: 700, timeout: 20_000 }).toBe(true);

  await until(() => p.exists('~/.harness-code/mcp/catalogues'));
  t.type('@all:demo://resource/static/document/fea');
  await t.sees(`all:${FEATURES}`);
  t.type(KEYS.tab);
  t.say('go');
  await t.sees(/MCP server all asks[\s\S]*\(required\)/);
  await press(KEYS.enter, /Your full, legal name/);
  t.say('Ada');
  await t.sees(/Send[\s\S]*Ada/);
  await press(KEYS.enter, /Thanks\./);
  expect(p.model.requests[0].said).toContain('# Everything Server - Features');
  expect(p.results()[0]).toContain('Name: Ada');

  t.say('/mcp');
  await t.sees(/all +connected, \d+ tools[\s\S]*Add playwright/);
  await press(KEYS.enter, /reconnect/);
  t.type(KEYS.down.repeat(3));
  await press(KEYS.enter, /all is disabled/);
});

test('on a small screen, files complete first, rows are brief, and a long form can be declined', async () => {
  const script = [
    call('ToolSearch', { query: 'mcp__all__echo' }),
    call('mcp__all__echo', { message: 'hi' }),
    call('mcp__all__trigger-elicitation-request'),
  ];
  const p = await withServers({ all: localEverything }, script, { files: { 'alpha.txt': 'x' } });
  await p.run(['mcp', 'list']);
  const t = await readyTerminal(p, [BYPASS], { cols: 80, rows: 24 });
  t.type('@al');
  await t.sees(/alpha\.txt[\s\S]*all:demo:\S+static/);
  t.type(KEYS.tab);
  t.say('go');
  await t.sees(/MCP server all asks[\s\S]*Decline/);
  expect(t.all()).toContain('all/echo message: "hi"');
  expect(t.all()).not.toContain('"description"');
});
