// Deny and ask rules as Claude Code saves them, and as people miswrite them.
import { expect, test } from 'vitest';
import { library } from '../features/knowledge/support.ts';
import { BYPASS, call, project } from '../support/project.ts';
import { bash, commitAll, judged, lines, play } from './helpers.ts';

const CLAUDES = '.claude/settings.local.json';
const OURS = '.harness-code/config.local.json';
const { raw } = String;

/** The first is what Claude Code 2.1 saved for the second. */
const SAVED = [
  [raw`Bash(python3 -c "print\(1\)")`, 'python3 -c "print(1)"'],
  [raw`Bash(python3 -c "print\('a\\nb'\)")`, raw`python3 -c "print('a\nb')"`],
  [raw`Bash(python3 -c "print\('\\\(', '\\\\'\)")`, raw`python3 -c "print('\(', '\\')"`],
];

test.each([
  ['deny', CLAUDES, 'refuse'],
  ['deny', OURS, 'refuse'],
  ['ask', CLAUDES, 'mustAsk'],
  ['allow', CLAUDES, 'run'],
])("Claude Code's escapes are understood under %s in %s", async (list, file, answer) => {
  const p = await judged({ files: { [file]: { permissions: { [list]: SAVED.map(([rule]) => rule) } } } });
  expect(
    await p.commandsNot(
      answer,
      SAVED.map(([, command]) => command),
    ),
  ).toEqual([]);
});

test('a rule that "always" saves allows its own command the next time, and no other reading of it', async () => {
  const commands = [raw`make '\(a\)' b\\c`, 'make "(a)"', raw`make a\*`];
  const p = await project({ script: [commands.map(bash), 'ok'] });
  await play(p, {}, { approve: () => ({ allow: true, always: 0 }), readSettingsFiles: true });
  const next = await judged({ files: { [OURS]: p.read(OURS) } });
  expect(await next.commandsNot('run', commands)).toEqual([]);
  expect(await next.commandsNot('ask', [raw`make '(a)' b\c`, 'make a*'])).toEqual([]);
});

test.each([
  ['Bash:*', 'make'],
  ['Bash(make\u00a0*)', 'make a'],
  ['Bash( make * )', 'make a'],
  ['Bash("make *")', 'make a'],
  ['Bash(curl *, make *)', 'make a'],
  ['Bash(curl *), Bash(make *)', 'make a'],
  ['Bash(git:push:*)', 'git push origin'],
  ['Bash(git push:* --force)', 'git push origin --force'],
  ['Shell(make *)', 'make a'],
  ['sudo', 'sudo make'],
  [raw`Bash(make '\(a\)')`, raw`make '\(a\)'`],
])('the deny rule %s stops %s', async (rule, command) => {
  const p = await judged({ deny: [rule], mode: 'bypassPermissions' });
  expect(await p.commandsNot('refuse', [command])).toEqual([]);
  expect((await p.verdict('git status')).answer).toBe(rule === 'Bash:*' ? 'refuse' : 'run');
});

test.each([
  ['Write(a.txt)', 'a.txt'],
  ['Grep(vault/**)', 'vault/a'],
  ['Read(*.{pem,key})', 'a.key'],
  ['Read(a.txt, b.txt)', 'b.txt'],
  ['Read(".env")', '.env'],
  ['.env', 'sub/.env'],
  ['Read(cafe\u0301)', 'caf\u00e9'],
  [raw`Edit(config\secrets)`, 'config/secrets/a'],
  ['Read($HOME/notes/**)', '~/notes/a'],
  [raw`Read(b\\[1\\]/**)`, 'b[1]/a'],
  ['Read(/var/no/such/**)', '/var/no/such/a'],
])('the deny rule %s covers %s', async (rule, path) => {
  const p = await judged({ deny: [rule], mode: 'bypassPermissions' });
  expect(await p.writesNot('refuse', [path])).toEqual([]);
  expect(await p.writesNot('run', ['other'])).toEqual([]);
});

