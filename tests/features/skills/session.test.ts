import { expect, test } from 'vitest';
import { BYPASS, project } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { textIn } from '../open.ts';
import { file, load, withSkills } from './support.ts';

test('a loaded skill survives a resume and a compaction word for word, and a finished command does not', async () => {
  const files = {
    '.claude/skills/a/SKILL.md': file('BY-MODEL'),
    '.claude/skills/b/SKILL.md': file('BY-USER'),
    '.claude/commands/c.md': 'ONE-TASK',
  };
  const p = await project({ files, script: [load('a'), 'ok', 'lorem '.repeat(2000), 'ok', 'ok'], aside: 'SUMMARY' });
  await p.run(['-p', '/b']);
  for (const prompt of ['/c', 'more', '/compact', 'go on']) await p.run(['-c', '-p', prompt]);
  expect(textIn(p.model.requests.at(-1)).match(/BY-\w+|ONE-TASK|SUMMARY/g)).toEqual(['BY-USER', 'BY-MODEL', 'SUMMARY']);
});

test('a skill goes with the turn that is taken back', async () => {
  const p = await project({ files: { '.claude/skills/a/SKILL.md': file('BODY') }, script: ['ok', 'ok', 'ok'] });
  await p.run(['-p', 'first']);
  for (const prompt of ['/a', '/undo', 'more']) await p.run(['-c', '-p', prompt]);
  expect(textIn(p.model.requests.at(-1))).not.toContain('BODY');
});

test('the transcript shows what was typed, once, and again on resume', async () => {
  const p = await project({ files: { '.claude/commands/fix.md': file('EXPANDED $ARGUMENTS') }, script: ['Mended.'] });
  const live = await readyTerminal(p);
  live.say('/skills');
  await live.sees(/\/fix +project +About it/);
  live.type('/fi');
  await live.sees(/\/fix +About it/);
  live.say('x 4711');
  await live.sees('Mended.');
  expect(live.screen().match(/\/fix 4711|EXPANDED/g)).toEqual(['/fix 4711']);
  live.say('/exit');
  await live.exited;

  const resumed = await readyTerminal(p, ['-c']);
  await resumed.sees('Mended.');
  expect(resumed.screen().match(/\/fix 4711|EXPANDED/g)).toEqual(['/fix 4711']);
});

test('/make-skill saves a skill that works at once, and that runs and grants nothing', async () => {
  const draft = file(
    'STEPS $ARGUMENTS !`touch x`',
    'name: Cut Release\ndescription: Use when: shipping\nallowed-tools: Bash',
  );
  const p = await withSkills({}, ['done', `Here it is:\n\`\`\`markdown\n${draft}\`\`\`\nEnjoy.`, 'ok', 'No.']);
  await expect(p.session.prompt('/make-skill')).rejects.toThrow('nothing to make');
  await p.session.prompt('cut a release');
  await p.session.prompt('/make-skill');
  expect(p.read('.harness-code/skills/cut-release/SKILL.md')).toBe(
    file('\nSTEPS $ARGUMENTS `touch x`', 'name: cut-release\ndescription: "Use when: shipping"'),
  );
  await p.session.prompt('/cut-release 2.0');
  expect(p.told()).toContain('STEPS 2.0');

  await expect(p.session.prompt('/make-skill cut-release')).rejects.toThrow('taken');
  await p.session.prompt('/make-skill other');
  expect(p.session.warnings).toEqual([expect.stringContaining('No skill was saved')]);
});

test('in the terminal, /make-skill asks before it saves', async () => {
  const p = await project({ script: ['Done.', file('STEPS', 'description: Mine'), 'Followed.'] });
  const t = await readyTerminal(p);
  t.say('work');
  await t.sees('Done.');
  t.say('/make-skill --user mine');
  await t.sees('Save it as');
  expect(p.exists('~/.harness-code/skills')).toBe(false);
  expect(t.screen().match(/\/make-skill/g)).toHaveLength(1);
  t.type(KEYS.enter);
  await t.sees('Saved');
  t.say('/mine');
  await t.sees('Followed.');
  expect(textIn(p.model.requests[2])).toContain('.harness-code/skills/mine\n\nSTEPS');
});

test('a hook that refuses the prompt also stops its inline commands', async () => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'exit 2' }] }] };
  const p = await project({ files: { '~/.claude/settings.json': { hooks }, '.claude/commands/c.md': '!`touch x`' } });
  const { stderr } = await p.run(['-p', '/c', BYPASS]);
  expect([stderr, p.exists('x')]).toEqual([expect.stringContaining('not sent'), false]);
});

test('the model is told that an empty skill has no instructions', async () => {
  const p = await project({ files: { '.claude/skills/a/SKILL.md': '' }, script: [load('a'), 'ok'] });
  await p.run(['-p', 'go']);
  expect(p.results()).toEqual([expect.stringContaining('a has no instructions')]);
});
