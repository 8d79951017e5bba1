import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { need } from '../support/programs.ts';
import { project, until } from '../support/project.ts';
import { openPty } from '../support/pty.mjs';

const SHELLS = {
  bash: { args: ['--norc'], setUp: 'source ~/script' },
  zsh: { args: ['-f'], setUp: 'autoload compinit; compinit -u; source ~/script' },
  fish: { args: ['--no-config'], setUp: 'source ~/script' },
};

/** What is typed before Tab, and the words that the command is then given. */
const CASES = {
  '--permission-m\tacc': '--permission-mode acceptEdits',
  '--effort=hi': '--effort=high',
  '--provider anth': '--provider anthropic',
  '--system-prompt-file no': '--system-prompt-file notes.txt',
  kno: 'knowledge',
  'knowledge ing\tno': 'knowledge ingest notes.txt',
  'update --ch': 'update --check',
};

test.for(Object.keys(SHELLS))('Tab completes flags, values, subcommands and files in %s', async (name, context) => {
  const shell = need(name, context);
  const p = await project({ files: { 'notes.txt': '' } });
  p.write('~/script', (await p.run(['completions', name])).stdout);
  // zsh joins a flag to its value with =.
  p.write('~/bin/harness', '#!/bin/sh\necho "given: $*" | sed "s/mode=/mode /"');
  chmodSync(p.path('~/bin/harness'), 0o755);
  const env = { ...p.cleanEnv, PATH: `${p.path('~/bin')}:${p.cleanEnv.PATH}` };
  const terminal = openPty([shell, ...SHELLS[name].args], { cwd: p.cwd, env, cols: 200 });
  onTestFinished(() => terminal.child.kill('SIGKILL'));
  const given = () => Array.from(terminal.all().matchAll(/^given: (.*)$/gm), ([, words]) => words);

  terminal.type(`${SHELLS[name].setUp}; harness ready\r`);
  for (const [at, typed] of Object.keys(CASES).entries()) {
    await until(() => given().length > at);
    terminal.type(`harness ${typed}\t\r`);
  }
  await expect.poll(given, { timeout: 20_000 }).toEqual(['ready', ...Object.values(CASES)]);
});

test('another shell is refused', async () => {
  const p = await project();
  expect(await p.run(['completions', 'csh'])).toMatchObject({ status: 2, stderr: expect.stringContaining('zsh') });
});