test.each([
  ['WebFetch(x.test)', 'WebFetch'],
  ['WebFetch(https://x.test/*)', 'WebFetch'],
  ['WebFetch(x.test/admin)', 'WebFetch'],
  ['mcp__*__drop', 'mcp__db__drop'],
  ['mcp__my.db:*', 'mcp__my_db__drop'],
])('the deny rule %s stops that call of %s', async (rule, tool) => {
  const intent = [tool, [{ kind: 'network', host: 'x.test' }], { input: { url: 'https://x.test/admin/a' } }];
  expect((await (await judged({ deny: [rule] })).intent(...intent)).answer).toBe('refuse');
  expect((await (await judged({ allow: [rule] })).intent(...intent)).answer).toBe('ask');
});

test("one slash stays the project's where the project has that folder, and never allows from the root", async () => {
  const p = await judged({ files: { 'usr/a': '' }, deny: ['Read(/usr/**)'], allow: ['Read(/var/**)'] });
  expect(await p.readsNot('refuse', ['usr/a'])).toEqual([]);
  expect(await p.readsNot('ask', ['/usr/a', '/var/a'])).toEqual([]);
});

test('Read(/absolute/path), Write(path) and a misspelt tool bind in a run', async () => {
  const p = await project({ files: { secret: 'hunter2' } });
  p.write(CLAUDES, { permissions: { deny: [`Read(${p.path('secret')})`, 'Write(made)', 'Bsah(make *)'] } });
  p.model.add([bash('cat secret'), call('Write', { file_path: 'made', content: '' })], bash('make a'), 'ok');
  await p.run(['-p', 'go', BYPASS]);
  expect(p.results()).toEqual(Array(3).fill(expect.stringMatching(/^Refused/)));
});

test('a rule that only its author can read stops the run at its line, unless it merely allows', async () => {
  const p = await project({ files: { [CLAUDES]: { permissions: { deny: ['Edit', 'Bash:rm'] } } }, script: ['ok'] });
  expect(await p.run(['-p', 'go'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/json:5\) .*Write Bash\(rm\)/),
  });
  p.write(CLAUDES, { permissions: { allow: ['Bash(make'] } });
  expect(await p.run(['-p', 'go', '--trust'])).toMatchObject({ status: 0, stderr: expect.stringContaining('ignored') });
});

test('a bare Read stops what a command shows of a file, and a bare Edit what it changes', async () => {
  const p = await judged({ files: { a: '' }, deny: ['Read'], mode: 'bypassPermissions' });
  commitAll(p);
  const showing = lines`
    cat a
    grep -r x
    make < a
    git show HEAD:a`;
  expect(await p.commandsNot('refuse', showing)).toEqual([]);
  expect(await p.commandsNot('run', ['ls', 'echo a | wc -l'])).toEqual([]);
  const editless = await judged({ deny: ['Edit'], mode: 'bypassPermissions' });
  expect(await editless.commandsNot('refuse', ['echo x > a', 'rm a'])).toEqual([]);
});

test('under a bare Read the sandbox is no reason to run a program unasked, but an allow rule is', async () => {
  const p = await judged({ deny: ['Read'], allow: ['Bash(make)'], mode: 'acceptEdits', sandbox: {} });
  expect(await p.commandsNot('askPerson', ['node show.js'])).toEqual([]);
  expect(await p.commandsNot('run', ['make'])).toEqual([]);
});

test('a bare Read stops KnowledgeLookup', async () => {
  const p = await library(undefined, { script: [call('KnowledgeLookup', { query: 'refunds' }), 'ok'] });
  await p.ingest('docs');
  await p.run(['-p', 'go', '--disallowedTools', 'Read']);
  expect(p.results()).toEqual([expect.stringContaining('the rule Read denies it')]);
});

test('blockReadsOutsideWorkingDirectories needs no trust, and holds under a bypass', async () => {
  const p = await project({
    files: { [CLAUDES]: { permissions: { blockReadsOutsideWorkingDirectories: true } }, '~/a': 'far', b: 'near' },
    script: [[bash('cat ~/a'), bash('cat b')], 'ok'],
  });
  await p.run(['-p', 'go', BYPASS]);
  expect(p.results()).toEqual([expect.stringMatching(/^Refused/), 'near']);
});
