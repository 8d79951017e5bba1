import { expect, test } from 'vitest';
import { file, load, withSkills } from './support.ts';

const BYPASSING = { options: { settings: { permissions: { defaultMode: 'bypassPermissions' } } } };

test.each([
  ['$ARGUMENTS|$0|$ARGUMENTS[1]|$2', 'a "b c"', 'a "b c"|a|b c|$2'],
  ["$1 $2 !`echo x y | awk '{print $1, $0}'`", 'a b', 'a b x x y'],
  ["$ARGUMENTS $2 `perl -pe 's/(.)/$9$1/'`\n```sh\nf $1\n```", 'a', "a $2 `perl -pe 's/(.)/$9$1/'`\n```sh\nf $1\n```"],
  ["$ARGUMENTS !`echo x y | awk -F ' ' '{print $1}'`", 'a b', 'a b x'],
  ['Run `git diff $1 $2`', 'a b', 'Run `git diff a b`'],
  ['$1 then $2', 'a b', 'a then b'],
  [file('$to from $from', 'arguments: [from, to]'), 'a b', 'b from a'],
  ['It costs $1.50, or \\$0', "it's so", "It costs $1.50, or $0\n\nARGUMENTS: it's so"],
  ['<$ARGUMENTS> $0', '$0 $& !`echo ran`', '<$0 $& !`echo ran`> $0'],
  ["A !`echo '!`' B!`no`\n```!\necho one\necho two\n```", '', /B!`no`\none\ntwo/],
  ['!`printf "$0"`', "'!`echo ran`'", '!`echo ran`'],
])('%j with %j', async (template, args, expected) => {
  const p = await withSkills({ '.claude/commands/c.md': template }, ['ok'], BYPASSING);
  await p.session.prompt(`/c ${args}`);
  expect(/<note kind="command c">(.*)<\/note>/s.exec(p.told())[1]).toEqual(
    typeof expected === 'string' ? expected : expect.stringMatching(expected),
  );
});

test('the folders and the session are filled in', async () => {
  const names = ['SKILL_DIR', 'PROJECT_DIR', 'SESSION_ID'].map((name) => `$\{CLAUDE_${name}}`);
  const p = await withSkills({ '.claude/skills/a/SKILL.md': names.join(' ') });
  await p.session.prompt('/a');
  expect(p.told()).toContain(`${p.cwd}/.claude/skills/a ${p.cwd} ${p.session.id}`);
});

const AWKWARD = 'a\'; touch one; "$(touch two)" `touch three` \\';

test.each([
  'printf %s "$ARGUMENTS"',
  "printf %s '$ARGUMENTS'",
  'printf %s "$(printf %s "$ARGUMENTS")"',
  "# it's a comment, $ARGUMENTS\nprintf %s $0",
])('an argument stays text in %j', async (command) => {
  const args = command.includes('$0') ? `'${AWKWARD.replaceAll("'", `'"'"'`)}'` : AWKWARD;
  const files = { '.claude/skills/a/SKILL.md': `\`\`\`!\n${command}\n\`\`\`` };
  const p = await withSkills(files, [load('a', args), 'ok'], BYPASSING);
  await p.session.prompt('go');
  expect(p.told()).toContain(`\n\n${AWKWARD}</note>`);
  expect(['one', 'two', 'three'].filter(p.exists)).toEqual([]);
});

test.each(['cat <<EOF\n$ARGUMENTS\nEOF', 'bash -lc "echo $ARGUMENTS"', 'eval echo "$ARGUMENTS"'])(
  'only plain words go into %j',
  async (command) => {
    const files = { '.claude/skills/a/SKILL.md': `\`\`\`!\n${command}\n\`\`\`` };
    const p = await withSkills(files, [load('a', '$(touch one)'), load('a', 'two words'), 'ok'], BYPASSING);
    await p.session.prompt('go');
    expect([p.results()[0], p.exists('one')]).toEqual([expect.stringContaining('plain words'), false]);
    expect(p.told()).toContain('\n\ntwo words</note>');
  },
);

test('files that a command mentions are attached, but not those that its output does', async () => {
  const p = await withSkills({
    '.claude/commands/c.md': 'See @a.txt and @$0. !`cat list`',
    'a.txt': 'FILE-A',
    'b.txt': 'FILE-B',
    'c.txt': 'FILE-C',
    list: 'see @c.txt',
  });
  await p.session.prompt('/c b.txt');
  expect(p.told().match(/FILE-./g)).toEqual(['FILE-A', 'FILE-B']);
});
