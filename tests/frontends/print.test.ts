import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { need } from '../support/programs.ts';
import { BYPASS, call, jsonLines, MAIN, project } from '../support/project.ts';

const readThenAnswer = [
  { text: 'Let me look.', ...call('Read', { file_path: 'note.txt' }, 'call_a') },
  'It says hello.',
];
const files = { 'note.txt': 'hello\n' };

test('a pipe gets the final answer only, and progress goes to standard error', async () => {
  const p = await project({ files, script: readThenAnswer });
  expect(await p.run(['-p', 'read it'])).toMatchObject({
    status: 0,
    stdout: 'It says hello.\n',
    stderr: '· Read note.txt\n',
  });
});

test.runIf(process.platform === 'linux')(
  'a terminal sees every step, and no escape that others wrote',
  async (context) => {
    const p = await project({
      script: [
        {
          text: 'Before \x1b]0;owned\x07\x1b[2J',
          pieceLength: 3,
          ...call('Bash', { command: "printf 'live \\033[31mred'" }),
        },
        'After.',
      ],
    });
    const child = spawn(need('script', context), ['-qec', `node '${MAIN}' -p go ${BYPASS}`, '/dev/null'], {
      cwd: p.cwd,
      env: { ...p.cleanEnv, ...p.modelEnv },
    });
    onTestFinished(() => void child.kill());
    const screen = (await child.stdout.setEncoding('utf8').toArray()).join('');
    expect(screen).toMatch(/Before .*· Bash printf.*│ live red.*After\./s);
    expect(screen).not.toMatch(/[\x1b\x07]/);
  },
);

test("stream-json has Claude Code's messages", async () => {
  const p = await project({ files, script: readThenAnswer });
  const messages = jsonLines((await p.run(['-p', 'read it', '--output-format', 'stream-json'])).stdout);

  expect(messages).toMatchObject([
    {
      type: 'system',
      subtype: 'init',
      cwd: p.cwd,
      model: 'claude-sonnet-5-5',
      permissionMode: 'default',
      tools: expect.arrayContaining(['Read']),
    },
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Let me look.' }] } },
    {
      type: 'assistant',
      message: { id: messages[1].message.id, content: [{ type: 'tool_use', id: 'call_a', name: 'Read' }] },
    },
    {
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: 'call_a', content: '1|hello', is_error: false }] },
    },
    { type: 'assistant', message: { stop_reason: 'end_turn' } },
    {
      type: 'result',
      subtype: 'success',
      is_error: false,
      result: 'It says hello.',
      num_turns: 2,
      usage: { input_tokens: 200, output_tokens: 20 },
    },
  ]);
  expect(new Set(messages.map((message) => message.session_id))).toEqual(new Set([p.events()[0].id]));
});

test('json is the result alone, or with --verbose every message', async () => {
  const p = await project({ script: ['one', 'two'] });
  expect(JSON.parse((await p.run(['-p', 'hi', '--output-format', 'json'])).stdout)).toMatchObject({
    type: 'result',
    result: 'one',
  });
  const all = JSON.parse((await p.run(['-p', 'hi', '--output-format', 'json', '--verbose'])).stdout);
  expect(all.map(({ type }) => type)).toEqual(['system', 'assistant', 'result']);
});

test('a failure gives one line, status 1 and no answer', async () => {
  const refusal = { status: 401, body: { error: { message: 'bad key' } } };
  const p = await project({ files, script: [readThenAnswer[0], refusal, refusal] });
  expect(await p.run(['-p', 'hi'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/\nharness: 401 .*bad key.*\n$/),
  });
  const { status, stdout } = await p.run(['-p', 'hi', '--output-format', 'json']);
  expect({ status, ...JSON.parse(stdout) }).toMatchObject({
    status: 1,
    is_error: true,
    result: expect.stringContaining('bad key'),
  });
});

test.each([
  [['--max-turns', '2'], 'error_max_turns'],
  [['--max-budget-usd', '1.5'], 'error_max_budget_usd'],
])('%j ends the run with status 3, and it can be continued', async (limit, subtype) => {
  const step = { ...call('Glob', { pattern: '*' }), usage: { input: 1_000_000, output: 0 } };
  const p = await project({
    model: 'priced',
    files: { '~/.harness-code/config.json': { models: { priced: { price: { input: 1, output: 1 } } } } },
    script: [step, step, 'done'],
  });
  const { status, stdout } = await p.run(['-p', 'go', ...limit, '--output-format', 'json']);
  expect({ status, ...JSON.parse(stdout) }).toMatchObject({
    status: 3,
    subtype,
    is_error: true,
    num_turns: 2,
    total_cost_usd: expect.closeTo(2),
  });
  expect((await p.run(['-p', 'go on', '-c'])).stdout).toBe('done\n');
});

test.each([
  ['a.txt', true],
  ['.claude/a.json', false],
])('a refused write to %s says how to allow it, if anything can: %s', async (file_path, canAllow) => {
  const p = await project({ script: [call('Write', { file_path, content: '' }), 'Done.'] });
  const { stderr } = await p.run(['-p', 'go']);
  expect([stderr.includes('Refused'), stderr.includes('To allow it: --')]).toEqual([true, canAllow]);
});
