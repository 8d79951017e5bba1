// Rules and guards that come and go while a session runs.
import { expect, test } from 'vitest';
import { hooked, on, prints, specific } from '../features/hooks/support.ts';
import { CLAUDES, managed } from '../support/managed.ts';
import { BYPASS, call, project } from '../support/project.ts';
import { readyTerminal } from '../support/terminal.ts';
import { bash, drive, failure, write } from '../tools/drive.ts';

const skill = (fields) => ({ '~/.claude/skills/a/SKILL.md': `---\ndescription: d\n${fields}\n---\nSteps.` });
const useSkill = call('Skill', { skill: 'a' });

test('a managed rule cannot be removed, and under the lock nothing adds an allow rule', async (context) => {
  const p = await managed(context, {
    files: {
      [CLAUDES]: { allowManagedPermissionRulesOnly: true, permissions: { deny: ['Bash(rm *)'] } },
      ...skill('allowed-tools: Bash(touch *)'),
    },
    script: [bash('touch a')],
  });
  const t = await readyTerminal(p, [], { command: p.command, cols: 200 });
  t.say('/permissions remove Bash(rm *)');
  await t.sees('only an administrator');
  t.type('\x15');
  t.say('/permissions allow Bash');
  await t.sees('Only managed rules allow');
  t.type('\x15');
  t.say('/a');
  await t.sees('it runs a command');
  expect(t.screen()).not.toMatch(/always/i);
});

test("a skill's miswritten deny rule binds", async () => {
  const p = await project({ files: skill('disallowed-tools: Write(a)') });
  expect((await drive(p, [useSkill, write('a', '')]))[1]).toEqual(failure('denies it'));
});

test.each([
  ['withholds', { command: 'exit 1', onFailure: 'block' }],
  ['replaces', prints(specific('PostToolUse', { updatedToolOutput: 'redacted' }))],
])('output that a hook %s is nowhere in the log', async (_, hook) => {
  const p = await hooked({ PostToolUse: [on('', hook)] }, { files: { notes: 'hunter2\n' } });
  await drive(p, [bash('cat secret'), call('Read', { file_path: 'notes' }), write('secret', 'new\n')]);
  expect(p.read(p.logs()[0])).not.toContain('hunter2');
});

test('an agent whose guard has changed is left out, not run without it', async () => {
  const agent = (command) =>
    `---\nname: a\ndescription: d\nhooks:\n  PreToolUse:\n    - hooks: [{ command: "${command}" }]\n---\nRole.`;
  const p = await project({ files: { '.claude/agents/a.md': agent('exit 2') } });
  await p.run(['trust']);
  p.write('.claude/agents/a.md', agent('true'));
  const [result] = await drive(p, [call('Agent', { subagent_type: 'a', description: 'd', prompt: 'go' })], {
    flags: [BYPASS],
  });
  expect(result).toHaveProperty('error');
});
