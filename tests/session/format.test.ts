// format-1.jsonl stands for the logs that users already have, so it is NEVER regenerated or edited. If a test here
// fails, mend the reader. A new format gets a new fixture beside it.
// The binary wrote it; then its paths were made neutral and its checkpoint records taken out.
import { readFileSync } from 'node:fs';
import { createSession, defineExtension } from 'harness-code';
import { expect, test } from 'vitest';
import { logPath } from '../../src/session/folders.ts';
import { project } from '../support/project.ts';

const STORED = readFileSync(new URL('fixtures/format-1.jsonl', import.meta.url), 'utf8');
const ID = 'b5cc739e-c84c-49ad-ac9e-15afaaab14d5';

async function withStoredLog(script = []) {
  const p = await project({ script });
  p.write(logPath({ state: p.path('~/.harness-code'), cwd: p.cwd }, ID), STORED);
  return p;
}

test('a log of format 1 keeps its title and its cost', async () => {
  const p = await withStoredLog();
  expect((await p.run(['sessions'])).stdout).toMatch(/^b5cc739e .* Greeting typo\n$/);
  expect(await p.run(['-p', '/cost', '--resume=Greeting typo'])).toMatchObject({
    stdout: expect.stringMatching(/claude-sonnet-5-5 +6k +900 +12k +2k +\$0\.03\n/),
    stderr: '',
  });
});

test('a log of format 1 keeps its transcript, from before the compaction too', async () => {
  const p = await withStoredLog();
  await p.run(['-p', '/export all.md', '-c']);
  const passages = [
    'What is wrong in greet.js?',
    "1|export const greeting = 'Helo';",
    'The greeting is misspelt.',
    'Fix it.',
    'Fixing it.',
    "+export const greeting = 'Hello';",
    'Bash cd sub && cat ../greet.js (ok)',
    'Bash git push (refused)',
    'Fixed: 你好.',
  ];
  let rest = p.read('all.md');
  for (const passage of passages) {
    expect(rest).toContain(passage);
    rest = rest.slice(rest.indexOf(passage));
  }
});

test('a log of format 1 keeps its mode, pins, records and reasoning', async () => {
  const p = await withStoredLog();
  let found = {};
  const run = (_args, context) => {
    found = {
      mode: context.mode,
      pin: context.log.pinned('instructions AGENTS.md'),
      records: context.records('shell.cwd'),
      thoughts: context.history().flatMap(({ message }) => message.content.filter(({ type }) => type === 'reasoning')),
    };
  };
  const probe = defineExtension({ name: 'probe', commands: [{ name: 'probe', description: 'Looks', run }] });
  const session = await createSession({ ...p.options, resume: ID, extensions: [probe] });
  await session.prompt('/probe');
  await session.close();
  expect(found).toMatchObject({
    mode: 'acceptEdits',
    pin: 'Keep answers short.',
    records: ['/home/user/project/sub', p.cwd],
    thoughts: [{ text: 'One edit, then a check.', replay: { signature: expect.stringMatching(/^xFIc/) } }],
  });
});

test('a log of format 1 goes on from its compacted history, and is only added to', async () => {
  const p = await withStoredLog(['ok']);
  expect(await p.run(['-p', 'Thanks.', '-c'])).toMatchObject({ status: 0, stderr: '' });
  const [{ turns, body }] = p.model.requests;
  expect(turns).toMatchObject([
    {
      role: 'user',
      text: expect.stringMatching(
        /has a typo in its greeting.*What is wrong in greet\.js\?.*Plan mode is off.*Fix it\.$/s,
      ),
    },
    {
      role: 'assistant',
      text: 'Fixing it.',
      calls: [
        { id: 'call_2', name: 'Edit', input: { file_path: 'greet.js', old_string: 'Helo', new_string: 'Hello' } },
        { id: 'call_3', name: 'Bash', input: { command: 'cd sub && cat ../greet.js' } },
        { id: 'call_4', name: 'Bash', input: { command: 'git push' } },
      ],
    },
    { callId: 'call_2', isError: false, text: 'Edited greet.js.' },
    { callId: 'call_3', isError: false, text: "export const greeting = 'Hello';\n[The shell is now in sub]" },
    { callId: 'call_4', isError: true, text: expect.stringMatching(/^Refused/) },
    { role: 'assistant', text: 'Fixed: 你好.' },
    { role: 'user', text: expect.stringMatching(/Thanks\.$/) },
  ]);
  expect([body.output_config?.effort, p.read(p.logs()[0]).startsWith(STORED)]).toEqual(['high', true]);
});
