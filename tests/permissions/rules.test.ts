import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';
import { judged, MODES, play } from './helpers.ts';

test.each([
  ['.env', ['.env', 'a/b/.env', '.env/x'], ['.env.example', 'a.env']],
  ['*.pem', ['a.pem', 'a/.b.pem'], ['a.pem.txt']],
  ['./a', ['a', 'a/b'], ['b/a', 'ab']],
  ['secrets/**', ['secrets/a/b', 'a/secrets/b', 'secrets/a\nb', 'a\nb/secrets/c'], ['secrets2/a']],
  ['secrets/', ['secrets/a', 'a/secrets/b'], ['a/b']],
  ['./a/*/c', ['a/b/c'], ['a/b/b/c']],
  ['key[0-9].?', ['key1.a'], ['keya.a']],
  ['app/(shop)/{a,b}+', ['app/(shop)/{a,b}+'], ['app/shop/a']],
])('a deny rule for %j covers %j and not %j', async (pattern, covered, others) => {
  const p = await judged({ deny: [`Read(${pattern})`] });
  expect(await p.readsNot('refuse', covered)).toEqual([]);
  expect(await p.writesNot('refuse', covered)).toEqual([]);
  expect(await p.readsNot('run', others)).toEqual([]);
});

test('an allow rule with a folder in it holds at the top only, and a bare name at any depth', async () => {
  const p = await judged({ allow: ['Edit(src/**)', 'Edit(*.md)'] });
  expect(await p.writesNot('run', ['src/a/b', 'a/b.md'])).toEqual([]);
  expect(await p.writesNot('ask', ['a/src/b', 'src/../b', '~/b.md'])).toEqual([]);
});

test('~/ is the home folder, // the root of the file system, and ../ climbs', async () => {
  const p = await judged({ allow: ['Read(~/notes/**)', 'Read(//**/tmp/given)', 'Read(../near/**)'] });
  expect(await p.readsNot('run', ['~/notes/a', '../tmp/given', '../near/a'])).toEqual([]);
  expect(await p.readsNot('ask', ['~/a', '../tmp/other'])).toEqual([]);
});

const anchored = { permissions: { deny: ['Edit(/x/**)'] } };
test.each([
  ['.claude/settings.json', 'x/a'],
  ['.claude/settings.local.json', 'x/a'],
  ['.harness-code/config.json', 'x/a'],
  ['.harness-code/config.local.json', 'x/a'],
  ['~/.claude/settings.json', '~/.claude/x/a'],
  ['~/.harness-code/config.json', '~/.harness-code/x/a'],
  ['sub/given/s.json', 'sub/given/x/a', { source: 'given/s.json' }],
  ['flags', 'sub/x/a', anchored.permissions],
])('from a subfolder, /x/** in %s means %s', async (file, meant, more) => {
  const p = await judged({ files: { '.git/HEAD': '', 'sub/a': '', [file]: anchored }, cwd: 'sub', ...more });
  const places = ['x/a', 'sub/x/a', 'sub/given/x/a', '~/x/a', '~/.claude/x/a', '~/.harness-code/x/a'];
  const answers = await Promise.all(places.map((place) => p.writing(place)));
  expect(places.filter((_place, at) => answers[at].answer === 'refuse')).toEqual([meant]);
});

test('a link is stopped by a rule about either end', async () => {
  const links = { alias: 'secret', named: 'plain', dangling: 'secret/new' };
  const p = await judged({ files: { 'secret/a': '', plain: '' }, links, deny: ['Read(secret)', 'Read(named)'] });
  expect(await p.writesNot('refuse', ['alias/a', 'alias/new', 'named', 'dangling'])).toEqual([]);
});

test('a link is allowed only by a rule that fits both ends', async () => {
  const links = { 'src/out': '../b', 'src/in': 'a', into: 'src/a' };
  const p = await judged({ files: { 'src/a': '' }, links, allow: ['Edit(src/**)'] });
  expect(await p.writesNot('ask', ['src/out', 'into'])).toEqual([]);
  expect(await p.writesNot('run', ['src/in'])).toEqual([]);
});

