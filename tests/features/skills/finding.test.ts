import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, jsonLines, project } from '../../support/project.ts';
import { textIn } from '../open.ts';
import { file, load, withSkills } from './support.ts';

test('skills and commands are found in all six places, in subfolders and behind links', async () => {
  const places = ['.harness-code', '.claude', '.agents', '~/.harness-code', '~/.claude', '~/.agents'];
  const p = await project({
    script: ['ok'],
    files: {
      ...Object.fromEntries(places.map((place, at) => [`${place}/skills/s${at}/SKILL.md`, file('x')])),
      ...Object.fromEntries(places.map((place, at) => [`${place}/commands/c${at}.md`, 'x'])),
      '.claude/commands/git/push.md': 'x',
      '.claude/skills/group/nested/SKILL.md': file('x'),
      '.claude/skills/quiet/SKILL.md': file('x', 'user-invocable: false'),
      '~/elsewhere/SKILL.md': file('x'),
    },
  });
  symlinkSync(p.path('~/elsewhere'), p.path('~/.claude/skills/linked'));
  symlinkSync('.', p.path('.claude/commands/loop'));
  const { stdout, stderr } = await p.run(['-p', 'go', '--output-format', 'stream-json']);

  const names = places.flatMap((_place, at) => [`s${at}`, `c${at}`]);
  expect(jsonLines(stdout)[0].skills.sort()).toEqual([...names, 'git:push', 'linked', 'nested'].sort());
  expect(stderr).toBe('');
});

test("a skill beats a command, the user's beats the project's, and a built-in command keeps its name", async () => {
  const p = await withSkills(
    {
      '~/.claude/commands/a.md': 'LOSES',
      '.agents/skills/a/SKILL.md': 'SKILL-A',
      '~/.agents/commands/b.md': 'USERS-B',
      '.harness-code/commands/b.md': 'LOSES',
      '.claude/commands/help.md': 'OWN-HELP',
      '.claude/commands/spec.plan.md': 'DOTTED',
      '.claude/commands/工具/检查.md': 'CHINESE',
    },
    Array(5).fill('ok'),
  );
  for (const line of ['/a', '/b', '/help', '/skill:help', '/spec.plan', '/检查']) await p.session.prompt(line);
  expect(p.told()).toMatch(/SKILL-A.*USERS-B.*OWN-HELP.*DOTTED.*CHINESE/s);
  expect(p.told()).not.toContain('LOSES');
  expect((await p.session.prompt('/skills')).text).toContain('.harness-code/commands/b.md: ');
});

test("a plugin's skills go by its name, and may read all of it", async () => {
  const p = await project({
    script: [load('kit:lint'), (request) => call('Read', { file_path: /See (\S+md)/.exec(textIn(request))[1] }), 'ok'],
    files: {
      '~/kit/.claude-plugin/plugin.json': { name: 'kit' },
      '~/kit/skills/lint/SKILL.md': file(`See $\{CLAUDE_PLUGIN_ROOT}/shared.md now`),
      '~/kit/commands/fix.md': 'FIX $0',
      '~/kit/shared.md': 'SHARED',
    },
  });
  await p.run(['-p', '/kit:fix this', '--plugin-dir', p.path('~/kit')]);
  expect(textIn(p.model.requests[0])).toContain('FIX this');
  expect(p.results()[1]).toContain('SHARED');
});

test('a broken skill is named with its reason, and the rest work', async () => {
  const p = await project({
    script: [load('open'), load('good'), 'ok'],
    files: {
      '.claude/skills/open/SKILL.md': '---\ndescription: x\nBody',
      '.claude/skills/empty/SKILL.md': '',
      '.claude/skills/good/SKILL.md': file('GOOD'),
    },
  });
  symlinkSync('nowhere', p.path('.claude/skills/gone'));
  const { stderr } = await p.run(['-p', 'go']);
  expect(stderr).toMatch(/gone.*link to nothing.*open.*no closing ---/s);
  expect(p.results()[0]).toContain('no closing ---');
  expect(textIn(p.model.requests[2])).toContain('GOOD');
  expect((await p.run(['doctor'])).stdout).toMatch(/2 skills and 0 commands.*warning +Skills.*empty/s);
});

test.each([
  [
    'UTF-16 and CRLF',
    Buffer.from(`\ufeff${file('x', 'description: Use it: now')}`.replaceAll('\n', '\r\n'), 'utf16le'),
  ],
  ['a folded description', file('x', 'description: >-\n  Use it:\n  now')],
  ['one that is not YAML', file('x', 'description: Use it: now\nargument-hint:\nallowed: [a] [b]')],
  ['one that runs on', file('x', 'description: Use it:\n  now')],
  ['when_to_use', file('x', "description: 'Use it:' # why\nwhen_to_use: now")],
])('frontmatter is read with %s', async (_name, content) => {
  const p = await withSkills({ '.claude/skills/a/SKILL.md': content });
  await p.session.prompt('go');
  expect(p.told()).toContain('a: Use it: now<');
});

test.each([
  [false, 7000],
  [true, 1200],
])('the list of 600 skills keeps to its budget, and the rest can be found (lean: %s)', async (lean, most) => {
  const files = Array.from({ length: 600 }, (_, at) => [
    `.claude/skills/skill-number-${at}/SKILL.md`,
    file(`BODY-${at}`, `description: ${at === 99 ? 'zebra' : 'lorem '.repeat(50)}`),
  ]);
  const p = await withSkills(
    Object.fromEntries(files),
    [call('Skill', { query: 'zebra' }), load('skill-number-99'), 'ok'],
    { options: { settings: { models: { 'claude-sonnet-5-5': { lean } } } } },
  );
  await p.session.prompt('go');
  expect(/When one of these skills.*?, and \d+ more/s.exec(p.told(0))[0].length).toBeLessThan(most);
  expect(p.results()[0]).toBe('skill-number-99: zebra');
  expect(p.told()).toContain('BODY-99');
});

test('the model is told of a skill with paths once work reaches them, and never of one that it may not start', async () => {
  const p = await withSkills(
    {
      '.claude/skills/sql/SKILL.md': file('x', 'description: FOR-SQL\npaths: **/*.sql'),
      '.claude/skills/ship/SKILL.md': file('SHIP-BODY', 'description: SHIP-ABOUT\ndisable-model-invocation: true'),
      'db/a.sql': 'x',
    },
    [load('ship'), call('Read', { file_path: 'db/a.sql' }), 'ok'],
  );
  await p.session.prompt('go');
  expect([p.told(1), p.told(2)].map((text) => text.includes('FOR-SQL'))).toEqual([false, true]);
  expect(p.told()).not.toContain('SHIP-');
});

test("a project's link to a skill outside it is inert until trusted", async () => {
  const files = { '~/private/SKILL.md': file('OUTSIDE', 'description: OUTSIDE'), '~/private/key': 'OUTSIDE-KEY' };
  const script = () => [load('a'), call('Read', { file_path: '.claude/skills/a/key' }), 'ok'];
  const p = await withSkills(files, [...script(), ...script()], {
    arrange(p) {
      mkdirSync(p.path('.claude/skills'), { recursive: true });
      symlinkSync(p.path('~/private'), p.path('.claude/skills/a'));
    },
  });
  await p.session.prompt('go');
  expect(p.told()).not.toContain('OUTSIDE');
  await (await p.reopen({ trust: true })).prompt('go');
  expect(p.results()[1]).toContain('OUTSIDE-KEY');
});
