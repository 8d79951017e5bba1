import { createServer } from 'node:http';
import { createSession, defineTool, runAgent } from 'harness-code';
import { expect, onTestFinished, test } from 'vitest';
import { BYPASS, call, project, until } from '../../support/project.ts';
import { hooked, on, prints, RECORD, specific } from './support.ts';

const touch = call('Bash', { command: 'touch a' });

test('with args there is no shell', async () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the hook's own placeholder
  const args = ['${CLAUDE_PROJECT_DIR}/$(echo a); b'];
  const p = await hooked({ SessionStart: [on('', { type: 'command', command: 'touch', args })] }, { script: ['ok'] });
  await p.run(['-p', 'go']);
  expect(p.exists('$(echo a); b')).toBe(true);
});

test('an async hook holds nothing up, and what it finds reaches the model later', async () => {
  const output = prints({ systemMessage: 'FINISHED', ...specific('PreToolUse', { additionalContext: 'LATE' }) });
  const command = `until [ -e a ]; do sleep 0.02; done; ${output}`;
  const p = await hooked({ PreToolUse: [on('', { command, async: true })] }, { script: [touch, 'ok', 'ok'] });
  const events = [];
  const onEvent = (event) => events.push(event);
  const session = await createSession({
    ...p.options,
    readSettingsFiles: true,
    permissionMode: 'bypassPermissions',
    onEvent,
  });
  await session.prompt('go');
  await until(() => events.some(({ text }) => text?.includes('FINISHED')));
  await session.prompt('more');
  await session.close();
  expect(p.model.requests[2].raw).toContain('LATE');
});

test('an http hook posts the input with only the allowed variables, and obeys the answer', async () => {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ headers: request.headers, body: JSON.parse(Buffer.concat(await request.toArray())) });
    response.statusCode = request.url === '/down' ? 500 : 200;
    response.end(
      JSON.stringify(specific('PreToolUse', { permissionDecision: 'deny', permissionDecisionReason: request.url })),
    );
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const hooks = ['/policy', '/down'].map((path) => ({
    type: 'http',
    url: `http://127.0.0.1:${server.address().port}${path}`,
    headers: { 'x-who': '$SHOWN-$KEPT' },
    allowedEnvVars: ['SHOWN'],
  }));
  const p = await hooked({ PreToolUse: [on('', ...hooks)] }, { script: [touch, 'ok'] });
  const { stderr } = await p.run(['-p', 'go', BYPASS], { env: { SHOWN: 'me', KEPT: 'private' } });
  expect(posts[0]).toMatchObject({ headers: { 'x-who': 'me-' }, body: { tool_name: 'Bash' } });
  expect([p.results()[0], stderr]).toEqual([
    expect.stringContaining('blocked it: /policy.'),
    expect.stringContaining('answered 500'),
  ]);
});

test('a prompt hook has a model judge the event', async () => {
  const p = await hooked(
    { PreToolUse: [on('Bash', { type: 'prompt', prompt: 'Is $ARGUMENTS tidy?' })] },
    { script: [touch, 'ok'], aside: 'Hmm {so}.\n```json\n{"ok": false, "reason": "UNTIDY"}\n```' },
  );
  await p.run(['-p', 'go', BYPASS]);
  expect(p.model.asides[0].said).toMatch(/^Is \{.*touch a.*\} tidy\?$/);
  expect([p.exists('a'), p.results()[0]]).toEqual([false, expect.stringContaining('UNTIDY')]);
});

test("an agent hook looks around under the user's guards, and sets off no further agent", async () => {
  const agent = { type: 'agent', prompt: 'Check the notes.' };
  const p = await hooked(
    { PreToolUse: [on('', agent, RECORD)], SubagentStart: [on('', agent)], SubagentStop: [on('', agent)] },
    {
      files: { notes: 'FROZEN' },
      script: [
        touch,
        call('Read', { file_path: 'notes' }),
        ({ result }) => JSON.stringify({ ok: false, reason: result }),
        'ok',
      ],
    },
  );
  await p.run(['-p', 'go', BYPASS]);
  expect([p.model.requests.length, p.results()[0]]).toEqual([4, expect.stringContaining('FROZEN')]);
  expect(
    p
      .seen()
      .map((input) => input.tool_name)
      .sort(),
  ).toEqual(['Bash', 'Read']);
});

test('an mcp_tool hook calls its tool with parts of the event, and not for its own call', async () => {
  const scan = defineTool({
    name: 'mcp__guard__scan',
    description: 'Scans',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
    prepare: ({ text }) => ({
      summary: 'scan',
      run: () => JSON.stringify({ decision: 'block', reason: `saw ${text}` }),
    }),
  });
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the hook's own placeholder
  const hook = { type: 'mcp_tool', server: 'guard', tool: 'scan', input: { text: '${tool_input.command}' } };
  const p = await project({ script: [touch, 'ok'] });
  await runAgent('go', { ...p.options, tools: [scan], settings: { hooks: { PreToolUse: [on('', hook)] } } });
  expect(p.results()[0]).toContain('saw touch a');
});

test('functions given to the library are hooks, and one that hangs is told to stop', async () => {
  const p = await project({
    script: [call('Bash', { command: 'touch a' }, 'the_id'), call('Read', { file_path: '.' }), 'ok'],
  });
  const seen = [];
  const allow = async ({ tool_input }, id) => {
    seen.push(tool_input.command, id);
    return specific('PreToolUse', { permissionDecision: 'allow' });
  };
  const hang = (_input, _id, { signal }) =>
    new Promise(() => signal.addEventListener('abort', () => seen.push('stopped')));
  const hooks = { PreToolUse: [on('Bash', allow), { ...on('Read', hang), timeout: 0.05, onFailure: 'block' }] };
  await runAgent('go', { ...p.options, hooks });
  expect([p.exists('a'), seen, p.results()[1]]).toEqual([
    true,
    ['touch a', 'the_id', 'stopped'],
    expect.stringContaining('took over'),
  ]);
  await expect(runAgent('go', { ...p.options, hooks: { PreTool: [] } })).rejects.toThrow('PreToolUse');
});
