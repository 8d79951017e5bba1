// The model is scripted here, so these say whether the runner works, and nothing of any agent's skill.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { cleanEnvironment, runProcess } from '../../evals/process.mjs';
import { margin, wilson } from '../../evals/statistics.mjs';
import { call, startEndpoint } from '../support/endpoint/index.mjs';
import { need } from '../support/programs.ts';

beforeEach((context) => {
  need('bwrap', context);
});

async function evaluation(script) {
  const model = await startEndpoint(script);
  const folder = mkdtempSync(join(tmpdir(), 'eval-test-'));
  onTestFinished(() => {
    model.close();
    rmSync(folder, { recursive: true, force: true });
  });
  const env = { ...cleanEnvironment(folder), TMPDIR: folder, HARNESS_API_KEY: 'the-real-key' };
  const command = [process.execPath, resolve('evals/index.mjs'), '--model', 'm', '--out', 'out'];
  const saved = (name) => readFileSync(join(folder, 'out/tuning', name), 'utf8');
  return {
    model,
    folder,
    saved,
    url: `${model.url}/v1`,
    result: (id) => JSON.parse(saved(`${id}.1.json`)),
    run: (...args) => runProcess([...command, ...args], { cwd: folder, env, timeoutMs: 50_000 }),
  };
}

const FIX = call('Bash', { command: 'sed -i s/recieve/receive/ README.md' });

test('it scores and measures harness, and a rerun skips what is finished', async () => {
  const e = await evaluation(['Port 80.', call('Read', { file_path: 'nothing' }), FIX, 'Fixed.']);
  const args = ['--provider', 'llama.cpp', '--base-url', e.url, '--match', 'read-port|fix-typo'];
  const first = await e.run(...args);

  expect(first.stdout).toContain('| Solved | 1/2, 50% (9–91%) |');
  expect(e.result('fix-typo')).toMatchObject({ solved: true, steps: 3, toolErrors: { 'no such file': 1 } });
  expect(e.saved('fix-typo.1.md')).toContain('nothing does not exist');
  expect(e.model.requests[0].headers.authorization).toBe('Bearer the-real-key');

  expect(await e.run(...args)).toMatchObject({ status: 0, stdout: first.stdout });
  expect(e.model.requests).toHaveLength(4);
  expect((await e.run(...args, '--max-steps', '3')).stderr).toContain('Choose another --out');
  expect((await e.run('--report', 'out', 'out')).stdout).toContain('| tuning | out | out |');
});

test.each([
  ['the relay', 'llama.cpp', (url) => ['--base-url', url]],
  ['the relay, over Messages', 'anthropic', (url) => ['--base-url', url.replace('/v1', '')]],
  ['the relay, over Responses', 'openai', (url) => ['--base-url', url]],
  ["harness's log", 'llama.cpp', (baseURL) => ['--settings', JSON.stringify({ baseURL })]],
])('limits and counts are the same by %s', async (_, provider, address) => {
  const e = await evaluation([{ ...call('Glob', { pattern: '*' }), usage: { cacheRead: 40 } }, FIX, 'Too late.']);
  await e.run('--provider', provider, ...address(e.url), '--match', 'fix-typo', '--max-steps', '2', '--price', '1,0,5');

  expect(e.model.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([600, 600]);
  expect(e.result('fix-typo')).toMatchObject({
    solved: true,
    ending: 'step limit',
    steps: 2,
    tokens: { input: 200, cached: 40, output: 20 },
    costUsd: 0.0003,
  });
});

const OTHER_AGENT = `
  import { existsSync, readFileSync, writeFileSync } from 'node:fs';
  const body = JSON.stringify({ stream: true, model: 'm', messages: [{ role: 'user', content: process.argv[2] }] });
  await (await fetch('{url}/chat/completions', { method: 'POST', body })).text();
  writeFileSync('range.js', readFileSync('range.js', 'utf8').replace('<', '<='));
  console.log('sees the checks:', existsSync(${JSON.stringify(resolve('evals/tasks'))}));
`;

test('another agent gets its settings and the prompt as typed, and cannot see the checks', async () => {
  const e = await evaluation(['Go on.']);
  writeFileSync(join(e.folder, 'agent.mjs'), OTHER_AGENT);
  const agent = `sh -c 'node "$HOME/agent.mjs" "$0"' {prompt}`;
  await e.run('--agent', agent, '--home-file', 'agent.mjs=agent.mjs', '--base-url', e.url, '--match', 'inclusive');

  expect(e.model.requests).toMatchObject([{ said: expect.stringContaining('`node test.js`'), maxOutputTokens: 600 }]);
  expect(e.result('inclusive-range')).toMatchObject({ solved: true, steps: 1, tokens: { input: 100, output: 10 } });
  expect(e.saved('inclusive-range.1.md')).toContain('sees the checks: false');
});

test('an endpoint that refuses the run leaves no result to be taken for a failure', async () => {
  const e = await evaluation([{ status: 401, body: { error: { message: 'Wrong key.' } } }]);
  const { status, stderr } = await e.run('--provider', 'llama.cpp', '--base-url', e.url, '--match', 'fix-typo');

  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('The model never replied') });
  expect(() => e.result('fix-typo')).toThrow('ENOENT');
});

test('the intervals have their textbook values', () => {
  expect(wilson(0, 10)).toEqual([expect.closeTo(0), expect.closeTo(0.2775, 3)]);
  expect(margin([1, 2, 3])).toBeCloseTo(4.303 / Math.sqrt(3));
  expect(margin(Array.from({ length: 30 }, (_, index) => index))).toBeCloseTo(3.287);
});
