import { expect, test } from 'vitest';
import { BYPASS, call } from '../../support/project.ts';
import { textIn } from '../open.ts';
import { agent, bash, cast, write } from './support.ts';

const profile = (fields, body = 'ROLE') => `---\nname: mine\ndescription: Does MY-THING\n${fields}\n---\n${body}\n`;
const MINE = '.claude/agents/mine.md';

async function run(type, steps, files = {}, args = [BYPASS]) {
  const p = await cast(
    {
      TOP: [agent('CHILD', { subagent_type: type }), 'Over.'],
      CHILD: [...steps, 'REPORT'],
      INNER: [write('inner'), 'x'],
    },
    { files },
  );
  return { ...p, ...(await p.run(['-p', 'TOP', ...args])) };
}

test('each built-in profile is listed, and named to the model', async () => {
  const p = await cast({ TOP: ['ok'] });
  const listed = (await p.run(['-p', '/agents'])).stdout.match(/^\S+/gm);
  await p.run(['-p', 'TOP']);
  const { description } = p.asked.TOP[0].body.tools.find(({ name }) => name === 'Agent');
  expect(listed).toHaveLength(9);
  for (const name of listed) expect(description).toContain(name);
});

test.each([
  ['as it is', (text) => text],
  ['with a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])("a user's profile gives its prompt, tools and model: saved %s", async (_how, saved) => {
  const p = await run('mine', [], { [`~/${MINE}`]: saved(profile('tools: Read, Grep\nmodel: haiku')) });
  const [request] = p.asked.CHILD;
  expect(p.asked.TOP[0].said).toContain('mine: Does MY-THING');
  expect([request.system.endsWith('ROLE'), request.tools, request.body.model]).toEqual([
    true,
    ['Read', 'Grep'],
    expect.stringContaining('haiku'),
  ]);
});

test("the project's profile beats the user's and a built-in one, and the settings choose its model", async () => {
  const named = (body) => profile('', body).replace('mine', 'Explore');
  const files = { [`~/${MINE}`]: named('USERS'), [MINE]: named('PROJECTS') };
  const p = await run('explore', [], files, ['--settings', '{"agents":{"models":{"explore":"other"}}}']);
  expect([p.asked.CHILD[0].system.slice(-8), p.asked.CHILD[0].body.model]).toEqual(['PROJECTS', 'other']);
});

test('a broken profile is named and stops nothing, and a wrong type is corrected', async () => {
  const p = await run('reviwer', [], { [MINE]: '---\nname: mine\n', '.claude/agents/README.md': 'About these' });
  expect(p.stderr.match(/\S+ is left out.*/g)).toEqual([`${MINE} is left out: its frontmatter has no closing ---.`]);
  expect(p.resultsOf('TOP')[0]).toContain('Did you mean reviewer?');
});

test('a read-only agent changes nothing, even under a bypass or through an agent of its own', async () => {
  const p = await run(
    'mine',
    [
      [bash('touch made'), write('made')],
      [bash('echo seen'), agent('INNER')],
    ],
    {
      [MINE]: profile('permissionMode: plan'),
    },
  );
  const refused = expect.stringContaining('may only read');
  expect(p.resultsOf('CHILD')).toEqual([refused, refused, 'seen', refused]);
  expect([p.exists('made'), p.exists('inner')]).toEqual([false, false]);
});

test('no profile widens the mode', async () => {
  const p = await run('mine', [write('made')], { [MINE]: profile('permissionMode: bypassPermissions') }, ['--trust']);
  expect([p.exists('made'), p.stderr]).toEqual([false, expect.stringContaining('bypassPermissions is ignored')]);
});

test("a profile's disallowedTools bind it alone", async () => {
  const p = await cast(
    {
      TOP: [agent('CHILD', { subagent_type: 'mine' }), bash('touch top'), 'Over.'],
      CHILD: [[bash('touch child'), call('ApplyPatch', {})], 'x'],
    },
    { files: { [MINE]: profile('disallowedTools: Edit, Bash(touch *)') } },
  );
  await p.run(['-p', 'TOP', BYPASS]);
  expect(p.resultsOf('CHILD')).toEqual([
    expect.stringContaining('Bash(touch *) denies'),
    expect.stringContaining('no tool named'),
  ]);
  expect(p.exists('top')).toBe(true);
});

test("a rule in Claude Code's spelling denies a type", async () => {
  const p = await run('explore', [], {}, ['--disallowedTools', 'Agent(Explore)']);
  expect([p.resultsOf('TOP')[0], p.asked.CHILD]).toEqual([expect.stringContaining('denies it'), []]);
});

test('a worker makes new files and may mend its own, but leaves the originals', async () => {
  const harmful = [
    write('in.txt'),
    ...['rm in.txt', 'echo x > in.txt', 'sed -i s/o/0/ in.txt', 'mv in.txt b', 'rm -r docs'].map(bash),
  ];
  const fine = [
    bash('tr a-z A-Z < in.txt > out.txt'),
    bash('cp in.txt copy.txt'),
    bash('cp in.txt docs'),
    bash('echo more >> out.txt'),
  ];
  const p = await run('worker', [call('Read', { file_path: 'in.txt' }), ...harmful, ...fine, bash('rm -rf docs')], {
    'in.txt': 'one\n',
    'docs/a': 'a',
  });
  expect(['in.txt', 'docs/a', 'out.txt', 'copy.txt', 'docs/in.txt'].map((name) => p.read(name))).toEqual([
    'one\n',
    'a',
    'ONE\nmore\n',
    'one\n',
    'one\n',
  ]);
});

test.each([
  [[], false],
  [['--trust'], true],
])("a project profile's hooks wait for trust: %j", async (args, isRun) => {
  const hooks = 'hooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: touch hooked';
  const p = await run('mine', [bash('ls')], { [MINE]: profile(hooks) }, args);
  expect(p.exists('hooked')).toBe(isRun);
});

test('a profile preloads its skills, and at maxTurns its agent reports what it has', async () => {
  const files = {
    [MINE]: profile('skills: style\nmaxTurns: 1\ntools: Bash'),
    '.claude/skills/style/SKILL.md': 'HOUSE-STYLE',
  };
  const p = await run('mine', [bash('ls')], files);
  expect(textIn(p.asked.CHILD[0])).toContain('HOUSE-STYLE');
  expect(p.resultsOf('TOP')[0]).toMatch(/^REPORT\n\[Stopped at its limit of 1 request/);
});

test('a forked skill runs in the agent that it names', async () => {
  const files = {
    [MINE]: profile(''),
    '.claude/skills/audit/SKILL.md': '---\ndescription: Audits\ncontext: fork\nagent: mine\n---\nCHILD',
  };
  const p = await cast({ TOP: [call('Skill', { skill: 'audit' }), 'Over.'], CHILD: ['REPORT'] }, { files });
  await p.run(['-p', 'TOP']);
  expect([p.asked.CHILD[0].system.endsWith('ROLE'), p.resultsOf('TOP')]).toEqual([true, ['REPORT']]);
});

test.each([
  ['tools: All tools', (tools) => tools.includes('Write'), ''],
  ['tools:\n  write: false\n  bash: true', (tools) => tools.includes('Bash') && !tools.includes('Write'), ''],
  ['tools: codebase, search', (tools) => tools.length === 0, 'has none of codebase, search'],
])("other agents' ways to write the tools are understood, or named: %j", async (fields, isRight, warning) => {
  const p = await run('My Agent', [], { [MINE]: profile(fields).replace('mine', 'My Agent') });
  expect([isRight(p.asked.CHILD[0].tools), p.stderr]).toEqual([true, expect.stringContaining(warning)]);
});
