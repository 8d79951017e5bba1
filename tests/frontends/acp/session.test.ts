import { symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { odd } from '../../features/mcp/support.ts';
import { BYPASS, call, isRunning, jsonLines, project, until } from '../../support/project.ts';
import { choose, editor } from './support.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('a repair is streamed and approved, and another process shows the same when it loads it', async () => {
  const todos = [
    { content: 'Mend', status: 'completed', phase: 'Code' },
    { content: 'Tell', status: 'in_progress' },
  ];
  const p = await project({
    files: {
      'add.mjs': '// Sums.\nexport const add = (a, b) => a - b;\n',
      'test.mjs': "import { add } from './add.mjs';\nconsole.log('sum', add(1, 2));\n",
    },
    script: [
      { reasoning: 'Look first.', ...call('Grep', { pattern: 'add' }) },
      call('Read', { file_path: 'add.mjs' }),
      call('Edit', { file_path: 'add.mjs', old_string: 'a - b', new_string: 'a + b' }),
      call('Bash', { command: 'node test.mjs' }),
      call('TodoWrite', { todos }),
      { text: 'It adds now.', pieceLength: 4 },
      'That is all.',
    ],
  });
  // The editor knows the project by another path than the real one.
  const cwd = p.path('~/link');
  symlinkSync(p.cwd, cwd);
  const first = await editor(p);
  const live = await first.open({ cwd });
  expect(await live.prompt('fix it')).toBe('end_turn');

  const path = `${cwd}/add.mjs`;
  const diff = { type: 'diff', path, oldText: expect.stringContaining('a - b'), newText: p.read('add.mjs') };
  expect(first.asked.map(({ toolCall }) => toolCall.kind)).toEqual(['edit', 'execute']);
  expect(first.asked[0].toolCall.content).toContainEqual(diff);
  expect(live.cards()).toMatchObject([
    { kind: 'search', status: 'completed' },
    { kind: 'read', locations: [{ path }] },
    { kind: 'edit', status: 'completed', locations: [{ path, line: 2 }], content: [diff] },
    { kind: 'execute', title: 'node test.mjs', content: [{ content: { text: expect.stringContaining('sum 3') } }] },
    { kind: 'think' },
  ]);
  expect(live.all('agent_message_chunk')[0].content.text).toBe('It a');
  expect(live.text('agent_thought_chunk')).toBe('Look first.');
  const entries = [
    { content: 'Code: Mend', status: 'completed', priority: 'medium' },
    { content: 'Tell', status: 'in_progress', priority: 'medium' },
  ];
  expect(live.all('plan').at(-1).entries).toEqual(entries);
  expect(await first.quit()).toMatchObject({ status: 0, stderr: '' });

  const second = await editor(p);
  const { sessions } = await second.agent.request('session/list', { cwd });
  expect(sessions).toMatchObject([{ sessionId: live.sessionId, title: 'fix it' }]);
  const loaded = await second.open({ cwd, sessionId: live.sessionId });
  expect(loaded.text('user_message_chunk')).toBe('fix it');
  expect(loaded.text()).toBe(live.text());
  expect(loaded.cards()).toEqual(live.cards());
  await expect.poll(() => loaded.all('plan').at(-1)?.entries).toEqual(entries);
  p.model.add('Still here.', 'Still here.');
  await loaded.prompt('and now?');
  expect(p.model.requests.at(-1).turns[0].text).toContain('fix it');
});

test('a rejected call does not run, and one that is always allowed is not asked about again', async () => {
  const touch = call('Bash', { command: 'node mark.cjs' });
  const p = await project({
    files: { 'mark.cjs': "require('fs').appendFileSync('ran', 'x');" },
    script: [touch, 'Refused.', touch, touch, 'Done.', 'Done.'],
  });
  const answers = [choose('reject_once'), choose('allow_always')];
  const e = await editor(p, { permit: (request) => answers.shift()(request) });
  const thread = await e.open();
  await thread.prompt('go');
  expect(p.exists('ran')).toBe(false);
  expect(thread.cards()).toMatchObject([{ status: 'failed' }]);

  await thread.prompt('again');
  expect(p.read('ran')).toBe('xx');
  expect(e.asked).toHaveLength(2);
});

