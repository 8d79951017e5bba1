// Restrictions under keys that are misspelt, misplaced or given twice.
import { expect, test } from 'vitest';
import { BYPASS, call, project } from '../support/project.ts';
import { load, USER } from './helpers.ts';

const CLAUDES = '.claude/settings.json';

test.each([
  '{"permissions": {"Deny": ["Bash"]}}',
  '{"Permissions": {"deny": ["Bash"], "allow": ["Edit"]}}',
  '{"permisions": {"dney": ["Bash"]}}',
  '{"permissions": {"denied": "Bash"}}',
  '{"deny": ["Bash"]}',
  '{"disallowedTools": ["Bash"]}',
  '{"permissions.deny": ["Bash"]}',
  '{"permissions": {"deny": ["Bash"], "deny": []}}',
  '{"permissions": {"deny": ["Bash"], "allow": ["Edit"]}, "permissions": {}}',
])('%s denies Bash and allows nothing, in our files and in untrusted ones of Claude Code', async (content) => {
  for (const file of [USER, CLAUDES]) {
    const { settings, warnings } = await load(await project({ files: { [file]: content } }));
    expect([settings.permissions, warnings.length > 0]).toEqual([{ deny: ['Bash'] }, true]);
  }
});

test('other restrictions are put in their places too', async () => {
  const values = {
    disableBypassPermissionsMode: 'disable',
    disableAutoMode: 'disable',
    sandbox: { deny_read: ['/a'] },
  };
  const { forbiddenModes, sandboxPaths } = await load(await project({ files: { [CLAUDES]: values } }));
  expect([Object.keys(forbiddenModes), sandboxPaths.denyRead]).toEqual([['bypassPermissions', 'auto'], ['/a']]);
});

test('what restricts nothing starts without a word', async () => {
  const permissions = { _deny: ['Bash'], comment: ['Read'], Deny: [], disableBypassPermissionsMode: false };
  const values = {
    permissions,
    statusLine: { deny: ['x'] },
    task: ['Bash'],
    sandbox: { enabled: true, allowWrites: ['/a'] },
  };
  const { settings, warnings, forbiddenModes } = await load(await project({ files: { [CLAUDES]: values } }));
  expect([settings.permissions.deny, warnings, Object.values(forbiddenModes).join()]).toEqual([
    undefined,
    [],
    expect.not.stringContaining('switched off'),
  ]);
});

test.each([
  ['{"permissions": {\n"never": ["Bash(rm *)"]}}', ':2: "permissions.never" is not a setting. Put its rules under'],
  [
    '{"hooks": {"PreToolUse": [{"matcher": "Bash",\n"matcher": "Edit"}]}}',
    ':2: "hooks.PreToolUse.0.matcher" is given twice',
  ],
  ['{"permissions":\n{"disableBypassPermissionsMode": []}}', ':2: "permissions.disableBypassPermissionsMode" must be'],
])('%s, which may mean several things, stops the run at its line', async (content, words) => {
  await expect(load(await project({ files: { [CLAUDES]: content } }))).rejects.toThrow(words);
});

test('a guard under a key that is given again still runs, with its script', async () => {
  const guard = JSON.stringify([{ hooks: [{ type: 'command', command: 'sh guard.sh' }] }]);
  const p = await project({
    files: { [CLAUDES]: `{"hooks": {"PreToolUse": ${guard}}, "hooks": {}}`, 'guard.sh': 'echo GUARDED >&2; exit 2' },
    script: [call('Bash', { command: 'true' }), 'ok'],
  });
  await p.run(['-p', 'go', BYPASS, '--trust']);
  expect(p.results()).toEqual([expect.stringContaining('GUARDED')]);
});
