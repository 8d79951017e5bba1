import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BYPASS, call, isRunning, jsonLines, project, until } from '../../support/project.ts';
import { isResult, raw, request, user } from './support.ts';

const ASKING = ['--permission-prompt-tool', 'stdio'];
const lines = (...messages) => messages.map((message) => JSON.stringify(message)).join('\n');

test('piped prompts are answered in order, with no initialize, and the run ends with its input', async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  const stdin = lines(user('first', { uuid: 'a' }), user('aside', { shouldQuery: false }), user('second'));
  const { status, stdout } = await p.run(['--input-format=stream-json', '--replay-user-messages'], { stdin });

  expect(status).toBe(0);
  expect(jsonLines(stdout).filter((message) => message.isReplay || isResult(message))).toMatchObject([
    { uuid: 'a', message: { content: 'first' } },
    { result: 'One.', num_turns: 1 },
    { message: { content: 'aside' } },
    { message: { content: 'second' } },
    { result: 'Two.', num_turns: 1 },
  ]);
  expect(p.model.requests[1].said).toContain('aside');
});

test('whatever lines come, each gets its error and the session goes on', async () => {
  const p = await project({ script: ['Still here.'] });
  const client = raw(p);
  client.send(request('init', { subtype: 'initialize', hooks: null }));
  const json = fc.jsonValue({ maxDepth: 2 });
  const subtype = fc.constantFrom('initialize', 'set_permission_mode', 'mcp_message', 'interrupt', 'constructor', 7);
  const fields = { subtype, mode: json, hooks: json, server_name: json, message: json, cancel_queued: fc.constant(0) };
  const sample = (arbitrary) => fc.sample(arbitrary, { seed: Number(process.env.SEED ?? 1), numRuns: 100 });
  const requests = sample(fc.oneof(json, fc.record(fields, { requiredKeys: ['subtype'] })));
  const prompts = sample(fc.array(json, { maxLength: 3 }));
  const noise = sample(fc.uint8Array().map((bytes) => Buffer.from([0x21, ...bytes.filter((byte) => byte !== 10), 10])));

  for (const bytes of noise) client.child.stdin.write(bytes);
  client.send(...sample(json), ...sample(json).map((response) => ({ type: 'control_response', response })));
  client.send(...requests.map((body, at) => request(`r${at}`, body)), ...prompts.map((content) => user(content)));
  client.child.stdin.write(`${'['.repeat(100_000)}\n`);
  client.child.stdin.write(`{"type":"user","message":${'['.repeat(100_000)}${']'.repeat(100_000)}}\n`);
  client.send(user('x'.repeat(33 * 2 ** 20)), user('Are you there?'));
  client.child.stdin.end();

  expect(await client.ended).toMatchObject({ status: 0, stderr: '' });
  const messages = client.messages();
  expect(messages.filter(({ subtype }) => subtype === 'input_error')).toHaveLength(301);
  expect(messages.flatMap(({ response }) => response?.request_id ?? [])).toEqual([
    'init',
    ...requests.map((_body, at) => `r${at}`),
  ]);
  expect(messages.filter(isResult)).toMatchObject([
    ...prompts.map(() => ({ is_error: true })),
    { is_error: true, result: 'The line is nested over 64 deep.' },
    { is_error: true, result: 'The line is longer than 32 MB.' },
    { is_error: false, result: 'Still here.' },
  ]);
});

test('a closed input refuses the open approval, and guards that can no longer be asked block', async () => {
  const p = await project({
    files: { 'note.txt': 'secret' },
    script: [call('Write', { file_path: 'a', content: '' }), call('Read', { file_path: 'note.txt' }), 'Gave up.'],
  });
  const client = raw(p, ASKING);
  const hooks = { PreToolUse: [{ matcher: 'Read', hookCallbackIds: ['guard'], timeout: null }] };
  client.send(request('init', { subtype: 'initialize', hooks }), user('go'));
  await client.first(({ type }) => type === 'control_request');
  client.child.stdin.end();

  expect(await client.ended).toMatchObject({ status: 0 });
  expect(p.exists('a')).toBe(false);
  expect(p.results()).toEqual(Array(2).fill(expect.stringContaining('the client has closed its input')));
});

test("a command's question takes the form of AskUserQuestion", async () => {
  const p = await project();
  const client = raw(p, ASKING);
  client.send(user('/model'));
  const { request_id, request: asked } = await client.first(({ type }) => type === 'control_request');
  const [{ question, options }] = asked.input.questions;
  const { label } = options.find((option) => option.label.includes('haiku-4-5'));
  const response = { behavior: 'allow', updatedInput: { answers: { [question]: label } } };
  client.send({ type: 'control_response', response: { subtype: 'success', request_id, response } });
  client.child.stdin.end();

  expect(await client.first(isResult)).toMatchObject({ result: expect.stringContaining('haiku-4-5') });
});