test('cancelling ends one session’s question or command, and leaves the other session be', async () => {
  const wait = call('Bash', { command: 'echo $$ | tee pid; echo waiting; sleep 60' });
  const p = await project({ script: [wait, wait, 'Hello.'] });
  let withdrawn: AbortSignal;
  const answers = [choose('allow_once'), (_request, signal) => new Promise(() => (withdrawn = signal))];
  const e = await editor(p, { permit: (...given) => answers.shift()(...given) });
  const [running, asking] = [await e.open(), await e.open()];
  const ran = running.prompt('wait');
  await until(() => JSON.stringify(running.cards()[0]?.content ?? '').includes('waiting\\n```') && p.exists('pid'));
  const asked = asking.prompt('wait too');
  await until(() => withdrawn);

  await asking.cancel();
  expect(await asked).toBe('cancelled');
  await until(() => withdrawn.aborted);
  const pid = Number(p.read('pid'));
  expect(isRunning(pid)).toBe(true);
  await running.cancel();
  expect(await ran).toBe('cancelled');
  expect(isRunning(pid)).toBe(false);
  expect([...running.cards(), ...asking.cards()]).toMatchObject([{ status: 'failed' }, { status: 'failed' }]);

  expect(await asking.prompt('hello')).toBe('end_turn');
  expect(asking.text()).toBe('Hello.');
  expect(running.text()).not.toContain('Hello.');
});

test('the mode and model are the editor’s to choose, and it hears when a command changes them', async () => {
  const p = await project({
    files: { '.claude/commands/greet.md': '---\ndescription: Greets\nargument-hint: NAME\n---\nGreet $ARGUMENTS.' },
    script: [call('Write', { file_path: 'new.txt', content: 'x' }), 'I may not.'],
  });
  const e = await editor(p);
  const thread = await e.open();
  expect(thread.modes.currentModeId).toBe('default');
  await expect
    .poll(() => thread.all('available_commands_update').at(-1)?.availableCommands)
    .toContainEqual({ name: 'greet', description: 'Greets', input: { hint: 'NAME' } });

  const other = thread.configOptions[1].options.find(({ value }) => value !== 'claude-sonnet-5-5').value;
  await thread.request('session/set_mode', { modeId: 'dontAsk' });
  await thread.request('session/set_config_option', { configId: 'model', value: other });
  await thread.prompt('/greet Ada');
  expect(p.model.requests[0]).toMatchObject({ body: { model: other }, said: expect.stringContaining('Greet Ada.') });
  expect([e.asked, p.exists('new.txt')]).toEqual([[], false]);

  await thread.prompt('/plan');
  expect(thread.all('current_mode_update').at(-1).currentModeId).toBe('plan');
});

test('images, embedded text and linked files reach the model, and so do the editor’s servers', async () => {
  const p = await project({ files: { 'a b.txt': 'linked text' }, script: [call('mcp__ide__who'), 'Seen.'] });
  const e = await editor(p, { args: [BYPASS] });
  const thread = await e.open({ mcpServers: [{ ...odd('from the editor'), name: 'ide', env: [] }] });
  await thread.prompt(
    'compare',
    { type: 'resource_link', name: 'a b.txt', uri: pathToFileURL(p.path('a b.txt')).href },
    { type: 'resource', resource: { uri: `${pathToFileURL(p.path('b.ts'))}#L3:4`, text: 'selected text' } },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  );
  const [{ said, raw }] = p.model.requests;
  for (const part of ['linked text', 'selected text', 'b.ts#L3:4']) expect(said).toContain(part);
  expect(raw).toContain(PIXEL);
  expect(p.results()).toEqual([expect.stringContaining('from the editor')]);
});

