import { createSdkMcpServer, tool } from '@anthropic-ai/claude-agent-sdk';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { need } from '../../support/programs.ts';
import { call, project, until } from '../../support/project.ts';
import { agent, chat, isResult, messagesOf } from './support.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const write = (file_path, id = undefined) => call('Write', { file_path, content: 'x' }, id);
const toolsOf = (request) => request.body.tools?.map(({ name }) => name) ?? [];

test('a query streams its reply, runs a tool and ends with a result', async () => {
  const p = await project({
    files: { 'note.txt': 'hello\n' },
    script: [{ text: 'Let me look.', pieceLength: 4, ...call('Read', { file_path: 'note.txt' }, 'call_a') }, 'Hello.'],
  });
  const messages = await messagesOf(
    agent(p, 'read it', { includePartialMessages: true, systemPrompt: 'Be brief.', tools: ['Read', 'Grep'] }),
  );

  expect(messages.filter(({ type }) => type !== 'stream_event')).toMatchObject([
    { type: 'system', subtype: 'init', cwd: p.cwd, tools: ['Read', 'Grep'] },
    { type: 'assistant', message: { content: [{ text: 'Let me look.' }] }, parent_tool_use_id: null },
    { type: 'assistant', message: { content: [{ type: 'tool_use', id: 'call_a', name: 'Read' }] } },
    { type: 'user', message: { content: [{ tool_use_id: 'call_a', content: expect.stringContaining('hello') }] } },
    { type: 'assistant' },
    { type: 'result', subtype: 'success', result: 'Hello.', num_turns: 2 },
  ]);
  const events = messages.flatMap(({ event }) => event ?? []);
  expect(events.slice(0, 11)).toMatchObject([
    { type: 'message_start', message: { id: messages.find(({ type }) => type === 'assistant').message.id } },
    { type: 'content_block_start', index: 0 },
    ...['Let ', 'me l', 'ook.'].map((text) => ({ index: 0, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index: 0 },
    { index: 1, content_block: { type: 'tool_use', id: 'call_a' } },
    { index: 1, delta: { partial_json: '{"file_path":"note.txt"}' } },
    { type: 'content_block_stop', index: 1 },
    { type: 'message_delta', delta: { stop_reason: 'tool_use' } },
    { type: 'message_stop' },
  ]);
  expect(p.model.requests[0].system).toMatch(/^Be brief\./);
  expect(toolsOf(p.model.requests[0])).toEqual(['Read', 'Grep']);
});

test('canUseTool allows, refuses and rewrites calls, and rules still bind what it rewrites', async () => {
  const names = ['kept', 'refused', 'moved', 'sneaked', 'broken', 'always'];
  const p = await project({ script: [...names.map((name) => write(name, name)), write('always'), 'Done.'] });
  const asked = [];
  const canUseTool = async (_tool, input, { toolUseID, suggestions }) => {
    asked.push(input.file_path);
    if (toolUseID === 'broken') throw new Error('no dialog');
    if (toolUseID === 'refused') return { behavior: 'deny', message: 'not that one' };
    const file_path = { moved: 'elsewhere', sneaked: 'secret' }[toolUseID] ?? input.file_path;
    const updatedPermissions = toolUseID === 'always' ? suggestions : undefined;
    return { behavior: 'allow', updatedInput: { ...input, file_path }, updatedPermissions };
  };
  const messages = await messagesOf(agent(p, 'write', { canUseTool, disallowedTools: ['Edit(secret)'] }));

  expect(asked).toEqual(names.map(p.path));
  expect([...names, 'elsewhere', 'secret'].filter((name) => p.exists(name))).toEqual(['kept', 'always', 'elsewhere']);
  expect(p.results()[1]).toContain('not that one');
  expect(p.results()[4]).toContain('no dialog');
  expect(messages.at(-1).permission_denials.map((denial) => denial.tool_use_id)).toEqual([
    'refused',
    'sneaked',
    'broken',
  ]);
});

test('questions and plans reach canUseTool', async () => {
  const options = [{ label: 'Red' }, { label: 'Blue' }];
  const p = await project({
    script: [
      call('AskUserQuestion', { questions: [{ question: 'Which colour?', options }] }),
      call('ExitPlanMode', { plan: 'Paint it.' }),
      write('paint'),
      'Painted.',
    ],
  });
  const asked = [];
  const canUseTool = async (name, input) => {
    asked.push([name, input]);
    if (name === 'AskUserQuestion')
      return { behavior: 'allow', updatedInput: { ...input, answers: { 'Which colour?': 'Blue' } } };
    return {
      behavior: 'allow',
      updatedPermissions: [{ type: 'setMode', mode: 'acceptEdits', destination: 'session' }],
    };
  };
  await messagesOf(agent(p, 'plan', { canUseTool, permissionMode: 'plan' }));

  expect(asked).toMatchObject([
    ['AskUserQuestion', { questions: [{ question: 'Which colour?', multiSelect: false, options }] }],
    ['ExitPlanMode', { plan: 'Paint it.' }],
  ]);
  expect(p.results()[0]).toContain('Blue');
  expect(p.exists('paint')).toBe(true);
});

test('hooks and MCP servers run in the client', async () => {
  const p = await project({ script: [call('mcp__sums__add', { a: 2, b: 3 }), write('guarded'), 'Five.'] });
  const add = tool('add', 'Adds', { a: z.number(), b: z.number() }, async ({ a, b }) => ({
    content: [{ type: 'text', text: `It is ${a + b}.` }],
  }));
  const saying = (hookEventName, output) => async () => ({ hookSpecificOutput: { hookEventName, ...output } });
  const messages = await messagesOf(
    agent(p, 'add', {
      mcpServers: { sums: createSdkMcpServer({ name: 'sums', tools: [add] }), absent: { command: './absent' } },
      allowedTools: ['mcp__sums__add', 'Write', 'Edit'],
      includeHookEvents: true,
      hooks: {
        UserPromptSubmit: [{ hooks: [saying('UserPromptSubmit', { additionalContext: 'It is Tuesday.' })] }],
        PreToolUse: [
          {
            matcher: 'Write',
            onFailure: 'block',
            hooks: [saying('PreToolUse', { permissionDecision: 'deny', permissionDecisionReason: 'read only' })],
          },
        ],
      },
    }),
  );

  expect(messages[0].mcp_servers).toEqual(
    expect.arrayContaining([{ name: 'sums', status: 'connected' }, expect.objectContaining({ name: 'absent' })]),
  );
  expect(toolsOf(p.model.requests[0])).toContain('mcp__sums__add');
  expect(p.model.requests[0].said).toContain('It is Tuesday.');
  expect(p.results()).toEqual([expect.stringContaining('It is 5.'), expect.stringContaining('read only')]);
  expect(p.exists('guarded')).toBe(false);
  expect(messages.filter(({ subtype }) => subtype === 'hook_response')).toMatchObject([
    { hook_event: 'UserPromptSubmit', outcome: 'success' },
    { hook_event: 'PreToolUse', outcome: 'success' },
  ]);
});

test('an open session is interrupted, changes model and mode, takes images, and runs commands', async () => {
  const todos = [
    { content: 'Look', status: 'completed', activeForm: 'Looking' },
    { content: 'Tell', status: 'pending', activeForm: 'Telling' },
  ];
  const p = await project({ script: [write('waiting')] });
  let withdrawn: AbortSignal;
  const canUseTool = (_name, _input, { signal }) => {
    withdrawn = signal;
    return new Promise(() => {});
  };
  const { running, say } = chat(p, { canUseTool });
  expect(await running.supportedCommands()).toContainEqual(expect.objectContaining({ name: 'compact' }));
  expect(await running.supportedModels()).toContainEqual(expect.objectContaining({ value: 'claude-sonnet-5-5' }));

  const first = say('write');
  await until(() => withdrawn);
  await running.interrupt();
  expect((await first).at(-1)).toMatchObject({ subtype: 'error_during_execution', reason: 'interrupted' });
  expect(withdrawn.aborted).toBe(true);

  await running.setModel('claude-haiku-4-5');
  await running.setPermissionMode('acceptEdits');
  await expect(running.setPermissionMode('bypassPermissions')).rejects.toThrow('--allow-dangerously-skip-permissions');
  await expect(running.rewindFiles('id')).rejects.toThrow('"rewind_files" is not supported');
  p.model.add(call('TodoWrite', { todos }), write('free'), 'A dot.', 'A dot.');
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } };
  const second = await say([{ type: 'text', text: 'What is it?' }, image]);
  expect(p.model.requests.at(-1).body.model).toBe('claude-haiku-4-5');
  expect(p.model.requests.at(-1).raw).toContain(PIXEL);
  expect([p.exists('waiting'), p.exists('free')]).toEqual([false, true]);
  expect(second).toContainEqual(
    expect.objectContaining({ subtype: 'panel', content: expect.stringContaining('Tell') }),
  );

  expect(await say('/cost')).toContainEqual(expect.objectContaining({ subtype: 'local_command_output' }));
  expect((await say('/compcat')).at(-1)).toMatchObject({
    is_error: true,
    result: expect.stringContaining('/compact?'),
  });
  expect((await say('/clear')).at(-1).session_id).not.toBe(second.at(-1).session_id);
  p.model.add('Anew.');
  await say('again');
  expect(p.model.requests.at(-1).raw).not.toContain('What is it?');
  expect(p.model.requests.at(-1).body.model).toBe('claude-haiku-4-5');
});

