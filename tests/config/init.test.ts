import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { endpoint, KEY, project } from '../support/project.ts';
import { ASK, expectAnswer, expectFailure, load, runBare, USER } from './helpers.ts';

const INIT = ['--init-config'];
const modeOf = (path) => statSync(path).mode & 0o777;

test('afterwards no flags are needed, and the key is private and goes to that address only', async () => {
  const p = await project({ script: ['Ok.'] });
  const flags = ['--provider', 'openai', '--base-url', p.model.url, '--model', 'm', '--api-key', KEY];
  const { stdout } = await runBare(p, [...INIT, ...flags]);
  const keyFile = /The key is in (.*), which/.exec(stdout)[1];
  expect(stdout + p.read(USER)).not.toContain(KEY);
  expect([keyFile, dirname(keyFile), p.path('~/.harness-code')].map(modeOf)).toEqual([0o600, 0o700, 0o700]);

  expect(await runBare(p, ASK)).toMatchObject({ stdout: 'Ok.\n', stderr: '' });
  expect(p.model.requests).toMatchObject([{ body: { model: 'm' }, headers: { authorization: `Bearer ${KEY}` } }]);

  const other = await endpoint(['Other.']);
  expectAnswer(await runBare(p, [...ASK, '--base-url', other.url]), 'Other.');
  expect(other.requests[0].headers).not.toHaveProperty('authorization');
});

test('HARNESS_AUTH_TOKEN is kept too, and stays a Bearer token', async () => {
  const p = await project({ script: ['Ok.'] });
  await runBare(p, INIT, { HARNESS_BASE_URL: p.model.url, HARNESS_AUTH_TOKEN: KEY });
  await runBare(p, ASK);
  expect(p.model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(p.read(USER)).not.toContain(KEY);
});

test('git never sees the key, even where the user has an ignore file of their own', async (context) => {
  const p = await project({ files: { '~/.harness-code/.gitignore': 'projects\n' } });
  const git = (...args) => execFileSync(need('git', context), args, { cwd: p.home, env: p.cleanEnv, stdio: 'pipe' });
  git('init');
  expect((await p.run(INIT)).stdout).toContain('The key is in');
  git('add', '--all');
  expect(git('ls-files').toString()).toBe('.harness-code/.gitignore\n.harness-code/config.json\n');
});

test("flags are saved, and the project's settings are not", async () => {
  const p = await project({ files: { '.harness-code/config.json': { smallModel: 'theirs' } } });
  await runBare(p, [...INIT, '--plan', '--sandbox', 'off', '--effort', 'low'], { API_TIMEOUT_MS: '9000' });
  expect((await load({ ...p, cwd: p.home })).settings).toEqual({
    $schema: expect.stringMatching(/^file:.*settings\.schema\.json$/),
    version: 1,
    effort: 'low',
    apiTimeoutMs: 9000,
    permissions: { defaultMode: 'plan' },
    sandbox: { mode: 'off' },
  });
});

test('every example in the template is valid once uncommented', async () => {
  const p = await project();
  await runBare(p, INIT);
  p.write(USER, p.read(USER).replaceAll('// "', '"'));
  expect(await load(p)).toMatchObject({ warnings: [], settings: { provider: 'anthropic' } });
});

test('it says what is still missing', async () => {
  const p = await project();
  const { stdout } = await runBare(p, [...INIT, '--provider', 'openai', '--base-url', p.model.url]);
  expect(stdout).toContain('Not ready yet. No model is chosen');
});

test('run again, it changes those values and the key, and keeps the rest of the file', async () => {
  const saved = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const p = await project({ script: ['Ok.'] });
  const before = `{\r\n  // Mine.\r\n  "baseURL": "${p.model.url}",\r\n  "model": "old"\r\n}\r\n`;
  p.write(USER, saved(before));
  await runBare(p, [...INIT, '--model', 'new', '--api-key', KEY]);
  expect(p.read(USER, null)).toEqual(saved(before.replace('old', 'new')));
  await runBare(p, ASK);
  expect(p.model.requests[0].headers['x-api-key']).toBe(KEY);
});

test('a file that does not parse is left as it is', async () => {
  const p = await project({ files: { [USER]: '{ broken' } });
  expectFailure(await p.run(INIT), 2, 'not valid JSON');
  expect(p.read(USER)).toBe('{ broken');
});

test.each([
  [['--api-key', KEY], 'Say what the key is for'],
  [['--provider', 'opnai'], 'Did you mean openai'],
  [['--base-url', 'http://me:secret@model.test'], 'holds a password'],
  [['--base-url', 'http://model.test', '--api-key', 'two\nlines'], 'Copy it again'],
])('%j writes nothing', async (flags, words) => {
  const p = await project();
  expectFailure(await runBare(p, [...INIT, ...flags], { HTTP_PROXY: p.model.url }), 2, words);
  expect(p.exists('~/.harness-code')).toBe(false);
});