test('a refusal can end the turn, and an interrupt can drop what is queued', async () => {
  const p = await project({ script: Array(2).fill(call('Write', { file_path: 'a', content: '' })) });
  const client = raw(p, ASKING);
  client.send(user('first'), user('second'), user('never', { uuid: 'third' }));
  const { request_id } = await client.first(({ type }) => type === 'control_request');
  const response = { behavior: 'deny', message: 'no', interrupt: true };
  client.send({ type: 'control_response', response: { subtype: 'success', request_id, response } });
  await client.first((message) => message.type === 'control_request' && message.request_id !== request_id);
  client.send(request('stop', { subtype: 'interrupt', cancel_queued: true }));
  const answer = await client.first(({ type }) => type === 'control_response');
  client.child.stdin.end();

  expect(answer.response.response).toEqual({ still_queued: [], cancelled: ['third'] });
  expect(await client.ended).toMatchObject({ status: 0 });
  expect(client.messages().filter(isResult)).toMatchObject([{ reason: 'interrupted' }, { reason: 'interrupted' }]);
});

test('/bypass needs the same leave as a switch to that mode', async () => {
  const p = await project({ script: [call('Bash', { command: 'touch ran' }), 'Refused.'] });
  const stdin = lines(user('/bypass'), user('go'));
  const { stdout } = await p.run(['--input-format', 'stream-json'], { stdin });

  expect(jsonLines(stdout).find(isResult).result).toContain('--allow-dangerously-skip-permissions');
  expect(p.exists('ran')).toBe(false);
});

test('a mode that is chosen while /clear is under way holds in the new session', async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  const client = raw(p, [BYPASS]);
  const hooks = { SessionEnd: [{ hookCallbackIds: ['end'] }] };
  client.send(request('init', { subtype: 'initialize', hooks }), user('first'), user('/clear'));
  const { request_id } = await client.first(({ type }) => type === 'control_request');
  client.send(request('mode', { subtype: 'set_permission_mode', mode: 'plan' }), user('second'), 'no message');
  // Lines are read in order, so the request has been too.
  await client.first(({ subtype }) => subtype === 'input_error');
  client.send({ type: 'control_response', response: { subtype: 'success', request_id, response: {} } });
  client.child.stdin.end();
  await client.ended;

  expect(client.messages().findLast(({ subtype }) => subtype === 'init').permissionMode).toBe('plan');
});

test('an interrupt keeps a message that was only to join the conversation', async () => {
  const p = await project({ script: ['Done.'] });
  const stdin = lines(user('aside', { shouldQuery: false }), request('stop', { subtype: 'interrupt' }), user('go'));
  await p.run(['--input-format', 'stream-json'], { stdin });
  expect(p.model.requests[0].said).toContain('aside');
});

test('settings in initialize do not silently take the place of --settings', async () => {
  const p = await project();
  const stdin = lines(request('init', { subtype: 'initialize', settings: {} }), user('go'));
  const denying = JSON.stringify({ permissions: { deny: ['Bash'] } });
  const { status, stderr } = await p.run(['--input-format', 'stream-json', '--settings', denying], { stdin });
  expect([status, stderr]).toEqual([2, expect.stringContaining('not both')]);
});

test('SIGTERM ends the command and the turn, and drops what is queued', async () => {
  const p = await project({ script: [call('Bash', { command: 'echo $$ > pid; sleep 600' })] });
  const client = raw(p, [BYPASS]);
  client.send(user('go'), user('never'));
  await until(() => p.exists('pid') && p.read('pid'));
  client.child.kill('SIGTERM');

  expect(await client.ended).toMatchObject({ status: 143 });
  expect(client.messages().filter(isResult)).toMatchObject([{ reason: 'interrupted' }]);
  expect(isRunning(Number(p.read('pid')))).toBe(false);
});

test('an initialize that is wrong ends the run before any prompt', async () => {
  const p = await project();
  const stdin = lines(request('init', { subtype: 'initialize', hooks: { PreToolUse: [{}] } }), user('go'));
  const { status, stdout } = await p.run(['--input-format', 'stream-json'], { stdin });

  expect(status).toBe(2);
  expect(jsonLines(stdout)).toMatchObject([
    { response: { subtype: 'error', error: 'initialize.hooks.PreToolUse.0.hookCallbackIds is required.' } },
    { type: 'result', is_error: true },
  ]);
});

test('under plain -p, --json-schema prints the value alone, or fails after five tries', async () => {
  const p = await project({ script: [call('StructuredOutput', { value: [1, 2] }), 'Done.', ...Array(5).fill('No.')] });
  const args = ['-p', 'count', '--json-schema', '{"type":"array","items":{"type":"integer"}}'];
  expect(await p.run(args)).toMatchObject({ status: 0, stdout: '[1,2]\n' });

  const { status, stdout } = await p.run([...args, '--output-format', 'json']);
  expect([status, JSON.parse(stdout).subtype]).toEqual([1, 'error_max_structured_output_retries']);
});

test.each([
  [['--session-id', '../../x'], 'must be a UUID'],
  [['--setting-sources', 'user,projet'], 'not "projet"'],
  [['--permission-prompt-tool', 'stdio'], 'needs --input-format stream-json'],
  [['--agents', '{"a":{"prompt":"x"}}'], 'needs a description and a prompt'],
])('%j is refused', async (args, complaint) => {
  const p = await project();
  expect(await p.run(['-p', 'go', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(complaint) });
});