test("the client's agents run, and their messages name the call that started them", async () => {
  const p = await project({
    files: { 'note.txt': 'hello\n' },
    script: [
      call('Agent', { subagent_type: 'reader', description: 'Read', prompt: 'Read the note' }, 'call_agent'),
      call('Read', { file_path: 'note.txt' }),
      'It says hello.',
      'Done.',
    ],
  });
  const agents = { reader: { description: 'Reads notes', prompt: 'You read notes.', tools: ['Read'] } };
  const messages = await messagesOf(agent(p, 'go', { agents, forwardSubagentText: true }));

  expect(messages[0].agents).toContain('reader');
  expect(p.model.requests[1].system).toContain('You read notes.');
  expect(toolsOf(p.model.requests[1])).toEqual(['Read']);
  expect(messages.filter((message) => message.parent_tool_use_id === 'call_agent')).toMatchObject(
    ['tool_use', 'tool_result', 'text'].map((type) => ({ message: { content: [{ type }] } })),
  );
});

test('a query outlasts an agent in the background, which can still be approved', async () => {
  let hasResult = false;
  const step = async ({ system, said, result }) => {
    if (!system.includes('You write.')) return result || /Written/.test(said) ? 'Noted.' : start;
    await until(() => hasResult);
    return result ? 'Written.' : write('late');
  };
  const start = call('Agent', { subagent_type: 'writer', description: 'W', prompt: 'Write', run_in_background: true });
  const p = await project({ script: Array(5).fill(step) });
  const agents = { writer: { description: 'Writes', prompt: 'You write.' } };
  const results = [];
  for await (const message of agent(p, 'go', { agents, canUseTool: async () => ({ behavior: 'allow' }) })) {
    if (isResult(message)) hasResult = results.push(message) > 0;
  }
  expect(results).toMatchObject([{ is_error: false }, { is_error: false }]);
  expect(p.exists('late')).toBe(true);
});

