import { chmodSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, project } from '../../support/project.ts';
import { bash, file, load, withSkills } from './support.ts';

const TOUCHING = 'allowed-tools: Read, Bash(touch *)';

test('allowed-tools hold for inline commands and for that turn only', async () => {
  const p = await withSkills({ '~/.claude/skills/a/SKILL.md': file('!`touch inline` !`mkdir other`', TOUCHING) }, [
    bash('touch during'),
    'ok',
    bash('touch after'),
    'ok',
  ]);
  await p.session.prompt('/a');
  await p.session.prompt('more');
  expect(['inline', 'other', 'during', 'after'].filter(p.exists)).toEqual(['inline', 'during']);
  expect(p.session.warnings).toEqual([expect.stringContaining('"mkdir other" was refused')]);
});

test('disallowed-tools refuse for that turn, and leave the list of tools as it was', async () => {
  const read = call('Read', { file_path: 'x' });
  const files = { '.claude/commands/c.md': file('x', 'disallowed-tools:\n  - Read'), x: 'CONTENT' };
  const p = await withSkills(files, [read, 'ok', read, 'ok']);
  await p.session.prompt('/c');
  await p.session.prompt('more');
  expect(p.results()).toEqual([expect.stringContaining('Refused'), expect.stringContaining('CONTENT')]);
  expect(p.model.requests[0].body.tools).toEqual(p.model.requests[3].body.tools);
});

test("a project's allowed-tools wait for trust, which lapses when the inline commands change", async () => {
  const p = await project({ script: ['ok', 'ok', 'ok'] });
  const run = async (name) => {
    p.write('.claude/commands/c.md', file(`!\`touch ${name}\``, TOUCHING));
    await p.run(['-p', '/c']);
    return p.exists(name);
  };
  expect(await run('one')).toBe(false);
  await p.run(['trust']);
  expect([await run('one'), await run('two')]).toEqual([true, false]);
});

test('a skill that appears during a trusted run is usable, but grants itself nothing', async () => {
  const p = await withSkills({}, [], { options: { trust: true } });
  const appear = () => {
    p.write('.claude/skills/a/SKILL.md', file('NEW', TOUCHING));
    return load('a');
  };
  p.model.add(appear, bash('touch x'), 'ok');
  await p.session.prompt('go');
  expect([p.told().includes('NEW'), p.exists('x')]).toEqual([true, false]);
});

test('a rule can deny one skill', async () => {
  const p = await withSkills({ '.claude/skills/a/SKILL.md': 'BODY\nSECRET' }, [load('/a', 'x'), 'ok'], {
    options: { settings: { permissions: { deny: ['Skill(a *)'] } } },
  });
  await p.session.prompt('go');
  expect(p.told()).not.toContain('SECRET');
});

test('model and effort hold for that turn only', async () => {
  const p = await withSkills({ '.claude/commands/c.md': file('x', 'model: opus\neffort: low') }, ['ok', 'ok']);
  await p.session.prompt('/c');
  await p.session.prompt('more');
  expect(p.model.requests.map(({ body }) => [body.model, body.output_config?.effort === 'low'])).toEqual([
    [expect.stringContaining('opus'), true],
    ['claude-sonnet-5-5', false],
  ]);
});

test('a forked skill runs in a child, on its own terms, and only its answer comes back', async () => {
  const files = {
    '~/.claude/skills/a/SKILL.md': file('BODY $0', `description: x\ncontext: fork\nmodel: opus\n${TOUCHING}`),
  };
  const p = await withSkills(files, [load('a', 'arg'), bash('touch child'), 'ANSWER', bash('touch parent'), 'ok'], {
    options: { settings: { permissions: { allow: ['Skill(a)'] } } },
  });
  await p.session.prompt('PRIVATE');
  expect([p.told(1).match(/BODY arg|PRIVATE/g), p.told().match(/BODY|ANSWER/g)]).toEqual([['BODY arg'], ['ANSWER']]);
  expect(p.model.requests.map(({ body }) => body.model.includes('opus'))).toEqual([false, true, true, false, false]);
  expect(['child', 'parent'].filter(p.exists)).toEqual(['child']);

  p.model.add('SECOND', 'ok');
  await p.session.prompt('/a typed');
  expect([p.told(-2), p.told()]).toEqual([expect.stringContaining('BODY typed'), expect.stringContaining('SECOND')]);
});

test("a skill's files can be read once it is loaded, also after a resume, but not what they link to", async () => {
  const read = (name) => call('Read', { file_path: `~/.harness-code/skills/a/${name}` });
  const p = await withSkills(
    { '~/.harness-code/skills/a/SKILL.md': 'x', '~/.harness-code/skills/a/more.md': 'MORE', '~/key': 'KEY' },
    [
      read('more.md'),
      load('a'),
      read('link'),
      'ok',
      read('more.md'),
      bash('cat ~/.harness-code/skills/a/more.md'),
      'ok',
    ],
    {
      arrange: (p) => symlinkSync(p.path('~/key'), p.path('~/.harness-code/skills/a/link')),
      options: { persist: true },
    },
  );
  await p.session.prompt('go');
  await p.session.close();
  await (await p.reopen({ resume: p.session.id })).prompt('more');
  expect(p.results().map((text) => /Refused|Loaded|MORE|KEY/.exec(text)?.[0])).toEqual([
    'Refused',
    'Loaded',
    'Refused',
    'MORE',
    'MORE',
  ]);
});

