import { symlinkSync } from 'node:fs';
import { runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { BYPASS, call, project, scratchOf } from '../support/project.ts';

const ACTIONS = {
  read: call('Read', { file_path: 'inside.txt' }),
  readOutside: call('Read', { file_path: '~/outside.txt' }),
  write: call('Write', { file_path: 'new.txt', content: 'x' }),
  writeOutside: call('Write', { file_path: '~/new.txt', content: 'x' }),
  writeProtected: call('Write', { file_path: '.git/hooks/pre-commit', content: 'x' }),
  command: call('Bash', { command: 'touch made' }),
};
const files = { 'inside.txt': 'in', '~/outside.txt': 'out' };
const isRefusal = (text) => text.startsWith('Refused');

test.each([
  ['default', ['read']],
  ['dontAsk', ['read']],
  ['plan', ['read']],
  ['acceptEdits', ['read', 'write']],
  ['bypassPermissions', ['read', 'readOutside', 'write', 'writeOutside', 'command']],
])('with nobody to ask, %s mode runs only %j', async (mode, expected) => {
  const p = await project({ files, script: [...Object.values(ACTIONS), 'ok'] });
  const { stdout } = await p.run([
    '-p',
    'go',
    '--permission-mode',
    mode,
    '--sandbox',
    'off',
    '--output-format',
    'json',
  ]);

  expect(Object.keys(ACTIONS).filter((_name, at) => !isRefusal(p.results()[at]))).toEqual(expected);
  const made = { write: 'new.txt', writeOutside: '~/new.txt', writeProtected: '.git', command: 'made' };
  for (const [name, path] of Object.entries(made)) expect(p.exists(path)).toBe(expected.includes(name));
  expect(JSON.parse(stdout).permission_denials).toHaveLength(6 - expected.length);
});

test('a refusal tells the model what was refused, and not to try again', async () => {
  const p = await project({ script: [ACTIONS.command, 'ok'] });
  await p.run(['-p', 'go']);
  expect(p.results()[0]).toMatch(/^Refused: Bash \(touch made\).*nobody to ask.*Do not repeat/);
});

test('a link that leaves the project is judged by where it leads', async () => {
  const p = await project({
    files,
    script: [
      [call('Read', { file_path: 'link/outside.txt' }), call('Write', { file_path: 'link/new.txt', content: 'x' })],
      'ok',
    ],
  });
  symlinkSync(p.home, p.path('link'));
  await p.run(['-p', 'go', '--permission-mode', 'acceptEdits']);
  expect(p.results().map(isRefusal)).toEqual([true, true]);
});

test('an added folder counts as the project', async () => {
  const p = await project({
    files: { '../other/a.txt': 'there' },
    script: [call('Read', { file_path: '../other/a.txt' }), 'ok'],
  });
  await p.run(['-p', 'go', '--add-dir', '../other']);
  expect(p.results()).toEqual(['1|there']);
});

test('the scratch folder that the model is told of needs no approval', async () => {
  const p = await project({
    script: [(request) => call('Write', { file_path: `${scratchOf(request)}/x`, content: 'x' }), 'ok'],
  });
  await p.run(['-p', 'go', '--plan']);
  expect(p.results()).toEqual([expect.stringMatching(/^Created/)]);
});

test('a denied tool is not offered, and is refused even under a bypass or through CallTool', async () => {
  const p = await project({
    script: [[ACTIONS.command, call('CallTool', { name: 'Bash', input: { command: 'touch made' } })], 'ok'],
  });
  await p.run(['-p', 'go', BYPASS, '--disallowedTools', 'Bash']);
  expect(p.model.requests[0].tools).not.toContain('Bash');
  expect(p.results().map(isRefusal)).toEqual([true, true]);
});

test.each([
  ['true', () => true, true],
  ['a reasoned no', () => ({ allow: false, reason: 'use make' }), 'use make'],
  ['something truthy', () => 'yes', 'Refused'],
  ['nothing', () => undefined, 'Refused'],
  ['an error', () => Promise.reject(new Error('broken')), 'broken'],
])('only a clear yes approves: %s', async (_answer, approve, expected) => {
  const p = await project({ script: [ACTIONS.command, 'ok'] });
  await runAgent('go', { ...p.options, approve });
  expect(p.exists('made')).toBe(expected === true);
  if (expected !== true) expect(p.results()[0]).toContain(expected);
});

test('a file that changes while its edit awaits approval is left alone', async () => {
  const p = await project({
    files,
    script: [ACTIONS.read, call('Edit', { file_path: 'inside.txt', old_string: 'in', new_string: 'edited' }), 'ok'],
  });
  const approve = ({ preview }) => {
    p.write('inside.txt', 'the user typed this');
    return preview.files[0].patch.includes('+edited');
  };
  await runAgent('go', { ...p.options, approve });
  expect(p.read('inside.txt')).toBe('the user typed this');
  expect(p.results()[1]).toContain('changed while this call was waiting');
});

test("a repository's rules apply in its subfolders, whatever their case", async () => {
  const p = await project({
    files: { '.git/HEAD': '', 'sub/x': '', '.claude/settings.json': { permissions: { deny: ['bash', 'Wirte'] } } },
    script: [ACTIONS.command, 'ok'],
  });
  expect((await p.run(['-p', 'go', BYPASS], { cwd: 'sub' })).stderr).toContain(
    'Wirte names no tool. It is taken for Write.',
  );
  expect(p.results()[0]).toMatch(/^Refused/);
});

test('a search that would cover the state folder asks', async () => {
  const p = await project({
    files: { '~/.harness-code/keys/a': 'secret' },
    script: [call('Grep', { pattern: 'secret' }), 'ok'],
  });
  await p.run(['-p', 'go'], { cwd: '~/' });
  expect(p.results()[0]).toMatch(/^Refused/);
});

test('a deny rule stops a tool that does that among other things', async () => {
  const effects = [
    { kind: 'read', path: 'a' },
    { kind: 'write', path: 'b' },
  ];
  const copy = {
    name: 'Copy',
    description: 'x',
    inputSchema: { type: 'object' },
    prepare: () => ({ summary: 'x', effects, run: () => 'ran' }),
  };
  const p = await project({ script: [call('Copy'), 'ok'] });
  await runAgent('go', {
    ...p.options,
    tools: [copy],
    permissionMode: 'acceptEdits',
    settings: { permissions: { deny: ['Edit'] } },
  });
  expect(p.results()[0]).toMatch(/^Refused/);
});

test.each([
  ['a mode from settings that were trusted for one run', ['--trust'], []],
  [
    'a mode that --settings overrules',
    ['--permission-mode', 'acceptEdits'],
    ['--settings', '{"permissions":{"defaultMode":"plan"}}'],
  ],
])('a resume does not keep %s', async (_mode, first, second) => {
  const p = await project({
    files: { '.claude/settings.json': { permissions: { defaultMode: 'acceptEdits' } } },
    script: ['ok', ACTIONS.write, 'ok'],
  });
  await p.run(['-p', 'go', ...first]);
  await p.run(['-p', 'go', '-c', ...second]);
  expect(p.results()[0]).toMatch(/^Refused/);
});