test('a session takes the id that it is given, and resumes at an earlier message with structured output', async () => {
  const sessionId = '7c9e6679-7425-40de-944b-e07fc1f90ae7';
  const p = await project({
    files: { 'note.txt': 'later\n' },
    script: [
      { text: 'First.', ...call('Glob', { pattern: '*' }) },
      'Dropped.',
      call('StructuredOutput', { count: 'one' }),
      call('StructuredOutput', { count: 1 }),
      'Done.',
    ],
  });
  const earlier = await messagesOf(agent(p, 'one', { sessionId }));
  const schema = { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] };
  const later = await messagesOf(
    agent(p, 'two', {
      resume: sessionId,
      resumeSessionAt: earlier.find(({ type }) => type === 'user').uuid,
      outputFormat: { type: 'json_schema', schema },
    }),
  );

  expect(later.at(-1)).toMatchObject({ session_id: sessionId, subtype: 'success', structured_output: { count: 1 } });
  expect(p.model.requests.at(-1).raw).toContain('First.');
  expect(p.model.requests.at(-1).raw).not.toContain('Dropped.');
});

test("settingSources leaves out the other scopes' instructions and rules", async () => {
  const p = await project({
    files: {
      'CLAUDE.md': 'The project speaks.',
      '~/.claude/CLAUDE.md': 'The user speaks.',
      '~/.claude/settings.json': { permissions: { allow: ['Edit'] } },
    },
    script: [write('file'), 'Done.'],
  });
  await messagesOf(agent(p, 'go', { settingSources: ['project'] }));
  expect(p.model.requests[0].raw).toContain('The project speaks.');
  expect(p.model.requests[0].raw).not.toContain('The user speaks.');
  expect(p.exists('file')).toBe(false);
});

test.runIf(process.platform === 'linux')(
  'the sandbox option confines commands, even under a bypass',
  async (context) => {
    need('bwrap', context);
    const p = await project({ script: [call('Bash', { command: 'touch inside ~/outside' }), 'Done.'] });
    const bypass = { permissionMode: 'bypassPermissions', allowDangerouslySkipPermissions: true };
    await messagesOf(agent(p, 'go', { ...bypass, sandbox: { enabled: true }, settingsDelivery: 'initialize' }));
    expect([p.exists('inside'), p.exists('~/outside')]).toEqual([true, false]);
  },
);

test.each([
  [{ managedSettings: { permissions: { deny: ['Bash'] } } }, '--managed-settings is not supported'],
  [{ toolAliases: { Bash: 'mcp__box__bash' } }, 'toolAliases is not supported'],
  [
    { sandbox: { enabled: true, network: { denyAll: true } }, settingsDelivery: 'initialize' },
    'is a limit that the sandbox does not have',
  ],
])('a limit that cannot be kept stops the query before the model is asked: %j', async (options, complaint) => {
  const p = await project();
  await expect(messagesOf(agent(p, 'go', options))).rejects.toThrow(complaint);
  expect(p.model.requests).toEqual([]);
});