const NOISY = `export default { name: 'noisy', commands: [{ name: 'order', description: 'Orders', async run(_args, { ui }) {
  console.log('noise');
  const drink = await ui.select('Drink?', [{ value: 'tea', label: 'Tea' }, { value: 'milk', label: 'Milk' }]);
  const name = await ui.input('Name?');
  ui.badge('order', 'brewing');
  ui.panel('order', { kind: 'text', text: 'One <cup>' });
  ui.show(drink + ' for ' + name);
} }] };`;

test.each(['forms', 'no forms'])('an extension’s questions, badge and panel reach an editor with %s', async (has) => {
  const p = await project({ files: { '~/.harness-code/extensions/noisy.mjs': NOISY } });
  const answers = ['0', '*Ada*'];
  const fill = () => ({ action: 'accept', content: { answer: answers.shift() } });
  const e = await editor(p, has === 'forms' ? { capabilities: { elicitation: { form: {} } }, fill } : {});
  const thread = await e.open();
  await thread.prompt('/order');
  if (has === 'no forms') await thread.prompt('*Ada*');

  expect(thread.text()).toContain('tea for \\*Ada\\*');
  expect(thread.cards().at(-1)).toMatchObject({
    title: 'Status: brewing',
    content: [{ content: { text: 'One \\<cup\\>' } }],
  });
  const { stdout, stderr } = await e.quit();
  expect(jsonLines(stdout).every(({ jsonrpc }) => jsonrpc === '2.0')).toBe(true);
  expect(stderr).toBe('noise\n');
});

test('bad requests and failures get their cause, and the connection goes on', async () => {
  const p = await project({ script: [{ status: 400, body: { error: { message: 'No such thing.' } } }, 'Fine.'] });
  const e = await editor(p);
  await expect(e.open({ cwd: 'here' })).rejects.toThrow('absolute');
  await expect(e.open({ cwd: p.path('gone') })).rejects.toThrow('gone');
  await expect(e.open({ sessionId: 'abcd1234' })).rejects.toThrow('abcd1234');
  const thread = await e.open();
  await expect(thread.request('session/set_mode', { modeId: 'wild' })).rejects.toThrow('must be one of');
  await expect(thread.prompt('/nonesuch')).rejects.toThrow('nonesuch');
  await expect(thread.prompt({ type: 'image', mimeType: 'image/png', data: 'AAAA' })).rejects.toThrow('image');
  await expect(thread.prompt('one')).rejects.toThrow('No such thing.');
  expect(await thread.prompt('two')).toBe('end_turn');
});

test('a line that is no JSON gets an error, and the next is answered', async () => {
  const { child, output } = (await project()).start(['acp'], { stdin: 'open' });
  child.stdin.write('not json\n{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}\n');
  await until(() => output.stdout.split('\n').length > 2);
  expect(jsonLines(output.stdout)).toMatchObject([{ error: { code: -32700 } }, { id: 1, result: {} }]);
});

test('with no model set up, the editor is told to log in, by a command that works', async () => {
  const p = await project();
  const e = await editor(p, { unconfigured: true, capabilities: { auth: { terminal: true } } });
  await expect(e.open()).rejects.toMatchObject({ code: -32000, message: expect.stringContaining('harness login') });
  const login = await p.run(['acp', ...e.hello.authMethods[0].args], { unconfigured: true });
  expect(login).toEqual(await p.run(['login'], { unconfigured: true }));
});

test('when the editor goes, so does a running command', async () => {
  const p = await project({ script: [call('Bash', { command: 'echo $$ > pid; sleep 60' })] });
  const e = await editor(p, { args: [BYPASS] });
  (await e.open()).prompt('wait').catch(() => {});
  await until(() => p.exists('pid') && p.read('pid'));
  expect((await e.quit()).status).toBe(0);
  expect(isRunning(Number(p.read('pid')))).toBe(false);
});
