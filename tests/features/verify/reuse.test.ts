import { runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { BYPASS, project } from '../../support/project.ts';
import { ANSWER, bash, CHECK, FILES, run, write } from './support.ts';

const WATCHED = { checkpoints: { enabled: true } };

test('a repeated check is answered from its last run and says so, and runs when sent once more', async () => {
  const { p, runs, receipt } = await run([write('a.js'), CHECK, bash('ls'), CHECK, CHECK, CHECK]);
  expect(p.results().slice(3)).toEqual([expect.stringMatching(/^tested\n\[Not run again/), 'tested', 'tested']);
  expect([runs, receipt.verdict]).toEqual([3, 'passed']);
});

test.each([
  ['it failed', [CHECK, CHECK], { files: { ...FILES, 'a.js': 'bug' } }],
  ['a file changed', [CHECK, write('notes.md'), CHECK], {}],
  ['another command ran', [CHECK, bash('touch ~/elsewhere'), CHECK], {}],
  ['the line does more', Array(2).fill(bash('touch ~/elsewhere && sh test.sh')), {}],
  ['its status was masked', Array(2).fill(bash('sh test.sh | cat')), {}],
  ['a job is running', [bash('sleep 30', { run_in_background: true }), CHECK, CHECK], {}],
  ['nothing watches the files', [CHECK, CHECK], { args: [BYPASS, '--no-session-persistence'] }],
  ['reuse is off', [CHECK, CHECK], { verify: { reuse: false } }],
])('it runs again when %s', async (_, script, options) => {
  expect((await run(script, options)).runs).toBe(2);
});

test.each(['a.js', 'local.cfg'])('it runs again when the user has changed %s between the calls', async (name) => {
  const files = { ...FILES, '.gitignore': 'local.cfg\n', 'local.cfg': '' };
  const p = await project({ files, script: [CHECK, CHECK, ANSWER] });
  let requests = 0;
  const user = { name: 'user', load: () => ({ beforeRequest: () => void (++requests === 2 && p.write(name, 'x')) }) };
  await runAgent('go', { ...p.options, permissionMode: 'bypassPermissions', settings: WATCHED, extensions: [user] });
  expect(p.results()).toEqual(['tested', 'tested']);
});

test('the gate decides on a repeated check first', async () => {
  const p = await project({ files: FILES, script: [CHECK, CHECK, ANSWER] });
  const answers = [true, false];
  const settings = { ...WATCHED, sandbox: { mode: 'off' } };
  await runAgent('go', { ...p.options, settings, approve: () => answers.shift() });
  expect(p.results()).toEqual(['tested', expect.stringContaining('Refused')]);
});
