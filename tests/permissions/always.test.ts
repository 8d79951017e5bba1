import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRule } from '../../src/permissions/rules/parse.ts';
import { need } from '../support/programs.ts';
import { call, project } from '../support/project.ts';
import { bash, commitAll, git, judged, lines, play } from './helpers.ts';

const LOCAL = '.harness-code/config.local.json';
const saved = (p) => JSON.parse(p.read(LOCAL)).permissions.allow;

/** Answers "always" with that choice, and gives the summaries of what was asked. */
async function answerAlways(p, always = 0) {
  const asked = [];
  const approve = ({ summary }) => asked.push(summary) > 0 && { allow: true, always };
  await play(p, {}, { approve, readSettingsFiles: true });
  return asked;
}

async function allow(p, remedy) {
  const source = { source: 'test', base: p.cwd };
  p.policy.rules.allow = await Promise.all(
    remedy.allow.map((text) => parseRule(text, 'allow', source, p.policy.places)),
  );
}

test.each([
  ['npm run build -- -w', ['npm run build -- -w', 'npm run build *', 'npm *']],
  ['ls && make a | tail; cargo test', ['make a, cargo test', 'make a *, cargo test *', 'make *, cargo *']],
  ['find . -delete', ['find . -delete']],
  ['A=* make', ['A=\\* make', 'A=\\* make *']],
])('for %s the choices are %j', async (command, labels) => {
  expect((await (await judged()).verdict(command)).remedies.map(({ label }) => label)).toEqual(labels);
});

test('every choice that is offered for a command admits it the next time', async () => {
  const p = await judged({ files: { 'a.log': '' } });
  const commands = lines`
    rm *.log
    make "a b" 'c*' d\* '(x)'
    git commit -m "$(cat <<'E'⏎Fix (it)⏎E⏎)"
    A=1 timeout 5 ./run.sh --x=$y
    for f in a b; do make $f $f; done
    ls | xargs rm
    touch {a,b}.txt ~/c
    sudo make install`;
  for (const command of commands) {
    p.policy.rules.allow = [];
    const { remedies } = await p.verdict(command);
    expect(remedies.length, command).toBeGreaterThan(0);
    for (const remedy of remedies) {
      await allow(p, remedy);
      expect(await p.commandsNot('run', [command]), remedy.label).toEqual([]);
    }
  }
});

test('the narrowest rule for a file admits that file, whatever its name, and not its neighbour', async () => {
  const p = await judged();
  const name = fc.string({ unit: fc.constantFrom(...'ab*?[]()!+@{},|^$\\"\' .-#é'), minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(
      name.filter((text) => !/^\.\.?$/.test(text)),
      async (text) => {
        p.policy.rules.allow = [];
        await allow(p, (await p.writing(`src/${text}`)).remedies[0]);
        expect(await p.writesNot('run', [`src/${text}`])).toEqual([]);
        expect(await p.writesNot('ask', ['src/z', `src/${text}z`])).toEqual([]);
      },
    ),
  );
});

test('"always" holds for the rest of the session and for the next run, for that command only', async () => {
  const p = await project({
    script: [bash('touch a'), bash('touch a'), 'ok', [bash('touch a'), bash('touch b')], 'ok'],
  });
  expect(await answerAlways(p)).toEqual(['touch a']);
  expect(saved(p)).toEqual(['Bash(touch a)']);
  const { stderr } = await p.run(['-p', 'go', '--sandbox', 'off']);
  expect(stderr).not.toContain('not trusted');
  expect(p.results().map((text) => text.startsWith('Refused'))).toEqual([false, true]);
});

test('a wider choice covers the folder', async () => {
  const write = (file_path) => call('Write', { file_path, content: '' });
  const p = await project({ script: [write('src/a'), write('src/b/c'), write('lib/d'), 'ok'] });
  expect(await answerAlways(p, 1)).toHaveLength(2);
  expect(saved(p)).toEqual(['Edit(/src/**)', 'Edit(/lib/**)']);
});

test.each([true, false])('saving a rule leaves trust as it was: %s', async (isTrusted) => {
  const files = { '.claude/settings.json': { permissions: { allow: ['Bash(mkdir *)'] } } };
  const p = await project({ files, script: [bash('touch a'), 'ok', bash('mkdir b'), 'ok'] });
  if (isTrusted) await p.run(['trust']);
  await answerAlways(p);
  await p.run(['-p', 'go', '--sandbox', 'off']);
  expect(saved(p)).toEqual(['Bash(touch a)']);
  expect(p.exists('b')).toBe(isTrusted);
});

test.for([{}, { '.harness-code/.gitignore': 'notes' }])(
  'saved rules stay out of git, given %j',
  async (files, context) => {
    need('git', context);
    const p = await project({ files: { a: '', ...files }, script: [bash('touch a'), 'ok'] });
    commitAll(p);
    await answerAlways(p);
    expect(p.exists(LOCAL)).toBe(true);
    expect(git(p, 'status', '--porcelain', '-uall')).not.toMatch(/^\?\?/m);
  },
);

test('saving a rule keeps the comments in the file, those among the rules too', async () => {
  const text = '// mine\n{\n  "permissions": {\n    "allow": [\n      // builds\n      "Bash(make)"\n    ]\n  }\n}\n';
  const p = await project({ files: { [LOCAL]: text }, script: [bash('touch a'), 'ok'] });
  await answerAlways(p);
  expect(p.read(LOCAL)).toBe(text.replace('"Bash(make)"', '"Bash(make)",\n      "Bash(touch a)"'));
});

test("a project's link to the user's own settings is not written through", async () => {
  const p = await project({
    files: { '~/.harness-code/config.json': '{}', '.harness-code/a': '' },
    script: [bash('touch a'), bash('touch a'), 'ok'],
  });
  symlinkSync(p.path('~/.harness-code/config.json'), p.path(LOCAL));
  expect(await answerAlways(p)).toEqual(['touch a']);
  expect(p.read('~/.harness-code/config.json')).toBe('{}');
});