test.each([true, false])("a project's skill has its hooks from when it is loaded (trusted: %s)", async (trust) => {
  const hook = `    - hooks:\n        - type: command\n          command: echo >> "$CLAUDE_SKILL_DIR/ran"`;
  const p = await project({
    files: { '.claude/skills/a/SKILL.md': file('x', `description: Use when: asked\nhooks:\n  Stop:\n${hook}`) },
    script: ['ok', 'ok', 'ok'],
  });
  for (const args of [['before'], ['/a', '-c'], ['after', '-c']])
    await p.run(['-p', ...args, ...(trust ? ['--trust'] : [])]);
  expect(p.exists('.claude/skills/a/ran') && p.read('.claude/skills/a/ran')).toBe(trust && '\n\n');
});

const POWERFUL = {
  '~/.claude/skills/a/SKILL.md': file(
    'BODY',
    `${TOUCHING}\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: touch hooked`,
  ),
};

test.each([
  [['--permission-mode', 'dontAsk'], []],
  [[], []],
  [
    ['--allowedTools', 'Skill(a)'],
    ['made', 'hooked'],
  ],
])('a skill that the model starts with %j has its powers only if allowed, also after a resume', async (flags, made) => {
  const p = await project({ files: POWERFUL, script: [load('a'), bash('touch made'), 'ok', 'ok'] });
  await p.run(['-p', 'go', ...flags]);
  await p.run(['-c', '-p', 'more']);
  expect(p.model.requests[1].raw).toContain('BODY');
  expect(p.results()[0].includes('without its allowed-tools')).toBe(made.length === 0);
  expect(['made', 'hooked'].filter(p.exists)).toEqual(made);
});

test('a person is asked before a skill grants the model anything', async () => {
  const asked = [];
  const approve = ({ reason, always }) => asked.push([reason, always]) > 0;
  const p = await withSkills(POWERFUL, [load('a'), bash('touch made'), 'ok'], { options: { approve } });
  await p.session.prompt('go');
  expect(asked).toEqual([['it would allow Read, Bash(touch *) for this turn and add hooks', ['Skill(a)']]]);
  expect(p.exists('made')).toBe(true);
});

test('an interrupted command lends nothing to the next prompt, and starts nothing', async () => {
  const p = await withSkills({ '~/.claude/commands/c.md': file('BODY', `context: fork\n${TOUCHING}`) }, [
    bash('touch made'),
    'ok',
  ]);
  let isOver = false;
  const interrupting = {
    name: 'interrupting',
    load({ depth }) {
      const interrupt = () => isOver || session.interrupt();
      // At the latest as the child starts, which a quick run reaches before any timer.
      if (depth > 0) interrupt();
      return { beforePrompt: () => void (isOver || setImmediate(interrupt)) };
    },
  };
  const session = await p.reopen({ extensions: [interrupting] });
  expect((await session.prompt('/c')).reason).toBe('interrupted');
  isOver = true;
  await session.prompt('more');
  expect(p.model.requests.filter(({ raw }) => raw.includes('BODY'))).toEqual([]);
  expect(p.exists('made')).toBe(false);
});

test.each([`$\{CLAUDE_SKILL_DIR}/bin/run.sh`, 'bin/run.sh'])(
  "a rule for a skill's script %s admits it by any plain path, and no other",
  async (script) => {
    const folder = '.claude/skills/a';
    const commands = [
      [`sh ${folder}/bin/run.sh x`, true],
      [`./${folder}/bin/run.sh`, true],
      [`cd ${folder} && ./bin/run.sh`, true],
      ['./bin/other.sh', false],
      [`sh other/${folder}/bin/run.sh`, false],
      [`env -C other ./${folder}/bin/run.sh`, false],
      [`other/../${folder}/bin/run.sh`, false],
    ];
    const files = {
      [`${folder}/SKILL.md`]: file('x', `allowed-tools: Bash(${script} *), Bash(sh ${script} *)`),
      [`${folder}/bin/run.sh`]: '#!/bin/sh\necho RAN',
    };
    const p = await project({ files, script: [...commands.map(([command]) => bash(`(${command})`)), 'ok'] });
    chmodSync(p.path(`${folder}/bin/run.sh`), 0o755);
    await p.run(['-p', '/a', '--trust']);
    expect(p.results()).toEqual(commands.map(([, runs]) => expect.stringContaining(runs ? 'RAN' : 'Refused')));
  },
);
