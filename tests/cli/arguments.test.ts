import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, jsonLines, project, ROOT } from '../support/project.ts';

test.each([
  [['-p', 'hi', '--modle', 'x'], 'There is no flag --modle. Did you mean --model?'],
  [['-p', 'hi', '--constructor'], 'There is no flag --constructor.'],
  [['-p', 'hi', '--model'], '--model needs a value.'],
  [['-p', 'hi', '--model', '--verbose'], '--model needs a value.'],
  [['-p', 'hi', '--trust=yes'], '--trust takes no value.'],
  [['-p', 'hi', '--output-format', 'xml'], 'must be one of text, json, stream-json, not "xml"'],
  [['-p', 'hi', '--max-turns', '-1'], '--max-turns must be a whole number above 0'],
  [['-p', 'hi', '--max-budget-usd', 'ten'], '--max-budget-usd must be a number above 0'],
  [['-p', 'hi', '--max-budget-usd', '1', '--model', 'unheard-of'], 'unheard-of has none'],
  [['-p', 'hi', '--plan', '--dangerously-skip-permissions'], 'Choose one.'],
  [['-p', 'hi', '--add-dir', 'nowhere'], 'There is no folder'],
  [['-p', 'hi', '--allowedTools', 'Bash(ls'], 'is malformed'],
  [['-p', 'hi', '--fork-session'], 'needs --continue or --resume'],
  [['-p', 'hi', '--continue'], 'There is no session to continue'],
  [['-p', '--resume', 'nonsense', 'hi'], 'There is no session "nonsense"'],
  [['-p', '-r', 'my-session'], 'There is no prompt.'],
  [['-p', 'hi', '-r', ''], 'is empty'],
  [['-p', '--allowedTools', 'Read', 'Write', 'a', 'poem'], 'Quote the prompt.'],
  [['trust', 'me'], 'takes no arguments'],
  [['--init-config', '--dangerously-skip-permissions'], 'is not saved'],
  [['-p', ' '], 'There is no prompt.'],
  [['-p', '/hlep'], 'There is no command /hlep. Did you mean /help?'],
])('%j is refused in one line', async (args, complaint) => {
  const p = await project();
  const { status, stdout, stderr } = await p.run(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^harness: .*\n$/);
  expect(stderr).toContain(complaint);
  expect(p.model.requests).toEqual([]);
  expect(p.logs()).toEqual([]);
});

test('bad usage still closes JSON output with a result', async () => {
  const { status, stdout } = await (await project()).run(['-p', 'hi', '--bogus', '--output-format', 'json']);
  expect(status).toBe(2);
  expect(jsonLines(stdout)).toMatchObject([
    { type: 'result', is_error: true, errors: [expect.stringContaining('--bogus')] },
  ]);
});

test('--version is the version of the package', async () => {
  const { version } = JSON.parse(readFileSync(`${ROOT}/package.json`, 'utf8'));
  expect((await (await project()).run(['--version'])).stdout).toBe(`${version}\n`);
});

test('--help needs no settings', async () => {
  const p = await project({ files: { '~/.harness-code/config.json': '{ broken' } });
  expect(await p.run(['--help'], { unconfigured: true })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('--max-turns'),
  });
});

test.each([
  [['-p', 'fix', 'the', 'test'], 'fix the test'],
  [['-p', '--', '--why is this a flag?'], '--why is this a flag?'],
  [['-p', '/usr/bin/env is missing'], '/usr/bin/env is missing'],
  [['-p', '/tmp is full'], '/tmp is full'],
  [['-p', '--allowedTools', 'Read', 'Edit', 'Hello there'], 'Hello there'],
  [['-p', 'hi', '--add-dir', '..', '../home', '--input-format', 'text'], 'hi'],
  [['-p', '- fix a'], '- fix a'],
])('%j is a prompt', async (args, prompt) => {
  const p = await project({ script: ['ok'] });
  await p.run(args);
  expect(p.model.requests[0].said.split('\n').at(-1)).toBe(prompt);
});

test.each([[['Write,Bash']], [['Write Bash']], [['Write', 'Bash']]])('--allowedTools takes %j', async (rules) => {
  const p = await project({
    script: [[call('Write', { file_path: 'a', content: 'x' }), call('Bash', { command: 'touch b' })], 'ok'],
  });
  await p.run(['-p', 'go', '--allowedTools', ...rules]);
  expect([p.exists('a'), p.exists('b')]).toEqual([true, true]);
});

test('a slash command answers without the model', async () => {
  const p = await project();
  expect(await p.run(['-p', '/help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('/help') });
  expect(p.model.requests).toEqual([]);
  expect(p.logs()).toEqual([]);
});

test.each([
  [['plugin', '--help'], 'plugin marketplace list'],
  [['mcp', '--help'], 'mcp add-json'],
  [['mcp', 'add', '-h'], 'mcp add-json'],
])("%j prints that command's own help", async (args, line) => {
  expect(await (await project()).run(args)).toMatchObject({ status: 0, stdout: expect.stringContaining(line) });
});
