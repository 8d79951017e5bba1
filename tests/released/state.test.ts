// What release 0.1.0 stored opens in this version. state-0.1.0.json stands for what users already have, so it is NEVER
// regenerated or edited. If a test here fails, mend the reader. A later release gets a fixture of its own.
//
// That release's binary wrote the files, in /tmp/released, against the scripted model. It ran `--init-config`, `trust`,
// `login`, `/prefs`, `/config` and `knowledge ingest`, and then three sessions: the one in TRANSCRIPT, a batch that was
// undone, and a batch on two hosts that was killed during its second item. Lock files and the hosts' own sessions were
// left out, and the model's port, the kernel's version and the path of the settings' schema were made neutral.
import { mkdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { container } from '../support/hosts.ts';
import { need } from '../support/programs.ts';
import { call } from '../support/project.ts';
import { releasedProject } from './fixture.ts';

const SESSION = '11111111-1111-4111-8111-111111111111';
const KILLED_BATCH = '22222222-2222-4222-8222-222222222222';
const UNDONE_BATCH = '33333333-3333-4333-8333-333333333333';

const say = (p, prompt, id = SESSION) => p.run(['-p', prompt, '--resume', id]);
const having = (text) => expect.stringContaining(text);

/** Passages of SESSION in order, from before its compaction too. */
const TRANSCRIPT = [
  'What is wrong in greet.js?',
  'The greeting is misspelt.',
  'Have an agent look for other typos.',
  'The docs have no typos.',
  'Plan the work, and push.',
  'Tell the team',
  'git push origin',
  'project/flaky-uploads',
  'The push was refused.',
  'The notes are written.',
  'Describe {item}',
  'Fix the greeting, and tidy up.',
  "+export const greeting = 'Hello';",
  'rm old.sh && echo new > new.txt',
  'Fixed: 你好.',
];

function expectInOrder(text, passages) {
  let rest = text;
  for (const passage of passages) {
    expect(rest).toContain(passage);
    rest = rest.slice(rest.indexOf(passage) + passage.length);
  }
}

test('a session is listed by its title', async () => {
  const p = await releasedProject();
  expect(await p.run(['sessions'])).toMatchObject({
    stdout: expect.stringMatching(/^11111111 .* Greeting typo$/m),
    stderr: '',
  });
});

test('a session resumes with its summary and all that followed, and its log is only added to', async () => {
  const p = await releasedProject(['ok']);
  const log = p.logs().find((path) => path.includes(SESSION));
  const stored = p.read(log);
  expect(await p.run(['-p', 'Thanks.', '--resume=Greeting typo'])).toMatchObject({ status: 0, stderr: '' });
  const edit = { file_path: 'greet.js', old_string: 'Helo', new_string: 'Hello' };
  expect(p.model.requests[0].turns).toMatchObject([
    { role: 'user', text: expect.stringMatching(/misspells its greeting, and the docs are clean.*Plan the work/s) },
    { calls: [{ name: 'TodoWrite' }, { input: { command: 'git push origin' } }, { input: { name: 'MemoryWrite' } }] },
    { role: 'tool', text: 'Saved.' },
    { role: 'tool', isError: true, text: having('the rule Bash(git push *) denies it') },
    { role: 'tool', text: 'Saved as project/flaky-uploads.' },
    { role: 'assistant', text: 'The push was refused.' },
    { role: 'user', text: having('until it is met: write the notes') },
    { calls: [{ name: 'Write', input: { file_path: 'NOTES.md', content: 'Notes\n' } }] },
    { role: 'tool', text: 'Created NOTES.md (1 line).' },
    { role: 'assistant', text: 'The notes are written.' },
    { role: 'user', text: expect.stringMatching(/1 of 2 done.*Apples are round.*Fix the greeting, and tidy up/s) },
    { calls: [{ name: 'Read' }] },
    { role: 'tool', text: "1|export const greeting = 'Helo';" },
    { calls: [{ input: edit }, { input: { command: 'rm old.sh && echo new > new.txt' } }] },
    { role: 'tool', text: 'Edited greet.js.' },
    { role: 'tool', isError: false },
    { role: 'assistant', text: 'Fixed: 你好.' },
    { role: 'user', text: expect.stringMatching(/Thanks\.$/) },
  ]);
  expect(p.read(log).startsWith(stored)).toBe(true);
});

test('a session exports whole', async () => {
  const p = await releasedProject();
  await say(p, '/export all.md');
  expectInOrder(p.read('all.md'), TRANSCRIPT);
});

test('a session traces whole', async () => {
  const p = await releasedProject();
  const { stdout } = await p.run(['trace', SESSION]);
  expectInOrder(p.read(stdout.trim()), TRANSCRIPT);
});

test('a session keeps its todos', async () => {
  const p = await releasedProject();
  expect((await say(p, '/todos')).stdout).toMatch(/✓ Find the typo\n.*○ Tell the team/);
});

test('a paused goal goes on until its check passes', async () => {
  const p = await releasedProject([call('TodoWrite', { todos: [] }), 'All is written.']);
  expect(await say(p, '/goal resume')).toMatchObject({ status: 0, stderr: having('test -f NOTES.md') });
  expect(p.model.requests[0].said).toContain('write the notes');
});

test('a subagent goes on with its history', async () => {
  const p = await releasedProject([call('Agent', { resume: 'agent-1', prompt: 'Look again.' }), 'Still none.', 'ok']);
  await say(p, 'Ask it again.');
  expect(p.model.requests[1].turns).toMatchObject([
    { text: having('Look for typos in docs.') },
    { text: 'The docs have no typos.' },
    { text: having('Look again.') },
  ]);
});

test('a batch resumes with only the item that failed', async () => {
  const p = await releasedProject(['Pears are not.']);
  const { status, stdout } = await say(p, '/batch resume');
  expect([status, p.model.requests.map(({ said }) => said)]).toEqual([0, [having('Describe pears')]]);
  expectInOrder(stdout, ['2 of 2 done', 'apples: Apples are round.', 'pears: Pears are not.']);
});

test('an item that was cut off on a host is reported as outcome unknown, and is not run again', async (context) => {
  const { bin } = await container(context);
  const p = await releasedProject(['West is deployed.']);
  const folders = ['a', 'b'].map((name) => `${p.base}/far/${name}`);
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const hosts = folders.flatMap((folder) => ['--host', `docker://box${folder}`]);
  const env = { PATH: `${bin}:${p.cleanEnv.PATH}` };
  const { status, stdout } = await p.run(['batch', 'resume', '--resume', KILLED_BATCH, ...hosts], { env });
  expect([status, p.model.requests.map(({ said }) => said)]).toEqual([1, [having('Deploy west')]]);
  expect(stdout).toContain('2 of 3 done, 1 with outcome unknown');
  expect(stdout).toMatch(/south on \S+: Outcome unknown/);
});

test('/undo takes back an edit and a command from their checkpoints', async (context) => {
  need('git', context);
  const p = await releasedProject();
  expect(await say(p, '/undo')).toMatchObject({ status: 0, stderr: '' });
  expect(p.read('greet.js')).toBe("export const greeting = 'Helo';\n");
  expect([p.read('old.sh'), statSync(p.path('old.sh')).mode & 0o777]).toEqual(['#!/bin/sh\necho old\n', 0o755]);
  expect([p.exists('new.txt'), p.exists('NOTES.md')]).toEqual([false, true]);
});

test('/redo brings back what the release undid', async (context) => {
  need('git', context);
  const p = await releasedProject();
  expect(p.exists('plums.txt')).toBe(false);
  await say(p, '/redo', UNDONE_BATCH);
  expect(p.read('plums.txt')).toBe('Plums\n');
});

test('an item that the release undid counts as not run', async () => {
  const p = await releasedProject(['Drafted again.']);
  const { stdout } = await say(p, '/batch resume', UNDONE_BATCH);
  expect(stdout).toContain('plums: Drafted again.');
});

test('a memory is told to a new session, and is found', async () => {
  const p = await releasedProject([call('CallTool', { name: 'MemoryLookup', input: { query: 'keepalive' } }), 'ok']);
  await p.run(['-p', 'Hello.']);
  expect(p.model.requests[0].said).toContain('project/flaky-uploads');
  expect(p.results()).toEqual([having('Uploads time out behind the proxy. Raising the keepalive fixed it.')]);
});

test('a knowledge library is searched', async () => {
  const p = await releasedProject();
  const { stdout, stderr } = await p.run(['knowledge', 'search', 'refund', '--json']);
  const passages = JSON.parse(stdout);
  expect(passages).toMatchObject([{ file: 'docs/refunds.md', text: having('in nine working days') }]);
  expect([passages[0].stale, stderr]).toEqual([undefined, '']);
});

test("trust holds for a project's allow rule, variable, hook and extension", async () => {
  const p = await releasedProject([call('Bash', { command: 'sh stage.sh' }), 'ok']);
  await p.run(['-p', 'Which stage is this?']);
  expect(p.model.requests[0].said).toContain('The hook has run.');
  expect(p.results()).toEqual(['stage: rehearsal']);
  expect(await p.run(['-p', '/hello Robin'])).toMatchObject({ stdout: 'Hello, Robin\n', stderr: '' });
});

test('a stored key is sent to its server', async () => {
  const p = await releasedProject(['ok']);
  await p.run(['-p', 'Hello.']);
  expect(p.model.requests[0].headers['x-api-key']).toBe('fake-key-of-the-release');
});

test("the user's model, effort, preferences and deny rule apply", async () => {
  const p = await releasedProject([call('Bash', { command: 'git push origin' }), 'ok']);
  await p.run(['-p', 'Push.']);
  const [{ body, raw }] = p.model.requests;
  expect(body).toMatchObject({ model: 'claude-opus-5-5', output_config: { effort: 'low' } });
  expect(raw).toContain('Call me Robin.');
  expect(p.results()).toEqual([having('the rule Bash(git push *) denies it')]);
});
