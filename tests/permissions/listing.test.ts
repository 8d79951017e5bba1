import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test.each(['.env', 'rm', 'Bassh(ls)'])('/permissions refuses the rule %s, which would do nothing', async (rule) => {
  const p = await project();
  expect((await p.run(['-p', `/permissions deny ${rule}`])).stderr).toContain('That rule names no tool.');
  expect(p.exists('.harness-code')).toBe(false);
});

test('/permissions lists and removes a command that is let out of the sandbox', async () => {
  const local = '.harness-code/config.local.json';
  const p = await project({ files: { [local]: { sandbox: { excludedCommands: ['git commit *', 'docker'] } } } });
  await p.run(['trust']);
  expect((await p.run(['-p', '/permissions'])).stdout).toMatch(/unconfined +git commit \*/);
  expect((await p.run(['-p', '/permissions remove git commit *'])).stdout).toBe('Removed.\n');
  expect(JSON.parse(p.read(local)).sandbox.excludedCommands).toEqual(['docker']);
});