test.each(MODES)('in %s mode deny beats ask, ask beats protection, and that beats allow', async (mode) => {
  const p = await judged({
    mode,
    deny: ['Edit(d)', 'Read(rd)', 'Bash(d *)'],
    ask: ['Edit(d)', 'Edit(q)', 'Read(rd)', 'Read(rq)', 'Bash(d)', 'Bash(ls *)'],
    allow: ['Edit', 'Read', 'Bash(d)', 'Bash(ls)', 'Bash(make)'],
  });
  const change = (answer) => (mode === 'plan' ? 'refuse' : answer);
  expect((await p.writing('.git/d')).reason).toBe('the rule Edit(d) denies it');
  expect(await p.readsNot('refuse', ['rd'])).toEqual([]);
  expect(await p.commandsNot('refuse', ['d', 'ls; d'])).toEqual([]);
  expect(await p.readsNot('mustAsk', ['rq'])).toEqual([]);
  expect(await p.commandsNot('mustAsk', ['ls'])).toEqual([]);
  expect(
    await p.writesNot(change('mustAsk'), ['q', '.git/a', '.VSCode/a', 'a/.mcp.json', '~/.zshrc', '~/.ssh/a']),
  ).toEqual([]);
  expect(await p.writesNot(change('run'), ['a', '~/a', '.gitignore', '.github/a'])).toEqual([]);
  expect(await p.commandsNot(change('run'), ['make'])).toEqual([]);
});

const unknown = [{ kind: 'unknown' }];
const contacting = (host) => [{ kind: 'network', host }];
test.each([
  ['mcp__srv', ['mcp__srv__a', unknown], ['mcp__srv2__a', unknown]],
  ['mcp__srv__*', ['mcp__srv__a', unknown], ['mcp__srv2__a', unknown]],
  ['mcp__srv__a', ['mcp__srv__a', unknown], ['mcp__srv__ab', unknown]],
  ['Fetch(domain:*.x.test)', ['Fetch', contacting('A.b.x.test.')], ['Fetch', contacting('x.test')]],
  ['Fetch(domain:x.test)', ['Fetch', contacting('x.test')], ['Fetch', contacting('x.test.y.test')]],
  ['Task(Explore)', ['Agent', unknown, { subject: 'Explore' }], ['Agent', unknown, { subject: 'Plan' }]],
])('%s allows, asks for or denies its own calls only', async (rule, covered, other) => {
  for (const [list, answer] of Object.entries({ allow: 'run', ask: 'mustAsk', deny: 'refuse' })) {
    const p = await judged({ [list]: [rule] });
    expect((await p.intent(...covered)).answer).toBe(answer);
    expect((await p.intent(...other)).answer).toBe('ask');
  }
});

test.each(['*', 'mcp__*', 'mcp__srv__a(force:true)'])('%s can deny, and allows nothing', async (rule) => {
  const intent = ['mcp__srv__a', unknown, { input: { force: true } }];
  expect((await (await judged({ deny: [rule] })).intent(...intent)).answer).toBe('refuse');
  expect((await (await judged({ allow: [rule] })).intent(...intent)).answer).toBe('ask');
});

test('a Write(path) rule allows nothing, with a warning that says what to write', async () => {
  const p = await project({ script: [call('Write', { file_path: 'a', content: 'x' }), 'ok'] });
  const { stderr } = await p.run(['-p', 'go', '--allowedTools', 'Write(a)']);
  expect(stderr).toContain('rules about paths are written Edit(a)');
  expect(p.exists('a')).toBe(false);
});

test('a malformed rule stops the run and names its file', async () => {
  const p = await project({ files: { '.claude/settings.json': { permissions: { deny: ['Bash(rm *'] } } } });
  const { status, stderr } = await p.run(['-p', 'go']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/settings\.json/);
});

test('dontAsk refuses what an ask rule covers without asking anyone', async () => {
  const p = await project({ files: { a: '' }, script: [call('Read', { file_path: 'a' }), 'ok'] });
  const results = await play(p, { ask: ['Read(a)'] }, { permissionMode: 'dontAsk', approve: () => true });
  expect(results).toEqual([expect.stringMatching(/^Refused.*never asks/)]);
});

test('every decision is in the log with its reason', async () => {
  const calls = ['ls', 'touch a', 'rm a', 'mkdir b'].map((command) => call('Bash', { command }));
  const p = await project({ script: [calls, 'ok'] });
  await p.run(['-p', 'go', '--sandbox', 'off', '--allowedTools', 'Bash(touch *)', '--disallowedTools', 'Bash(rm *)']);
  expect(p.events().flatMap(({ decision }) => decision ?? [])).toEqual([
    { allowed: true, reason: 'it only reads' },
    { allowed: true, reason: 'the rule Bash(touch *) allows it' },
    { allowed: false, reason: 'the rule Bash(rm *) denies it' },
    {
      allowed: false,
      reason: 'it runs a command, which needs approval, and there is nobody to ask',
      fix: "--allowedTools 'Bash(mkdir b)'",
    },
  ]);
});
